package editor

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/dsh-vision/dsh-vision/internal/agents"
	"github.com/dsh-vision/dsh-vision/settings"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

// record is what setup did to one agent, over all its runs. It forgets nothing
// before undo: a provider switcher may put an earlier run's edits back at any time.
// It holds no key, and no copy of a file that may hold one.
type record struct {
	agents.Recorded
	// Place is the agent's Config.
	Place  json.RawMessage `json:"place"`
	Listen string          `json:"listen"`
	// Config is the product's settings file, if it is not the usual one.
	Config  string   `json:"config,omitempty"`
	Routes  []route  `json:"routes"`
	Changes []change `json:"changes"`
	// Tool is the entry that setup added to the agent's MCP servers.
	Tool *change `json:"tool,omitempty"`
	// Blank has the files that said nothing before setup; nil is one that did not exist.
	Blank map[string]*string `json:"blank,omitempty"`
}

// route is one that setup added to the product's settings. It never leads anywhere
// else, since an agent that is still running would send its key there.
type route struct {
	Name     string `json:"name"`
	Upstream string `json:"upstream"`
	// Sees lists what setup put in the route's "sees".
	Sees []string `json:"sees,omitempty"`
	// KeyEnv is the variable that held the provider's key, and KeyDigest a hash of that.
	KeyEnv    string `json:"keyEnv,omitempty"`
	KeyDigest string `json:"keySHA256,omitempty"`
	// Pinned is set if the address was exported with that key. The agent's file now
	// outranks the exports, so another shell would send another provider's key here.
	Pinned bool `json:"pinned,omitempty"`
}

func recordFolder(home dsh.Home) string { return filepath.Join(settings.StateDir(home), "agents") }

// RecordFiles lists the record of each agent that this package has connected.
func RecordFiles(home dsh.Home) []string { return recordFiles(home, "*") }

func recordFiles(home dsh.Home, name string) []string {
	names, _ := fs.Glob(os.DirFS(recordFolder(home)), name+"-*.json") // the pattern is sound
	for i, name := range names {
		names[i] = filepath.Join(recordFolder(home), name)
	}
	return names
}

func readRecord(path string) (record, []byte, error) {
	return agents.ReadRecord[record](path, "take the proxy's address and the tool out of the agent's settings")
}

func (r *record) route(name string) *route {
	if i := slices.IndexFunc(r.Routes, func(r route) bool { return r.Name == name }); i >= 0 {
		return &r.Routes[i]
	}
	return nil
}

// add notes a change, in the place of an earlier one like it.
func (r *record) add(c change) {
	r.Changes = append(slices.DeleteFunc(r.Changes, func(old change) bool { return old.equal(c.Field) && old.Route == c.Route }), c)
}
