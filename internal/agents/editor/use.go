package editor

import (
	"os"

	"github.com/dsh-vision/dsh-vision/internal/agents"
)

// Use is what the server needs to know of one route that an agent uses.
type Use struct {
	Route string
	// API and Key are how the agent reaches the provider, if it is pointed at the
	// route now. The tool has no caller, and describes with them.
	API, Key string
	// PinnedDigest, if set, is the SHA-256 of the only key that may take the route.
	PinnedDigest string
	// Agent is the agent's name for "dsh-vision setup".
	Agent string
	// Minimal is set if the agent has no tool.
	Minimal bool
}

// Uses lists the agent's routes. A key is given only if it surely belongs to its route.
func (a *Agent) Uses() []Use {
	d, err := a.openDraft()
	if err != nil {
		return nil
	}
	providers := d.Providers(d.Files)
	var uses []Use
	for _, r := range d.record.Routes {
		use := Use{Route: r.Name, Agent: a.Name(), Minimal: d.record.Minimal}
		if r.Pinned {
			use.PinnedDigest = r.KeyDigest
		}
		for _, p := range providers {
			if d.Err() != nil || d.routeAt(p.BaseURL) != r.Name {
				continue
			}
			use.API, use.Key = p.API, p.Key
			// This process may have been started by another agent, with another provider's key under that name.
			if exported := os.Getenv(r.KeyEnv); use.Key == "" && agents.Digest(exported) == r.KeyDigest {
				use.Key = exported
			}
		}
		uses = append(uses, use)
	}
	return uses
}
