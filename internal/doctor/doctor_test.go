package doctor

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/agents"
	"github.com/dsh-vision/dsh-vision/internal/app"
	"github.com/dsh-vision/dsh-vision/internal/daemon"
	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/setup"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
	"github.com/dsh-vision/dsh-vision/ocr"
	"github.com/dsh-vision/dsh-vision/settings"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

func newHome(t *testing.T, text string) settings.Sources {
	t.Setenv("OLLAMA_HOST", testenv.Nowhere)
	t.Setenv("DSH_VISION_UPSTREAM", testenv.Nowhere)
	t.Setenv("DEEPSEEK_BASE_URL", testenv.Nowhere)
	t.Setenv("DEEPSEEK_API_KEY", "")
	testenv.NoAgents(t)
	sources := settings.Sources{Home: dsh.Home(t.TempDir())}
	testenv.Write(t, sources.File(), text)
	return sources
}

func open(t *testing.T, sources settings.Sources) *Doctor {
	a, err := app.Open(t.Context(), app.Options{Sources: sources, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { a.Close() })
	return New(a)
}

// expect looks for a check whose subject, text and remedy hold the words.
func expect(t *testing.T, report Report, level Level, words string) {
	t.Helper()
	var printed strings.Builder
	_ = report.Print(&printed)
	if !slices.ContainsFunc(report.Checks, func(c Check) bool {
		return c.Level == level && strings.Contains(c.Subject+": "+c.Text+"; "+c.Remedy, words)
	}) {
		t.Errorf("no %s says %q:\n%s", level, words, &printed)
	}
	for _, check := range report.Checks {
		if check.Level == Fault && check.Remedy == "" {
			t.Errorf("a fault has no remedy: %s", check.Text)
		}
	}
}

func entry(name string, vision *fake.Vision) string {
	vision.Key = ""
	return fmt.Sprintf("  - {name: %s, baseURL: %q, model: %s}\n", name, vision.URL, vision.Model)
}

func TestOnlyAnExaminationAsksTheDescribers(t *testing.T) {
	testenv.Tool(t, "tesseract")
	reader, _ := ocr.New(ocr.Options{Engine: "tesseract"})
	sighted, blind, denied := fake.NewVision(t, "openai"), fake.NewVision(t, "openai"), fake.NewVision(t, "openai")
	sighted.Respond(func(call fake.Call) fake.Answer {
		text, _ := reader.Read(call.Context, call.Images[0].Data)
		return fake.Answer{Text: "It says " + strings.ToLower(text)}
	})
	blind.Respond(func(call fake.Call) fake.Answer { return fake.Answer{Text: call.Prompt} })
	denied.Always(fake.Answer{Status: http.StatusUnauthorized})
	d := open(t, newHome(t, "describers:\n"+entry("sighted", sighted)+entry("blind", blind)+entry("denied", denied)))

	expect(t, d.Look(t.Context()), Note, "sighted: Not asked yet")
	for _, report := range []Report{d.Examine(t.Context()), d.Look(t.Context())} {
		expect(t, report, OK, "sighted: Read the test image")
		expect(t, report, Fault, "blind: Failed: it answered, but did not read")
		expect(t, report, Fault, "denied: Failed: HTTP 401")
		expect(t, report, OK, "Read the test image, with eng")
	}
	if calls := sighted.Calls() + blind.Calls() + denied.Calls(); calls != 3 {
		t.Errorf("%d calls were made; want one each", calls)
	}
}

func TestSpecifiedModeIsExaminedAlone(t *testing.T) {
	chosen, other := fake.NewVision(t, "openai"), fake.NewVision(t, "openai")
	chosen.Always(fake.Answer{Text: chain.SampleText})
	t.Setenv("PATH", t.TempDir())
	report := open(t, newHome(t, "mode: specified\nmodel: b\nocr: {engine: tesseract}\ndescribers:\n"+entry("a", other)+entry("b", chosen))).Examine(t.Context())
	expect(t, report, Note, "OCR needs Tesseract")
	if other.Calls() != 0 || chosen.Calls() != 1 || report.Faults() != 0 {
		t.Errorf("%d and %d calls, and the checks %+v", other.Calls(), chosen.Calls(), report.Checks)
	}
}

func TestNothingToReadWithIsAFault(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	report := open(t, newHome(t, "ocr: {engine: tesseract}\n")).Look(t.Context())
	expect(t, report, Warning, "No vision model was found")
	expect(t, report, Fault, "OCR needs Tesseract")
}

func TestSettingsThatAreNotInForce(t *testing.T) {
	t.Setenv("DSH_VISION_DEPTH", "deep")
	sources := newHome(t, "describers: []\n")
	d := open(t, sources)
	testenv.Write(t, sources.File(), "describers: []\nlog: {level: debug}\n")
	report := d.Examine(t.Context())
	expect(t, report, Warning, "The new value of log is not in force")
	for _, origin := range []Origin{{"depth", "DSH_VISION_DEPTH"}, {"log.level", sources.File() + ":2"}} {
		if !slices.Contains(report.Origins, origin) {
			t.Errorf("the origins %v lack %v", report.Origins, origin)
		}
	}
	testenv.Write(t, sources.File(), "mode: atuo\nlanguage: ''\n")
	report = d.Examine(t.Context())
	expect(t, report, Fault, `did you mean "auto"?; Correct it; until then the last good settings`)
	expect(t, report, Fault, "must name a language")
}

func TestWithoutAServerOrSettings(t *testing.T) {
	sources := newHome(t, "mode: atuo\n")
	server := daemon.Daemon{Listen: strings.TrimPrefix(testenv.Nowhere, "http://"), Dir: t.TempDir()}
	report := Run(t.Context(), sources, server, func(context.Context, string) (Report, error) { panic("there is no server to ask") })
	expect(t, report, Fault, "is not running")
	expect(t, report, Fault, "settings.yaml:1: mode")
	if !slices.ContainsFunc(report.Checks, func(c Check) bool { return c.Topic == OCR }) {
		t.Error("OCR was not checked")
	}
}

func TestLookingAsksDSHForItsVersionOnce(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the counting dsh is a shell script")
	}
	bin := t.TempDir()
	runs := filepath.Join(bin, "runs")
	if err := os.WriteFile(filepath.Join(bin, "dsh"), []byte("#!/bin/sh\nprintf x >>'"+runs+"'\necho 0.1.1\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin)
	d := open(t, newHome(t, "describers: []\n"))
	for range 3 {
		expect(t, d.Look(t.Context()), Fault, "DSH is not connected")
	}
	if counted, _ := os.ReadFile(runs); len(counted) != 1 {
		t.Errorf("dsh ran %d times", len(counted))
	}
}

func connect(t *testing.T, sources settings.Sources, name, dshVersion string) {
	t.Helper()
	all := setup.Agents(sources.Home, dshVersion)
	agent := all[slices.IndexFunc(all, func(agent agents.Agent) bool { return agent.Name() == name })]
	plan, err := setup.Connect(t.Context(), agent, setup.Options{Sources: sources, Executable: sources.File()})
	if err == nil {
		err = plan.Apply(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestChangesAfterSetup(t *testing.T) {
	ran := func(t *testing.T, home dsh.Home, version string) {
		testenv.Write(t, home.Path("profiles", "node_modules", "@deepseek-ai", "dsh", "package.json"), `{"version":"`+version+`"}`)
	}
	edit := func(from, to string) func(*testing.T, dsh.Home) {
		return func(t *testing.T, home dsh.Home) {
			text, _ := os.ReadFile(home.SettingsFile())
			testenv.Write(t, home.SettingsFile(), strings.Replace(string(text), from, to, 1))
		}
	}
	for name, c := range map[string]struct {
		change func(*testing.T, dsh.Home)
		level  Level
		words  string
	}{
		"none":            {func(*testing.T, dsh.Home) {}, OK, "Setup is up to date for DSH 0.1.1"},
		"a newer DSH":     {func(t *testing.T, home dsh.Home) { ran(t, home, "0.1.5") }, Warning, "hides these models of DSH's: deepseek-flash"},
		"an unknown DSH":  {func(t *testing.T, home dsh.Home) { ran(t, home, "9.0.0") }, Warning, "newer than this dsh-vision knows"},
		"a new model":     {edit("  models:\n", "  models:\n    - id: brand-new\n"), Warning, "still refuses images for brand-new"},
		"another address": {edit("127.0.0.1:3081", "127.0.0.1:1"), Fault, "Bypasses the proxy"},
		"a lost route":    {edit("127.0.0.1:3081", "127.0.0.1:3081/r/gone"), Fault, "the route gone, which does not exist"},
		"a lost program":  {func(_ *testing.T, home dsh.Home) { os.Remove(agents.ProgramPath(home)) }, Fault, "DSH cannot start the server"},
	} {
		t.Run(name, func(t *testing.T) {
			sources := newHome(t, "describers: []\n")
			ran(t, sources.Home, "0.1.1")
			connect(t, sources, "dsh", "0.1.1")
			c.change(t, sources.Home)
			expect(t, open(t, sources).Look(t.Context()), c.level, c.words)
		})
	}
}

func TestAProfileThatIsNotConnectedIsNamed(t *testing.T) {
	sources := newHome(t, "describers: []\n")
	connect(t, sources, "dsh", "0.2.2")
	testenv.Write(t, sources.Home.Path("profiles", "desktop", "cordis.patch.yml"), "[]\n")
	report := open(t, sources).Look(t.Context())
	expect(t, report, OK, "deepseek-official [web]: Connected")
	expect(t, report, Warning, "deepseek-official [desktop]: Not connected")
}

func TestTheListThatSetupWroteIsComparedWithTheProvidersOwn(t *testing.T) {
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/models" || r.Header.Get("Authorization") != "Bearer its-key" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, `{"data": [{"id": "deepseek-v5"}, {"id": "deepseek-v4-pro", "input_modalities": ["text", "image"]}]}`)
	}))
	defer provider.Close()
	sources := newHome(t, "describers: []\n")
	t.Setenv("PATH", t.TempDir())
	t.Setenv("DEEPSEEK_BASE_URL", provider.URL+"/anthropic")
	t.Setenv("DEEPSEEK_API_KEY", "its-key")
	connect(t, sources, "dsh", "0.2.2")
	report := open(t, sources).Examine(t.Context())
	expect(t, report, Warning, "DSH's list lacks: deepseek-v5")
	expect(t, report, Warning, "does not list these models of DSH's: deepseek-flash")
	expect(t, report, Warning, "says that they see: deepseek-v4-pro")
}

func TestABypassOfAnotherAgentIsAFault(t *testing.T) {
	sources := newHome(t, "describers: []\n")
	t.Setenv("PATH", t.TempDir())
	claudeSettings := filepath.Join(os.Getenv("HOME"), ".claude", "settings.json")
	switchTo := func(host string) {
		testenv.Write(t, claudeSettings, `{"env": {"ANTHROPIC_BASE_URL": "https://`+host+`"}}`)
	}
	fromShell := func() Report {
		return Run(t.Context(), sources, daemon.Daemon{Listen: strings.TrimPrefix(testenv.Nowhere, "http://"), Dir: t.TempDir()}, nil)
	}
	switchTo("a.test")
	expect(t, fromShell(), Warning, "Claude Code is not connected")
	t.Setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:3081/anthropic")
	expect(t, fromShell(), Fault, "images go straight to https://a.test; Run `dsh-vision setup claude`")

	connect(t, sources, "claude", "")
	expect(t, fromShell(), OK, "Connected, and passed on to https://a.test")
	switchTo("b.test")
	expect(t, open(t, sources).Look(t.Context()), Fault, "images go straight to https://b.test")
	connect(t, sources, "claude", "")
	testenv.Write(t, filepath.Join(os.Getenv("HOME"), ".claude.json"), "{}")
	expect(t, fromShell(), Fault, "Claude Code no longer has the tool")
}
