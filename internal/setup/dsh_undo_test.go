package setup

import (
	"os"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	dshagent "github.com/dsh-vision/dsh-vision/internal/agents/dsh"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

func TestLaterEditsSurviveUndo(t *testing.T) {
	const patch = "- {id: tool-web, disabled: true}\n"
	h := newHome(t, "0.1.1-rc.2", files{dshSettings: customised, homePatch: patch})
	h.setUp()
	h.edit(dshSettings, "theme: dark", "theme: light # easier")
	h.edit(dshSettings, "    - id: pro\n", "    - id: first\n    - id: pro\n")
	h.edit(dshSettings, "imageMaxBytes: 4194304", "imageMaxBytes: 1000")
	h.edit(dshSettings, "http://127.0.0.1:3081/r/work_api.z.ai", "https://moved.test")
	h.write(homePatch, h.read(homePatch)+"- id: later\n")
	h.write(ownSettings, h.read(ownSettings)+"language: Chinese\n")
	h.undo()
	h.same(files{
		dshSettings: strings.NewReplacer(
			"theme: dark", "theme: light # easier",
			"    - id: pro\n", "    - id: first\n    - id: pro\n",
			`"https://api.z.ai/api/paas/v4"`, "https://moved.test",
		).Replace(customised),
		homePatch:   patch + "- id: later\n",
		ownSettings: "language: Chinese\n",
	}, h.all())
}

func TestUndoKeepsTheDefaultListOnlyIfTheUserAddedToIt(t *testing.T) {
	h := newHome(t, "0.1.0-rc.8", nil)
	h.setUp()
	h.write(dshSettings, h.read(dshSettings)+"theme: dark\n")
	h.undo()
	h.same(files{dshSettings: "theme: dark\n"}, h.all())

	h.setUp()
	h.write(dshSettings, h.read(dshSettings)+"    - id: mine\n")
	h.undo()
	h.holds(dshSettings, "llm-deepseek:\n  models:\n", "DeepSeek-V4-Pro\n      contextWindow: 1000000\n    - id: mine\n")
}

// upgrade does what DSH 0.1.7 does at its first start.
func (h *home) upgrade() {
	var rows []any
	var sections map[string]yaml.Node
	h.must(yaml.Unmarshal([]byte(h.read(dshSettings)), &sections))
	for _, id := range []string{"llm-deepseek", "llm-pi-ai"} {
		if config, ok := sections[id]; ok {
			rows = append(rows, map[string]any{"id": id, "name": "@deepseek-ai/dsh-" + id, "config": &config})
		}
	}
	text, err := yaml.Marshal(rows)
	h.must(err)
	h.write(webPatch, string(text))
	h.must(os.Rename(h.Path(dshSettings), h.Path(dshSettings+dsh.ImportedSuffix)))
}

func TestUndoFollowsSectionsThatDSHHasMoved(t *testing.T) {
	const unrelated = "- {id: llm-pi-ai, config: {providers: {claude: {}}}}\n"
	before := files{dshSettings: customised, "profiles/mine/cordis.patch.yml": unrelated}
	never := newHome(t, "0.1.1-rc.2", before)
	never.edit(dshSettings, "  baseURL: https://gateway.test/ds/ # at work\n", "")
	h := newHome(t, "0.1.1-rc.2", never.all())
	never.upgrade()

	h.setUp()
	connection := h.connection()
	h.upgrade()
	connection.Providers[0].API, connection.Providers[0].BaseURL = "anthropic", dsh.DeepSeekURL+"/anthropic"
	h.same(connection, h.connection())
	h.undo()
	h.same(never.value(webPatch), h.value(webPatch))
	h.same(never.read(dshSettings+dsh.ImportedSuffix), h.read(dshSettings+dsh.ImportedSuffix))
	h.same(unrelated, h.read("profiles/mine/cordis.patch.yml"))
}

func TestSetupAfterAnUpgradeTakesTheNewDefaults(t *testing.T) {
	h := newHome(t, "0.1.1-rc.2", nil)
	h.setUp()
	h.upgrade()
	fresh := newHome(t, "0.1.7-rc.2", nil)
	fresh.setUp()
	h.agent = dshagent.Agent{Home: h.Home, Version: "0.1.7-rc.2"}
	h.setUp()
	h.same(fresh.value(webPatch), h.value(webPatch))
}

func TestEditingTheRouteChangesTheRealAddress(t *testing.T) {
	h := newHome(t, "0.1.1-rc.2", files{dshSettings: customised})
	h.setUp()
	h.edit(ownSettings, "gateway.test/ds", "new.test")
	h.same("https://new.test", h.connection().Providers[0].BaseURL)
	h.setUp()
	h.same("https://new.test", h.routes()["deepseek-official"].Upstream)
	h.undo()
	h.same(strings.Replace(customised, "gateway.test/ds/", "new.test", 1), h.read(dshSettings))
}

func TestANewListenAddress(t *testing.T) {
	for name, move := range map[string]func(*home){
		"followed":     func(h *home) { h.must(Follow(h.Context(), h.options.Sources, "127.0.0.1:4000")) },
		"set up again": func(h *home) { h.setUp() },
		"by hand, then set up": func(h *home) {
			h.write(dshSettings, strings.ReplaceAll(h.read(dshSettings), ":3081", ":4000"))
			h.setUp()
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t, "0.1.1-rc.2", files{dshSettings: customised})
			h.setUp()
			connected, before := h.read(dshSettings), h.connection()
			h.write(ownSettings, h.read(ownSettings)+"listen: 127.0.0.1:4000\n")
			move(h)
			h.same(strings.ReplaceAll(connected, ":3081", ":4000"), h.read(dshSettings))
			h.same(before, h.connection())
			h.undo()
			h.same(files{dshSettings: customised, ownSettings: "listen: 127.0.0.1:4000\n"}, h.all())
		})
	}
}

func TestUndoWorksOnACopyOfTheHomeAndWithBadSettings(t *testing.T) {
	original := newHome(t, "0.1.1-rc.2", files{dshSettings: customised})
	original.setUp()
	connected := original.all()
	h := newHome(t, "0.1.1-rc.2", connected)
	h.write(ownSettings, h.read(ownSettings)+"mode: wrong\n")
	h.undo()
	h.same(files{dshSettings: customised, ownSettings: "mode: wrong\n"}, h.all())
	h.same(connected, original.all())
}
