// Package setup connects DSH to the proxy, and disconnects it again.
//
// Every run starts by undoing the last one in memory, so it always plans from
// DSH's files as the user would have them, and never from its own edits.
package setup

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dsh-vision/dsh-vision/internal/yamledit"
	"github.com/dsh-vision/dsh-vision/settings"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

// Options says what to connect.
type Options struct {
	// Sources finds the product's settings, which get the routes. Its Config,
	// if set, must be absolute.
	Sources settings.Sources
	Release dsh.Release
	// Executable is the program that DSH is to start.
	Executable string
	// Minimal keeps the tool out of DSH's conversations.
	Minimal bool
}

// connector builds the plan of one run.
type connector struct {
	*draft
	Options
	// base is the product's settings without the last run, and with this one's
	// routes as they are added.
	base *settings.Settings
	next record
}

// Connect plans to route each of DSH's providers that has text-only models
// through the proxy. The plan is empty if that is so already.
func Connect(options Options) (*Plan, error) {
	home, own := options.Sources.Home, options.Sources.File()
	d, err := openDraft(home, own)
	if err != nil {
		return nil, err
	}
	current, err := settings.Load(options.Sources)
	if err != nil {
		return nil, err
	}
	plan := d.newPlan()
	_, lastRow := findRow(d.Docs[home.PatchFile()], isOurs)
	if err := d.undo(current); err != nil {
		return nil, err
	}
	before := d.texts()

	c := connector{draft: d, Options: options, next: record{
		DSHVersion: options.Release.Version, Listen: current.Listen, Config: options.Sources.Config,
	}}
	if c.base, err = settings.LoadDraft(options.Sources, before[own]); err != nil {
		return nil, err
	}
	for _, entry := range d.Entries(options.Release) {
		plan.Providers = append(plan.Providers, c.connect(entry))
	}
	if options.Minimal && !c.base.Tool.Minimal {
		if err := c.setOwn(true, "tool", "minimal"); err != nil {
			return nil, err
		}
	}
	if err := c.addRow(lastRow); err != nil {
		return nil, fmt.Errorf("%s: %w", home.PatchFile(), err)
	}
	if _, err := settings.LoadDraft(options.Sources, d.Docs[own].Bytes()); err != nil {
		return nil, fmt.Errorf("the routes for DSH would not be valid settings: %w", err)
	}
	plan.link = planLink(LinkPath(home), options.Executable, d.last.Linked)
	c.next.Linked = d.last.Linked || plan.link.path != ""
	plan.edits = d.edits(c.finish(before))
	return plan, nil
}

// finish returns the new text of every file, the record included.
func (c *connector) finish(before map[string][]byte) map[string][]byte {
	after := c.texts()
	c.next.Files = map[string]snapshot{}
	for file := range after {
		if sameFile(before[file], after[file]) {
			continue
		}
		// Undoing and redoing can move a line; that is no reason to write.
		if onDisk, err := yamledit.Parse(c.disk[file]); err == nil && yamledit.Equal(onDisk.Get(), c.Docs[file].Get()) {
			after[file] = c.disk[file]
		}
		snapshot := snapshot{After: digest(after[file])}
		if before[file] != nil {
			snapshot.Before = new(string(before[file]))
		}
		c.next.Files[c.name(file)] = snapshot
	}
	after[RecordFile(c.Home)] = c.next.text()
	return after
}

func (c *connector) setOwn(value any, path ...string) error {
	done, err := c.section(c.Sources.File(), "").set(path, value)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Sources.File(), err)
	}
	c.next.Own = append(c.next.Own, done)
	return nil
}

// connect routes one provider, or leaves it exactly as it is and says why.
func (c *connector) connect(entry dsh.Entry) Outcome {
	outcome := Outcome{Provider: entry.Name, File: entry.File}
	for _, offer := range entry.Offers {
		switch {
		case offer.Unknown:
			outcome.Unknown = append(outcome.Unknown, offer.ID)
		case offer.Sees:
			outcome.Seeing = append(outcome.Seeing, offer.ID)
		default:
			outcome.TextOnly = append(outcome.TextOnly, offer.ID)
		}
	}
	if outcome.Obstacle = c.obstacle(entry, outcome); outcome.Obstacle != "" || len(outcome.TextOnly) == 0 {
		return outcome
	}
	own, target := c.Docs[c.Sources.File()], c.Docs[entry.File]
	savedOwn, savedTarget, savedChanges := *own, *target, c.next.Own
	p := routed{Name: entry.Name, Adapter: entry.Adapter, File: c.name(entry.File), Declared: outcome.TextOnly, Others: c.others(entry)}
	c.chooseRoute(&p, c.realAddress(entry))
	err := c.pointAtProxy(&p, entry, len(outcome.TextOnly) == len(entry.Offers))
	if err == nil {
		err = c.addRoute(&p, outcome.Seeing)
	}
	if err != nil {
		*own, *target, c.next.Own = savedOwn, savedTarget, savedChanges
		outcome.Obstacle = err.Error()
		return outcome
	}
	c.next.Providers = append(c.next.Providers, p)
	outcome.URL, outcome.Upstream = p.url(c.next.Listen), p.Upstream+p.Suffix
	return outcome
}

// others lists the other files that have settings for the provider.
func (c *connector) others(entry dsh.Entry) []string {
	var names []string
	for _, file := range c.Home.ConfigFiles() {
		if file != entry.File && c.section(file, entry.Adapter).get(providerSteps(entry)...) != nil {
			names = append(names, c.name(file))
		}
	}
	return names
}

// realAddress is where DSH would send the provider's requests without setup.
func (c *connector) realAddress(entry dsh.Entry) string {
	address := entry.Offers[0].BaseURL
	if entry.Adapter != dsh.DeepSeek || yamledit.Get(entry.Settings, "baseURL") != nil {
		return address
	}
	// It came from DEEPSEEK_BASE_URL, which this shell may lack, or have anew.
	i := slices.IndexFunc(c.last.Providers, func(p routed) bool { return p.Name == entry.Name && p.Address.Before == "" })
	if i < 0 {
		return address
	}
	if last := c.last.Providers[i]; last.Upstream != dsh.DeepSeekURL && !strings.HasPrefix(last.Upstream, dsh.DeepSeekURL+"/") {
		return last.Upstream + last.Suffix
	}
	return dsh.PublicURL(entry.Offers[0].API())
}
