package dsh

import (
	"slices"

	"github.com/dsh-vision/dsh-vision/internal/agents"
	"github.com/dsh-vision/dsh-vision/settings"
	dshfiles "github.com/dsh-vision/dsh-vision/settings/dsh"
)

// record is what setup did. Once DSH's files have been edited, it is the only
// place that knows the real addresses and which models really see. Files in the
// home are named relative to it, so that a copied home never edits the original.
type record struct {
	dshfiles.NotedVersion
	agents.Recorded
	Listen string `json:"listen"`
	// Config is the product's settings file, if it is not the usual one.
	Config    string   `json:"config,omitempty"`
	Providers []routed `json:"providers"`
	// Own is what changed in the product's settings.
	Own []change `json:"own"`
	// Attachments is what changed in that row, by file.
	Attachments map[string][]change `json:"attachments,omitempty"`
	Files       map[string]snapshot `json:"files"`
}

// routed is a provider that setup pointed at the proxy.
type routed struct {
	Name    string           `json:"name"`
	Adapter dshfiles.Adapter `json:"adapter"`
	File    string           `json:"file"`
	Route   string           `json:"route"`
	// Upstream and Suffix make up the real address. DSH sends the suffix.
	Upstream string `json:"upstream"`
	Suffix   string `json:"suffix,omitempty"`
	// Declared lists the models that take images only on setup's word.
	Declared []string `json:"declared"`
	// Sees lists what setup added to the route's "sees".
	Sees []string `json:"sees,omitempty"`
	// Address is the change of baseURL, and Changes are the others.
	Address change   `json:"address"`
	Changes []change `json:"changes"`
	// Others lists the files that had settings of their own for this provider.
	Others []string `json:"others,omitempty"`
}

// snapshot restores a file byte for byte, if it is still as setup left it.
type snapshot struct {
	Before *string `json:"before"` // nil: there was no file
	After  string  `json:"afterSHA256"`
}

func readRecord(home dshfiles.Home) (record, []byte, error) {
	return agents.ReadRecord[record](home.RecordFile(), "take the proxy's address and the image input out of DSH's settings")
}

// owner finds the routed provider whose changes a file may hold under a name.
// DSH moves and copies sections between its files, so that is any file which
// did not have settings of its own for the provider.
func (r record) owner(file, name, baseURL string, listens ...string) (routed, bool) {
	for _, owns := range []func(routed) bool{
		func(p routed) bool { return p.File == file },
		func(p routed) bool { return p.serves(baseURL, listens...) },
		func(p routed) bool { return !slices.Contains(p.Others, file) },
	} {
		for _, p := range r.Providers {
			if p.Name == name && owns(p) {
				return p, true
			}
		}
	}
	return routed{}, false
}

// url is the base URL that DSH is given.
func (p routed) url(listen string) string {
	return agents.RouteURL(listen, p.Route) + p.Suffix
}

// serves reports whether a base URL leads to p's route on one of the listeners.
func (p routed) serves(baseURL string, listens ...string) bool {
	route, _ := settings.RouteAt(baseURL, listens...)
	return route != "" && route == p.Route
}

// address is the provider's real address. To change it after setup, the user
// edits the route, so the settings files come before the record.
func (p routed) address(current *settings.Settings) string {
	if current != nil && inFile(current, p.Route) {
		return current.Routes[p.Route].Upstream + p.Suffix
	}
	return p.Upstream + p.Suffix
}

func inFile(s *settings.Settings, route string) bool {
	layer := upstreamLayer(s, route)
	return layer == settings.FromFile || layer == settings.FromDSH
}

func upstreamLayer(s *settings.Settings, route string) settings.Layer {
	return s.Origins["routes."+route+".upstream"].Layer
}
