//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
	"github.com/dsh-vision/dsh-vision/internal/yamledit"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

// edited returns those of the files that setup writes which exist.
func (u *dshUser) edited() map[string]string {
	files := map[string]string{}
	for _, name := range []string{dshSettingsFile, "cordis.patch.yml", dshOwnSettings, "dsh-vision/setup.json", "bin/dsh-vision"} {
		if text, err := os.ReadFile(filepath.Join(u.home, name)); err == nil {
			files[name] = string(text[:min(len(text), 1<<14)])
		}
	}
	return files
}

// roundTrip goes through setup, an image and undo, and starts no server by hand.
func (u *dshUser) roundTrip(vision *fake.Vision) {
	vision.Always(fake.Described("A square of noise."))
	before := u.edited()
	u.vision("setup", "--yes")
	if u.serverPID() != 0 {
		u.Fatal("a server is up before DSH has started")
	}
	u.succeeds(u.readImage(testenv.PNG(1, 64)))
	u.wasTold("A square of noise.")

	u.vision("setup", "--undo", "--yes")
	if diff := cmp.Diff(before, u.edited()); diff != "" {
		u.Errorf("undo did not restore the files:\n%s", diff)
	}
	u.succeeds(u.readImage(testenv.PNG(1, 64)))
	if strings.Contains(u.lastTurn().Text, "A square of noise.") || u.serverPID() != 0 {
		u.Error("the proxy is still at work after undo")
	}
	u.wasTold()
}

func TestDSHWithAnEmptyHome(t *testing.T) {
	u := newDSHUser(t)
	ollama := fake.NewVision(t, "ollama")
	u.export("OLLAMA_HOST", ollama.URL)
	u.roundTrip(ollama)
}

func TestDSHWithACustomisedHome(t *testing.T) {
	u := newDSHUser(t)
	u.write(dshSettingsFile, "\ufeff"+strings.ReplaceAll(`# 我的设置
agent-default-model: {provider: deepseek, model: deepseek-v4-pro}
llm-pi-ai:
    providers:
        work:
            api: openai-completions
            baseURL: &gateway "$PROVIDER/v1/"   # with a slash
            apiKeyEnv: DEEPSEEK_API_KEY
            models: &models
            - {id: text, name: "My model"}
        copy: {api: openai-completions, baseURL: *gateway, apiKeyEnv: DEEPSEEK_API_KEY, models: *models}
        deepseek: # from pi-ai's catalog
            baseURL: *gateway
            apiKeyEnv: DEEPSEEK_API_KEY
`, "\n", "\r\n"))
	u.write("cordis.patch.yml", `# no web
- {id: tool-web, disabled: true}
- id: llm-deepseek
  config:
    baseURL: $PROVIDER/
    maxTokens: !!js 2 ** 10
`)
	u.roundTrip(u.describer("# mine\nlanguage: Chinese\n"))
}

func TestDSHsOwnEditsSurviveUndo(t *testing.T) {
	u := newDSHUser(t)
	u.write(dshSettingsFile, "# mine\nllm-deepseek:\n  thinking: enabled\n")
	u.vision("setup", "--yes")
	web := u.web()
	web.call("settings.update", dshFields{"ns": "llm-deepseek", "patch": dshFields{"maxTokens": 4096}})
	web.close()
	u.vision("setup", "--undo", "--yes")
	if got, want := u.read(dshSettingsFile), "# mine\nllm-deepseek:\n  thinking: enabled\n  maxTokens: 4096\n"; got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// pi-ai drops all of its providers for one setting that it does not accept.
func TestDSHAcceptsSetupOfEveryBuiltInProvider(t *testing.T) {
	u := newDSHUser(t)
	catalog, err := os.ReadFile(testenv.Path("settings/dsh/catalog.json"))
	u.must(err)
	var providers strings.Builder
	for _, name := range gjson.GetBytes(catalog, "@keys").Array() {
		if gjson.GetBytes(catalog, name.Str+".endpoints.#").Int() > 0 {
			providers.WriteString("    " + name.Str + ":\n      baseURL: $PROVIDER\n      apiKeyEnv: DEEPSEEK_API_KEY\n")
		}
	}
	u.write(dshSettingsFile, "llm-pi-ai:\n  providers:\n"+providers.String())
	u.describer("").Always(fake.Described("A square of noise."))
	u.vision("setup", "--yes")
	conversation := u.web().converse("", "openrouter", gjson.GetBytes(catalog, "openrouter.endpoints.0.text.0").Str)
	conversation.say("Look.", testenv.PNG(1, 64))
	u.wasTold("A square of noise.")
}

// pi-ai shapes a request by the provider's URL, which setup replaces.
func TestDSHKeepsItsDialect(t *testing.T) {
	u := newDSHUser(t)
	u.write(dshSettingsFile, `
llm-pi-ai:
  providers:
    zai-like:
      {api: openai-completions, baseURL: "$PROVIDER/api.z.ai/v4", apiKeyEnv: DEEPSEEK_API_KEY, models: &models [{id: text, reasoningEfforts: {high: high}}]}
    plain: {api: openai-completions, baseURL: "$PROVIDER/v4", apiKeyEnv: DEEPSEEK_API_KEY, models: *models}
`)
	// Or setup would add this row, and its reload would interrupt a turn.
	u.write("cordis.patch.yml", "- {id: attachment-local, config: {maxImageDimension: 2000, maxImageBytes: 3500000}}\n")
	web := u.web()
	dialect := func(provider string) (fields map[string]any) {
		web.converse("", provider, "text").say("Hello.")
		u.must(json.Unmarshal(u.lastTurn().Body, &fields))
		fields["messages"], fields["tools"] = fields["messages"].([]any)[0].(map[string]any)["role"], nil
		return fields
	}
	direct := dialect("zai-like")
	if cmp.Equal(direct, dialect("plain")) {
		t.Fatal("the URL makes no difference to pi-ai, so this shows nothing")
	}

	u.vision("setup", "--yes") // under a running DSH
	u.eventually("DSH goes through the proxy", func() bool {
		dialect("zai-like")
		return strings.Contains(u.read("dsh-vision/server.log"), "zai-like")
	})
	if diff := cmp.Diff(direct, dialect("zai-like")); diff != "" {
		t.Errorf("setup changed the request:\n%s", diff)
	}
}

func TestDSHHasTheModelsThatWeCarry(t *testing.T) {
	u := newDSHUser(t)
	catalog, err := os.ReadFile(testenv.Path("settings/dsh/catalog.json"))
	u.must(err)
	if u.run("node", dshClient("catalog.mjs")) != string(catalog) {
		t.Error("catalog.json is not pi-ai's catalog; make it again as catalog.mjs says")
	}

	described := u.web().call("settings.describe", dshFields{}).Get(`namespaces.#(ns=="llm-deepseek").value.models`)
	theirs, err := yamledit.Parse([]byte(strings.ReplaceAll(described.Raw, `,"inputModalities":["text"]`, "")))
	u.must(err)
	release, err := dsh.ReleaseOf(dsh.Home(u.home).Version())
	u.must(err)
	if !yamledit.Equal(theirs.Get(), &release.Models) {
		t.Errorf("releases.yaml does not give DSH %s its own models: %s", release.Version, described)
	}
}
