package dsh

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type files = map[string]string

const manifest = "profiles/node_modules/@deepseek-ai/dsh/package.json"

func newHome(t *testing.T, contents files) Home {
	t.Setenv("DEEPSEEK_BASE_URL", "")
	home := Home(t.TempDir())
	for name, text := range contents {
		if err := os.MkdirAll(filepath.Dir(home.Path(name)), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(home.Path(name), []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return home
}

func TestFindHome(t *testing.T) {
	user, _ := os.UserHomeDir()
	here, _ := os.Getwd()
	for value, want := range (files{"": user + "/.dsh", " ": user + "/.dsh", "~/x": user + "/x", "rel/": here + "/rel"}) {
		t.Setenv("DSH_HOME", value)
		if got, err := FindHome(); err != nil || string(got) != filepath.Clean(want) {
			t.Errorf("DSH_HOME=%q: got %q, %v; want %q", value, got, err, want)
		}
	}
}

func TestFilesCoverEveryProfile(t *testing.T) {
	home := newHome(t, files{"profiles/mine/package.json": "{}", manifest: "{}"})
	for _, name := range []string{"settings.yaml", ".env", ".credentials.yaml", patchName, "profiles/web/" + patchName, "profiles/mine/" + patchName} {
		if !slices.Contains(home.Files(), home.Path(name)) {
			t.Errorf("%s is not watched", name)
		}
	}
}

func TestCredentials(t *testing.T) {
	for _, stored := range []string{"A: a\nC: ''\n", "version: 1\nrefs:\n  A: a\nrecords: {x: {key: y}}\n", "version: '1'\nrefs: {A: a}"} {
		got, err := newHome(t, files{".credentials.yaml": stored}).Credentials()
		if diff := cmp.Diff(files{"A": "a"}, got); err != nil || diff != "" {
			t.Errorf("%q: %v %s", stored, err, diff)
		}
	}
}

func TestDotEnv(t *testing.T) {
	got, err := newHome(t, files{".env": "\ufeff# keys\r\nstray words\r\nA=a\r\nexport B=\"b b\"\r\nD=\r\nE-1 = x$Y # note\r\n"}).DotEnv()
	if diff := cmp.Diff(files{"A": "a", "B": "b b", "D": "", "E-1": "x$Y"}, got); err != nil || diff != "" {
		t.Errorf("%v %s", err, diff)
	}
}

func TestCredentialErrorsQuoteNoKey(t *testing.T) {
	_, err := newHome(t, files{".credentials.yaml": "A: !!int sk-secret\n"}).Credentials()
	if err == nil || strings.Contains(err.Error(), "secret") || !strings.Contains(err.Error(), ".credentials.yaml") {
		t.Errorf("got %v", err)
	}
}

func TestProviders(t *testing.T) {
	deepSeek := func(api, base string, models ...Model) Provider {
		return Provider{Name: DeepSeekProvider, API: api, BaseURL: base, APIKeyEnv: "DEEPSEEK_API_KEY", Models: models}
	}
	for name, test := range map[string]struct {
		files files
		want  []Provider
	}{
		"no files":        {nil, nil},
		"unknown version": {files{"settings.yaml": ""}, nil},
		"defaults of 0.1.1": {
			files{"settings.yaml": "", manifest: `{"version": "0.1.1-rc.2"}`},
			[]Provider{deepSeek("openai", DeepSeekURL, Model{"deepseek-v4-flash", false}, Model{"deepseek-v4-pro", false}, Model{"deepseek-v4-flash-vision-exp", true})},
		},
		"profile of 0.1.7": {
			files{"profiles/web/" + patchName: "- {id: llm-deepseek, config: {baseURL: 'https://g.test/v1/'}}", manifest: `{"version": "0.1.7-rc.2"}`},
			[]Provider{deepSeek("anthropic", "https://g.test", Model{"deepseek-flash", true}, Model{"deepseek-v4-pro", false})},
		},
		"settings over the home's row, which replaces the profile's": {
			files{
				"profiles/web/" + patchName: "- {id: llm-deepseek, config: {apiKeyEnv: REPLACED}}",
				patchName:                   "- {id: llm-deepseek, config: {baseURL: 'https://under.test', models: [{id: m}]}}",
				"settings.yaml":             "llm-deepseek: {baseURL: 'https://over.test'}",
			},
			[]Provider{deepSeek("openai", "https://over.test", Model{"m", false})},
		},
		"disabled": {files{patchName: "- {id: llm-deepseek, disabled: true}", "settings.yaml": "llm-deepseek: {models: [{id: m}]}"}, nil},
		"computed address": {
			files{patchName: "- {id: llm-deepseek, config: {baseURL: !!js process.env.X, models: [{id: m}]}}"},
			[]Provider{deepSeek("openai", "", Model{"m", false})},
		},
		"pi-ai in file order": {
			files{"settings.yaml": `
llm-pi-ai:
  providers:
    mine:
      api: anthropic-messages
      baseURL: https://m.test/
      apiKeyEnv: MINE
      headers: {X-Team: a}
      defaultInput: [text, image]
      models: [{id: a}, {id: b, input: [text]}]
    deepseek: {modelOverrides: {deepseek-v4-pro: {input: [text, image]}}}
    openai: {models: [{id: gpt-4o}, {id: gpt-4}, {id: gpt-next}]}
    google: {models: [{id: gemini-2.5-pro}]}
`},
			[]Provider{
				{"mine", "anthropic", "https://m.test", "MINE", files{"X-Team": "a"}, []Model{{"a", true}, {"b", false}}},
				{"deepseek", "openai", DeepSeekURL, "DEEPSEEK_API_KEY", nil, []Model{{"deepseek-v4-flash", false}, {"deepseek-v4-pro", true}}},
				{"openai", "responses", "https://api.openai.com/v1", "OPENAI_API_KEY", nil, []Model{{"gpt-4o", true}, {"gpt-4", false}, {"gpt-next", false}}},
				{"google", "", "https://generativelanguage.googleapis.com/v1beta", "GEMINI_API_KEY", nil, []Model{{"gemini-2.5-pro", true}}},
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := newHome(t, test.files).Providers()
			if diff := cmp.Diff(test.want, got); err != nil || diff != "" {
				t.Errorf("%v %s", err, diff)
			}
		})
	}
}

func TestABadFileIsNamed(t *testing.T) {
	for name, text := range (files{"settings.yaml": "- a list\n", patchName: "a: [\n"}) {
		if _, err := newHome(t, files{name: text}).Providers(); err == nil || !strings.Contains(err.Error(), name+": ") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestReleaseOf(t *testing.T) {
	for version, since := range (files{"0.1.0-rc.8": "0.1.0-rc.8", "0.1.0-rc.10": "0.1.0-rc.8", "0.1.1-rc.2": "0.1.1-0", "0.1.7": "0.1.7-0", "0.2.2-rc.1": "0.2.1-alpha.3", "1.0.0": "0.2.1-alpha.3"}) {
		release, err := ReleaseOf(version)
		if err != nil || release.Since != since || release.Unchecked() != (version == "1.0.0") {
			t.Errorf("%s: got %s, unchecked %v, %v", version, release.Since, release.Unchecked(), err)
		}
	}
	for version, want := range (files{"0.1.0-rc.7": "upgrade", "latest": "not a version"}) {
		if _, err := ReleaseOf(version); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", version, err)
		}
	}
}

func TestInstalledVersion(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for dsh is a shell script")
	}
	for want, contents := range map[string]files{
		"0.1.5":      {"dsh": "#!/bin/sh\necho 0.1.5\n", manifest: `{"version": "0.1.1"}`},
		"0.1.1-rc.2": {"dsh": "#!/bin/sh\necho \"Dancer's shell\"\n", manifest: `{"version": "0.1.1-rc.2"}`},
		"":           nil,
	} {
		home := newHome(t, contents)
		t.Setenv("PATH", string(home))
		if got, err := home.InstalledVersion(t.Context()); got != want || (err != nil) != (want == "") {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestTheLayoutTellsTheVersion(t *testing.T) {
	const oldLink, record = `{"version": "0.1.1"}`, "dsh-vision/setup.json"
	for name, test := range map[string]struct {
		files
		want string
	}{
		"never run":                    {files{"settings.yaml": ""}, ""},
		"linked":                       {files{manifest: oldLink, "profiles/web/package.json": "{}"}, "0.1.1"},
		"run, with no link":            {files{"profiles/web/package.json": "{}"}, "0.2.1"},
		"a leftover link":              {files{manifest: oldLink, "settings.yaml.imported": ""}, "0.2.1"},
		"a leftover link, and the app": {files{manifest: oldLink, "profiles/desktop/package.json": "{}"}, "0.2.1"},
		"given to setup":               {files{manifest: oldLink, record: `{"dshVersion": "0.1.7", "dshLayout": "0.1.1"}`}, "0.1.7"},
		"upgraded since setup":         {files{manifest: `{"version": "0.1.5"}`, record: `{"dshVersion": "0.1.1", "dshLayout": "0.1.1"}`}, "0.1.5"},
	} {
		if got := newHome(t, test.files).Version(); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
