package setup

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/agents"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

const (
	claudeSettings   = ".claude/settings.json"
	claudeState      = ".claude.json"
	codexConfig      = ".codex/config.toml"
	codexCatalog     = ".codex/models.json"
	openCodeSettings = ".config/opencode/opencode.jsonc"
)

// gatewayHomes has each agent behind https://gateway.test/v1, with the key sk-secret.
var gatewayHomes = map[string]files{
	"claude": {
		claudeSettings: `{
  "env": {
    "ANTHROPIC_BASE_URL": "https://gateway.test/v1",
    "ANTHROPIC_MODEL": "text[1m]",
    "ANTHROPIC_AUTH_TOKEN": "sk-secret"
  }
}
`,
		claudeState: `{
  "primaryApiKey": "sk-secret"
}`,
	},
	"codex": {
		codexConfig: `# mine
model = "text"
model_provider = "gateway"
model_catalog_json = "models.json"

[model_providers.gateway]
base_url = "https://gateway.test/v1" # at work
experimental_bearer_token = "sk-secret"
`,
		codexCatalog: `{
  "models": [
    {"slug": "eyes", "input_modalities": ["text", "image"]},
    {"slug": "text", "input_modalities": ["text"]}
  ]
}
`,
	},
	"opencode": {
		openCodeSettings: `{
  // mine
  "provider": {
    "gateway": {
      "options": {"baseURL": "https://gateway.test/v1", "apiKey": "sk-secret"},
      "models": {
        "eyes": {"modalities": {"input": ["text", "image"]}},
        "text": {}, /* the usual one */
      },
    },
  },
}
`,
	},
}

// newUser is a user's home that is also DSH's, so that one walk sees every file.
func newUser(t *testing.T, name string, contents files) *home {
	testenv.NoAgents(t)
	h := newHome(t, "", contents)
	t.Setenv("HOME", string(h.Home))
	t.Setenv("USERPROFILE", string(h.Home))
	t.Setenv("PATH", t.TempDir())
	t.Chdir(t.TempDir())
	h.use(name)
	return h
}

func (h *home) use(name string) {
	all := Agents(h.Home, "0.1.1")
	h.agent = all[slices.IndexFunc(all, func(agent agents.Agent) bool { return agent.Name() == name })]
}

// addressFile is the one of an agent's files in gatewayHomes that holds the address.
func addressFile(name string) string {
	return map[string]string{"claude": claudeSettings, "codex": codexConfig, "opencode": openCodeSettings}[name]
}

func eachAgent(t *testing.T, test func(h *home, name string)) {
	for name, contents := range gatewayHomes {
		t.Run(name, func(t *testing.T) { test(newUser(t, name, contents), name) })
	}
}

func TestEachAgentIsConnectedAndUndoneHoweverItsFilesWereSaved(t *testing.T) {
	styles := map[string]func(string) string{
		"plain":     func(text string) string { return text },
		"Notepad":   func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"tabs":      func(text string) string { return strings.ReplaceAll(text, "  ", "\t") },
		"no ending": strings.TrimSpace,
	}
	for style, save := range styles {
		t.Run(style, func(t *testing.T) {
			eachAgent(t, func(h *home, name string) {
				for file, text := range gatewayHomes[name] {
					h.write(file, save(text))
				}
				before, route := h.all(), name+"_gateway.test"
				h.same([]string{"text"}, h.plan().Providers[0].TextOnly)
				h.same(before, h.all())

				h.setUp()
				h.holds(addressFile(name), "http://127.0.0.1:3081/r/"+route)
				h.same("https://gateway.test/v1", h.routes()[route].Upstream)
				plan := h.plan()
				h.same(agents.Standing{Route: route}, plan.Providers[0].Now)
				h.same(true, plan.StartsServer)
				for file := range before {
					h.same(style == "Notepad", strings.Count(h.read(file), "\r\n") == strings.Count(h.read(file), "\n"))
				}
				h.undo()
				h.same(before, h.all())
			})
		})
	}
}

func TestNoKeyIsShownOrCopied(t *testing.T) {
	eachAgent(t, func(h *home, _ string) {
		if diff := h.setUp().Diff(); strings.Contains(diff, "sk-secret") || !strings.Contains(diff, "127.0.0.1:3081") {
			h.Errorf("the diff is:\n%s", diff)
		}
		h.same("", testenv.FileHolding(h, h.Path("dsh-vision"), "sk-secret"))
	})
}

func TestAnAgentsLaterEditsSurviveSetupAndUndo(t *testing.T) {
	eachAgent(t, func(h *home, name string) {
		h.setUp()
		h.edit(addressFile(name), "sk-secret", "sk-newer")
		toolFile, from, to := addressFile(name), `"enabled": true`, `"enabled": true, "timeout": 9`
		switch name {
		case "claude":
			toolFile, from, to = claudeState, `"alwaysLoad": true`, `"alwaysLoad": true, "timeout": 9`
		case "codex":
			from, to = "required = true", "required = true\ntimeout = 9"
		}
		h.edit(toolFile, from, to)
		h.options.Minimal = true
		h.setUp()
		h.holds(toolFile, to, "--tool=false")

		h.undo()
		want := maps.Clone(gatewayHomes[name])
		want[addressFile(name)] = strings.Replace(want[addressFile(name)], "sk-secret", "sk-newer", 1)
		h.same(want, h.all())
	})
}

// A switcher rewrites the whole file from its own copy, and keeps what it replaced.
func TestAProviderSwitcherNeverSendsAKeyDownAnothersRoute(t *testing.T) {
	eachAgent(t, func(h *home, name string) {
		file := addressFile(name)
		h.setUp()
		first := h.read(file)
		h.write(file, strings.Replace(gatewayHomes[name][file], "gateway.test/v1", "gateway.test/other", 1))
		h.same(true, h.plan().Providers[0].Now.Bypassed)

		h.setUp()
		h.holds(file, "/r/"+name+"_gateway.test-2")
		h.same("https://gateway.test/other", h.routes()[name+"_gateway.test-2"].Upstream)
		h.same("https://gateway.test/v1", h.routes()[name+"_gateway.test"].Upstream)

		h.write(file, first)
		h.same(name+"_gateway.test", h.plan().Providers[0].Now.Route)
		h.undo()
		h.same(gatewayHomes[name], h.all())
	})
}

func TestEditingAnAgentsRouteChangesItsRealAddress(t *testing.T) {
	eachAgent(t, func(h *home, name string) {
		h.setUp()
		h.edit(ownSettings, "https://gateway.test/v1", "https://moved.test")
		h.same("", h.plan().Diff())
		h.undo()
		h.holds(addressFile(name), "https://moved.test")
	})
}

func TestAnAgentFollowsANewListenAddress(t *testing.T) {
	eachAgent(t, func(h *home, name string) {
		h.setUp()
		h.write(ownSettings, h.read(ownSettings)+"listen: 127.0.0.1:4000\n")
		h.must(Follow(h.Context(), h.options.Sources, "127.0.0.1:4000"))
		h.holds(addressFile(name), "http://127.0.0.1:4000/r/")
		h.same("", h.plan().Diff())
		h.undo()
		h.same(gatewayHomes[name][addressFile(name)], h.read(addressFile(name)))
	})
}

func TestAnAgentsFileThatCannotBeParsedStopsEverything(t *testing.T) {
	eachAgent(t, func(h *home, name string) {
		for file, text := range gatewayHomes[name] {
			for damaged, want := range (files{text + "\n]": ": line ", "\xff\xfe" + text: ": the file is not UTF-8"}) {
				h.write(file, damaged)
				if _, err := Connect(h.Context(), h.agent, h.options); err == nil || !strings.Contains(err.Error(), h.Path(file)+want) {
					h.Errorf("%s: got %v", file, err)
				}
			}
			h.write(file, text)
		}
	})
}

func TestAnAgentsOwnVariablesFindItsFiles(t *testing.T) {
	for name, variables := range map[string][]string{
		"claude": {"CLAUDE_CONFIG_DIR"}, "codex": {"CODEX_HOME"}, "opencode": {"OPENCODE_CONFIG_DIR", "XDG_CONFIG_HOME", "OPENCODE_CONFIG"},
	} {
		for _, variable := range variables {
			t.Run(variable, func(t *testing.T) {
				h, before := newUser(t, name, nil), files{}
				for file, text := range gatewayHomes[name] {
					before["moved/opencode/"+filepath.Base(file)] = text
					h.write("moved/opencode/"+filepath.Base(file), text)
				}
				t.Setenv(variable, h.Path(cmp.Or(files{"XDG_CONFIG_HOME": "moved", "OPENCODE_CONFIG": "moved/opencode/opencode.jsonc"}[variable], "moved/opencode")))
				h.use(name)
				h.setUp()
				h.holds("moved/opencode/"+filepath.Base(addressFile(name)), "127.0.0.1:3081")

				t.Setenv(variable, "") // the record knows where they are
				h.agent = Connected(h.Home)[0]
				h.undo()
				h.same(before, h.all())
			})
		}
	}
}

func TestAgentsShareTheProgramUntilTheLastIsUndone(t *testing.T) {
	before := files{dshSettings: customised}
	for _, contents := range gatewayHomes {
		maps.Copy(before, contents)
	}
	for _, order := range [][]string{{"dsh", "claude", "codex", "opencode"}, {"opencode", "codex", "claude", "dsh"}} {
		h := newUser(t, "dsh", before)
		for _, name := range order {
			h.use(name)
			h.setUp()
		}
		for _, name := range order {
			h.same("program", h.read(h.name(agents.ProgramPath(h.Home))))
			h.use(name)
			h.undo()
		}
		h.same(before, h.all())
	}
}

func TestAnAgentThatNeedsNothingOrCannotBeRoutedIsNotTouched(t *testing.T) {
	const catalog = ".cache/opencode/models.json"
	for _, test := range []struct {
		name string
		files
		want string
	}{
		{"claude", nil, "maker's own models"},
		{"claude", files{claudeSettings: `{"env": {"ANTHROPIC_BASE_URL": "https://api.anthropic.com/"}}`}, "maker's own models"},
		{"claude", files{claudeSettings: `{"env": {"ANTHROPIC_BASE_URL": "https://a.test", "CLAUDE_CODE_USE_BEDROCK": 1}}`}, "at a cloud"},
		{"claude", files{claudeSettings: `{"env": {"ANTHROPIC_BASE_URL": "http://localhost:3081/anthropic"}}`}, "by hand"},
		{"claude", files{claudeSettings: `{"env": {"ANTHROPIC_BASE_URL": "https://a.test/?key=k"}}`}, "password or a query"},
		{"codex", files{codexConfig: `model = "gpt-6-sol"`}, "maker's own models"},
		{"codex", files{codexConfig: `model_provider = "ollama"`}, "built in"},
		{"opencode", files{openCodeSettings: `{"model": "a/m"}`, catalog: `{"a": {"models": {"m": {"modalities": {"input": ["image"]}}}}}`}, "you use there see"},
		{"opencode", files{openCodeSettings: `{"model": "a/m"}`}, "has its address"},
		{"opencode", files{openCodeSettings: `{"model": "a/m"}`, ".local/share/opencode/auth.json": `{"a": {"type": "oauth"}}`}, "sign-in"},
		{"opencode", files{openCodeSettings: `{"model": "a/m", "provider": {"a": {"options": {"baseURL": "{env:URL}"}}}}`}, "worked out as OpenCode runs"},
	} {
		plan := newUser(t, test.name, test.files).plan()
		if outcome := plan.Providers[0]; !strings.Contains(fmt.Sprint(outcome.NoNeed, outcome.Obstacle), test.want) || len(plan.Edits) > 0 || plan.Diff() != "" {
			t.Errorf("%v: got %+v and:\n%s", test.files, outcome, plan.Diff())
		}
	}
}
