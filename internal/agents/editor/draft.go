package editor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dsh-vision/dsh-vision/internal/agents"
	"github.com/dsh-vision/dsh-vision/internal/daemon"
	"github.com/dsh-vision/dsh-vision/settings"
)

// draft is an agent's files and its record, edited in memory.
type draft struct {
	*Agent
	*Files
	record     record
	recordText []byte // nil: setup has not run
	// current is the product's settings, or nil if they do not load.
	current *settings.Settings
	// listens has the proxy's address as setup last wrote it, and as it is now.
	listens []string
	// undone lists the addresses that undo found in place.
	undone []change
}

func (a *Agent) openDraft() (_ *draft, err error) {
	d := &draft{Agent: a, Files: newFiles(a.inShell)}
	if d.record, d.recordText, err = readRecord(a.recordFile()); err != nil {
		return nil, err
	}
	d.listens = []string{d.record.Listen}
	// The way out must not depend on the product's settings being right.
	if d.current, _ = settings.Load(d.lastSources()); d.current != nil {
		d.listens = append(d.listens, d.current.Listen)
	}
	return d, nil
}

func (d *draft) lastSources() settings.Sources {
	return settings.Sources{Home: d.home, Config: d.record.Config}
}

// routeAt names the route that an address leads to, or is "" if it leads elsewhere.
func (d *draft) routeAt(address string) string {
	name, _ := settings.RouteAt(address, d.listens...)
	return name
}

// upstream is a route's real address. To change it after setup, the user edits
// the route, so the settings come before the record.
func (d *draft) upstream(name string) string {
	if d.current != nil && d.current.Routes[name].Upstream != "" {
		return d.current.Routes[name].Upstream
	}
	return d.record.route(name).Upstream
}

// undo takes out the addresses and declarations that are still as setup left them.
func (d *draft) undo() {
	for _, c := range slices.Backward(d.record.Changes) {
		switch value := d.Get(c.Field); {
		case c.Route == "" && holds(value, c.After):
			d.revert(c)
		case c.Route != "" && d.routeAt(value.Str) == c.Route:
			d.undone = append(d.undone, c)
			if moved := d.upstream(c.Route); moved != d.record.route(c.Route).Upstream {
				d.set(c.Field, moved)
			} else {
				d.revert(c)
			}
		}
	}
}

// undoneAt names the route that an address led to before undo.
func (d *draft) undoneAt(address Field) (route string, ok bool) {
	if i := slices.IndexFunc(d.undone, func(c change) bool { return c.equal(address) }); i >= 0 {
		return d.undone[i].Route, true
	}
	return "", false
}

// providers returns the agent's providers, once undo has run.
func (d *draft) providers() []Provider {
	providers := d.Providers(d.Files)
	for i := range providers {
		p := &providers[i]
		p.BaseURL = strings.TrimRight(p.BaseURL, "/")
		// An address that was never in the file came from a variable or a catalog, which may be gone.
		if route, ok := d.undoneAt(p.Address); ok && (p.BaseURL == "" || d.routeAt(p.BaseURL) != "") {
			p.BaseURL = d.upstream(route)
		}
	}
	return providers
}

// recordEdit is the edit that saves the record, if it has changed.
func (d *draft) recordEdit() []agents.Edit {
	if agents.SameFile(d.recordText, agents.RecordText(d.record)) {
		return nil
	}
	return []agents.Edit{{File: d.recordFile(), Before: d.recordText, After: agents.RecordText(d.record)}}
}

// Disconnect implements agents.Agent.
func (a *Agent) Disconnect() (*agents.Plan, error) {
	d, err := a.openDraft()
	if err != nil || d.recordText == nil {
		return nil, err
	}
	d.undo()
	if tool := d.record.Tool; tool != nil && startsServer(d.Get(tool.Field)) {
		d.revert(*tool)
	}
	own, err := openRoutes(d.lastSources())
	if err != nil {
		return nil, err
	}
	if err := own.remove(d.record.Routes); err != nil {
		return nil, fmt.Errorf("%s: %w", own.path, err)
	}
	if err := d.Err(); err != nil {
		return nil, err
	}
	return &agents.Plan{Edits: slices.Concat(d.edits(d.record.Blank), own.edits(), []agents.Edit{{File: a.recordFile(), Before: d.recordText}})}, nil
}

// Follow implements agents.Agent.
func (a *Agent) Follow(sources settings.Sources, listen string) (*agents.Plan, error) {
	d, err := a.openDraft()
	if err != nil || d.recordText == nil || d.record.Config != sources.Config || daemon.URL(d.record.Listen) == daemon.URL(listen) {
		return nil, err
	}
	for _, c := range d.record.Changes {
		if c.Route != "" && d.routeAt(d.Get(c.Field).Str) == c.Route {
			d.set(c.Field, agents.RouteURL(listen, c.Route))
		}
	}
	if err := d.Err(); err != nil {
		return nil, err
	}
	d.record.Listen = listen
	return &agents.Plan{Edits: slices.Concat(d.recordEdit(), d.edits(nil))}, nil
}
