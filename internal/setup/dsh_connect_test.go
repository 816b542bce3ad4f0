package setup

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/agents"
	dshagent "github.com/dsh-vision/dsh-vision/internal/agents/dsh"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

const customised = `# my settings
theme: dark
llm-deepseek:
  baseURL: https://gateway.test/ds/ # at work
  models:
    - id: pro
      name: Pro
    - {id: eyes, inputModalities: [text, image]}
llm-pi-ai:
  providers:
    work:
      api: openai-completions
      baseURL: "https://api.z.ai/api/paas/v4"
      models:
        - id: glm
          input: [text]
    claude: {api: anthropic-messages, baseURL: "https://c.test", models: [{id: opus, input: [text, image]}]}
    deepseek: {}
`

func TestAnEmptyHome(t *testing.T) {
	h := newHome(t, "0.1.1-rc.2", nil)
	if h.plan(); len(h.all()) > 0 {
		t.Fatalf("planning wrote %v", h.all())
	}
	h.setUp()
	h.same(`llm-deepseek:
  baseURL: http://127.0.0.1:3081
  models:
    - id: deepseek-v4-flash
      name: DeepSeek-V4-Flash
      contextWindow: 1000000
      inputModalities: [text, image]
      imagePixelBudget: 4194304
      imageMaxBytes: 4194304
    - id: deepseek-v4-pro
      name: DeepSeek-V4-Pro
      contextWindow: 1000000
      inputModalities: [text, image]
      imagePixelBudget: 4194304
      imageMaxBytes: 4194304
    - id: deepseek-v4-flash-vision-exp
      name: DeepSeek-V4-Flash-Vision-Exp
      contextWindow: 1000000
      inputModalities: [text, image]
`, h.read(dshSettings))
	h.holds(homePatch, "command: "+agents.ProgramPath(h.Home), "args: [mcp]", "env: !!js ({...process.env})")
	h.same("program", h.read(h.name(agents.ProgramPath(h.Home))))
	h.same(dshagent.Connection{Routes: []string{"default"}, DeepSeekRoutes: []dshagent.RouteUse{{Route: "default", APIKeyEnv: "DEEPSEEK_API_KEY"}}, DefaultUpstream: dsh.DeepSeekURL, Providers: []dsh.Provider{{
		Name: "deepseek-official", API: "openai", BaseURL: dsh.DeepSeekURL, APIKeyEnv: "DEEPSEEK_API_KEY",
		Models: []dsh.Model{{ID: "deepseek-v4-flash"}, {ID: "deepseek-v4-pro"}, {ID: "deepseek-v4-flash-vision-exp", Sees: true}},
	}}}, h.connection())

	h.undo()
	if left, _ := os.ReadDir(string(h.Home)); len(left) > 0 {
		t.Errorf("undo left %v", left)
	}
}

func TestACustomisedHome(t *testing.T) {
	h := newHome(t, "0.1.1-rc.2", files{dshSettings: customised})
	providers := h.connection().Providers
	h.setUp()
	h.same(`# my settings
theme: dark
llm-deepseek:
  baseURL: http://127.0.0.1:3081/r/deepseek-official # at work
  models:
    - id: pro
      name: Pro
      inputModalities: [text, image]
      imagePixelBudget: 4194304
      imageMaxBytes: 4194304
    - {id: eyes, inputModalities: [text, image]}
llm-pi-ai:
  providers:
    work:
      api: openai-completions
      baseURL: http://127.0.0.1:3081/r/work_api.z.ai
      models:
        - id: glm
          input: [text, image]
      requestImageMaxBytes: 4194304
    claude: {api: anthropic-messages, baseURL: "https://c.test", models: [{id: opus, input: [text, image]}]}
    deepseek: {baseURL: 'http://127.0.0.1:3081/r/deepseek_api.deepseek.com', modelOverrides: {deepseek-v4-flash: {input: [text, image]}, deepseek-v4-pro: {input: [text, image]}}, requestImageMaxBytes: 4194304}
`, h.read(dshSettings))
	h.same(`routes:
  deepseek-official:
    upstream: https://gateway.test/ds
    sees: [eyes]
  work_api.z.ai:
    upstream: https://api.z.ai/api/paas/v4
  deepseek_api.deepseek.com:
    upstream: https://api.deepseek.com
`, h.read(ownSettings))
	h.same(providers, h.connection().Providers)
	h.same([]string{"deepseek-official", "work_api.z.ai", "deepseek_api.deepseek.com"}, h.connection().Routes)
	h.undo()
	h.same(files{dshSettings: customised}, h.all())
}

func TestASecondRunPicksUpNewModels(t *testing.T) {
	h := newHome(t, "0.1.1-rc.2", files{dshSettings: customised})
	h.setUp()
	const added = "    - {id: new-text}\n    - {id: new-eyes, inputModalities: [text, image]}\n"
	h.edit(dshSettings, "llm-pi-ai:", added+"llm-pi-ai:")
	h.edit(ownSettings, "[eyes]", "[eyes, by-hand]")
	h.same([]string{"pro", "new-text"}, h.setUp().Providers[0].TextOnly)
	h.same("https://gateway.test/ds", h.routes()["deepseek-official"].Upstream)
	h.same([]string{"by-hand", "eyes", "new-eyes"}, h.routes()["deepseek-official"].Sees)
	h.undo()
	h.holds(dshSettings, "    - id: pro\n      name: Pro\n    - {id: eyes, inputModalities: [text, image]}\n"+added, "https://gateway.test/ds/ # at work")
}

func TestAnAddressFromTheEnvironmentIsRemembered(t *testing.T) {
	h := newHome(t, "0.1.0-rc.8", nil)
	t.Setenv("DEEPSEEK_BASE_URL", "https://inside.test/")
	h.setUp()
	t.Setenv("DEEPSEEK_BASE_URL", "")
	h.setUp()
	h.same("https://inside.test", h.routes()["deepseek-official"].Upstream)
	h.same("https://inside.test", h.connection().Providers[0].BaseURL)
}

func TestTheUsersRoutesAreNotTaken(t *testing.T) {
	const own = "routes:\n  default: {upstream: 'https://other.test'}\n  deepseek-official: {upstream: 'https://third.test'}\n"
	h := newHome(t, "0.1.0-rc.8", files{ownSettings: own})
	h.setUp()
	h.holds(ownSettings, own+"  deepseek-official-2:\n    upstream: https://api.deepseek.com\n")
}

func TestProvidersThatAreLeftAlone(t *testing.T) {
	for provider, want := range (files{
		"mistral: {}":               `speaks "mistral-conversations"`,
		"opencode-go: {}":           "different addresses",
		"github-copilot: {}":        "sign-in",
		"bare: {}":                  "lists no models",
		"cloudflare-workers-ai: {}": "worked out as DSH runs",
		"p: {api: openai-completions, baseURL: !!js process.env.URL, models: [{id: m}]}":        "worked out as DSH runs",
		"p: {api: openai-completions, baseURL: 'https://x.test', models: !!js list()}":          "!!js expression",
		"p: {api: openai-completions, baseURL: 'http://localhost:3081/r/p', models: [{id: m}]}": "by hand",
		"p: {api: openai-completions, baseURL: 'https://x.test/?key=k', models: [{id: m}]}":     "password or a query",
		"p: {api: openai-completions, baseURL: 'x.test/v1', models: [{id: m}]}":                 "not an http",
	}) {
		patch := "- id: llm-pi-ai\n  config:\n    providers:\n      " + provider + "\n"
		h := newHome(t, "0.1.1-rc.2", files{homePatch: patch})
		if got := h.setUp().Providers[1].Obstacle.Error(); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", provider, got, want)
		}
		h.holds(homePatch, patch)
		h.same(1, len(h.routes()))
	}
}

func TestWhatTheCatalogCannotTell(t *testing.T) {
	h := newHome(t, "0.1.5-rc.2", files{dshSettings: "llm-pi-ai: {providers: {groq: {}, openai: {models: [{id: gpt-4}, {id: gpt-4o}, {id: gpt-next}]}}}"})
	outcomes := h.setUp().Providers
	if !strings.Contains(outcomes[1].Obstacle.Error(), "DSH 0.1.5-rc.2 has built in") {
		t.Errorf("got %+v", outcomes[1])
	}
	h.same([]string{"gpt-next"}, outcomes[2].Unknown)
	h.holds(dshSettings, "groq: {}", "[{id: gpt-4, input: [text, image]}, {id: gpt-4o}, {id: gpt-next}]")
	h.same([]string{"gpt-4o"}, h.routes()["openai_api.openai.com"].Sees)
}

func TestAProviderPointedAtTheProxyByHandIsNoDescriber(t *testing.T) {
	h := newHome(t, "0.1.0-rc.8", files{dshSettings: "llm-deepseek: {baseURL: 'http://localhost:3081/', models: [{id: m, inputModalities: [text, image]}]}"})
	h.same(dshagent.Connection{Routes: []string{"default"}, DeepSeekRoutes: []dshagent.RouteUse{{Route: "default", APIKeyEnv: "DEEPSEEK_API_KEY"}}, Providers: []dsh.Provider{
		{Name: "deepseek-official", API: "openai", APIKeyEnv: "DEEPSEEK_API_KEY", Models: []dsh.Model{{ID: "m"}}},
	}}, h.connection())
}

func TestProfilesOfANewerDSH(t *testing.T) {
	before := files{
		webPatch:                             "# Your patch layer\n[]\n",
		"profiles/headless/cordis.patch.yml": "- id: llm-deepseek\n  config:\n    baseURL: https://ci.test/anthropic\n",
		"profiles/mine/cordis.patch.yml":     "[]\n",
	}
	h := newHome(t, "0.1.7-rc.2", before)
	h.setUp()
	h.holds(webPatch, "# Your patch layer\n- id: llm-deepseek\n  config:\n    baseURL: http://127.0.0.1:3081/anthropic\n", "toolUpdate: addition-only")
	h.holds("profiles/headless/cordis.patch.yml", "baseURL: http://127.0.0.1:3081/r/deepseek-official\n")
	h.same("[]\n", h.read("profiles/mine/cordis.patch.yml"))
	h.same("", h.read(dshSettings))
	h.same(dsh.DeepSeekURL+"/anthropic", h.connection().Providers[0].BaseURL)
	h.undo()
	h.same(before, h.all())
}

func TestAListFromAWeakerFileIsCarriedOver(t *testing.T) {
	const patch = "- {id: llm-deepseek, config: {models: [{id: m, name: Mine}]}}\n"
	h := newHome(t, "0.1.0-rc.8", files{homePatch: patch, dshSettings: "llm-deepseek:\n  thinking: disabled\n"})
	h.setUp()
	h.holds(homePatch, patch)
	h.holds(dshSettings, "    - id: m\n      name: Mine\n      inputModalities: [text, image]\n")
}

func TestProfilesThatDisagreeUnderOneFile(t *testing.T) {
	h := newHome(t, "0.1.0-rc.8", files{
		webPatch: "- {id: llm-deepseek, config: {baseURL: 'https://web.test'}}", dshSettings: "llm-deepseek: {thinking: disabled}",
	})
	if got := h.setUp().Providers[0].Obstacle.Error(); !strings.Contains(got, "profiles give it different") {
		t.Errorf("got %q", got)
	}
}

func TestMinimalComesAndGoes(t *testing.T) {
	h := newHome(t, "0.1.0-rc.8", nil)
	h.setUp()
	plain := h.all()
	h.options.Minimal = true
	h.setUp()
	h.holds(ownSettings, "tool:\n  minimal: true\n")
	h.options.Minimal = false
	h.setUp()
	h.same(plain, h.all())
}

func TestTheRowIsNeverRepeated(t *testing.T) {
	const byHand = "- insert: [{id: mine, config: {serverName: vision, command: /opt/dsh-vision}}]\n"
	h := newHome(t, "0.1.1-rc.2", files{homePatch: byHand})
	h.setUp()
	h.same(byHand, h.read(homePatch))

	h.write(homePatch, strings.Replace(byHand, "/opt/dsh-vision", "other", 1))
	h.setUp()
	h.edit(homePatch, "transport: stdio", "transport: stdio\n        toolCallTimeoutMs: 5")
	h.options.Sources.Config = filepath.Join(t.TempDir(), "vision.yaml")
	h.must(os.WriteFile(h.options.Sources.Config, nil, 0o600))
	h.setUp()
	h.holds(homePatch, "serverName: dsh-vision", "toolCallTimeoutMs: 5", "[mcp, --config, ")
	h.same(1, strings.Count(h.read(homePatch), "mcp-dsh-vision"))
	h.same("", h.read(ownSettings))
}

func TestTheDiffShowsNoKey(t *testing.T) {
	h := newHome(t, "0.1.0-rc.8", files{dshSettings: "other: {token: sk-nearby}\nllm-pi-ai: {providers: {deepseek: {headers: {Authorization: Bearer sk-secret}}}}\n"})
	if diff := h.plan().Diff(); strings.Contains(diff, "sk-") || !strings.Contains(diff, "+llm-pi-ai:") {
		t.Errorf("got:\n%s", diff)
	}
}

func TestAFileThatCannotBeParsedStopsEverything(t *testing.T) {
	for _, name := range []string{dshSettings, homePatch, webPatch, ownSettings, "dsh-vision/setup.json"} {
		h := newHome(t, "0.1.0-rc.8", files{name: "a: [\n"})
		if _, err := Connect(t.Context(), h.agent, h.options); err == nil || !strings.Contains(err.Error(), h.Path(name)) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
