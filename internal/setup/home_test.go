package setup

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/dsh-vision/dsh-vision/internal/agents"
	dshagent "github.com/dsh-vision/dsh-vision/internal/agents/dsh"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
	"github.com/dsh-vision/dsh-vision/settings"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

type files = map[string]string

const (
	dshSettings = "settings.yaml"
	homePatch   = "cordis.patch.yml"
	webPatch    = "profiles/web/cordis.patch.yml"
	ownSettings = "dsh-vision/settings.yaml"
	listen      = "127.0.0.1:3081"
)

// home is a DSH home under test. Nothing here opens a connection.
type home struct {
	*testing.T
	dsh.Home
	agent   agents.Agent
	options Options
}

func newHome(t *testing.T, version string, contents files) *home {
	t.Setenv("DEEPSEEK_BASE_URL", "")
	h := &home{T: t, Home: dsh.Home(t.TempDir())}
	h.agent = dshagent.Agent{Home: h.Home, Version: version}
	h.options = Options{Sources: settings.Sources{Home: h.Home}, Executable: filepath.Join(t.TempDir(), "dsh-vision")}
	h.must(os.WriteFile(h.options.Executable, []byte("program"), 0o700))
	for name, text := range contents {
		h.write(name, text)
	}
	return h
}

func (h *home) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *home) write(name, text string) {
	testenv.Write(h, h.Path(name), text)
}

// name is a file's path in the home.
func (h *home) name(path string) string {
	name, err := filepath.Rel(string(h.Home), path)
	h.must(err)
	return filepath.ToSlash(name)
}

func (h *home) read(name string) string { return h.all()[name] }

// edit changes a file as its user would.
func (h *home) edit(name, old, replacement string) {
	h.Helper()
	if !strings.Contains(h.read(name), old) {
		h.Fatalf("%s lacks %q:\n%s", name, old, h.read(name))
	}
	h.write(name, strings.Replace(h.read(name), old, replacement, 1))
}

func (h *home) all() files {
	all := files{}
	h.must(filepath.WalkDir(string(h.Home), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			text, _ := os.ReadFile(path)
			all[h.name(path)] = string(text)
		}
		return err
	}))
	return all
}

func (h *home) value(name string) (value any) {
	h.must(yaml.Unmarshal([]byte(h.read(name)), &value))
	return value
}

func (h *home) plan() *Plan {
	h.Helper()
	plan, err := Connect(h.Context(), h.agent, h.options)
	h.must(err)
	return plan
}

func (h *home) setUp() *Plan {
	h.Helper()
	plan := h.plan()
	h.must(plan.Apply(h.Context()))
	if again := h.plan(); len(again.Edits) > 0 || again.Diff() != "" {
		h.Fatalf("a second run would write %d files:\n%s", len(again.Edits), again.Diff())
	}
	return plan
}

func (h *home) undo() {
	h.Helper()
	plan, err := Disconnect(h.Home, h.agent)
	h.must(err)
	h.must(plan.Apply(h.Context()))
}

func (h *home) connection() dshagent.Connection {
	h.Helper()
	connection, err := dshagent.Connected(h.Home, listen)
	h.must(err)
	return connection
}

func (h *home) routes() map[string]settings.Route {
	h.Helper()
	loaded, err := settings.Load(h.options.Sources)
	h.must(err)
	return loaded.Routes
}

func (h *home) same(want, got any) {
	h.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		h.Errorf("(-want +got)\n%s", diff)
	}
}

func (h *home) holds(name string, wants ...string) {
	h.Helper()
	for _, want := range wants {
		if !strings.Contains(h.read(name), want) {
			h.Errorf("%s lacks %q:\n%s", name, want, h.read(name))
		}
	}
}
