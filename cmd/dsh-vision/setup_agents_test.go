package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

// userWith is a user who has no DSH and no agent on PATH, and these files at home.
// It returns a function that runs a command line and checks what it prints.
func userWith(t *testing.T, files map[string]string) func(input, line string, words ...string) string {
	setupHome(t, closedServer())
	t.Setenv("DSH_VISION_LISTEN", testenv.FreeAddress())
	t.Setenv("PATH", t.TempDir())
	for name, text := range files {
		testenv.Write(t, filepath.Join(os.Getenv("HOME"), name), text)
	}
	return func(input, line string, words ...string) string {
		t.Helper()
		output, _ := typed(t, input, line)
		for _, want := range words {
			if !strings.Contains(output, want) {
				t.Errorf("%s did not print %q:\n%s", line, want, output)
			}
		}
		return output
	}
}

func claudeAt(address string) string {
	return fmt.Sprintf(`{"env": {"ANTHROPIC_BASE_URL": %q, "ANTHROPIC_AUTH_TOKEN": "k"}}`, address)
}

func TestABareSetupOffersEachAgentThatItFinds(t *testing.T) {
	run := userWith(t, map[string]string{
		".claude/settings.json":          claudeAt("https://a.test"),
		".codex/config.toml":             "model_provider = 'b'\nmodel_providers.b.base_url = 'https://b.test'",
		".config/opencode/opencode.json": `{"provider": {"c": {"models": {"m": {"modalities": {"input": ["image"]}}}}}}`,
	})
	run("n\ny\n", "setup", "Claude Code in ", "Start Codex as always", "left alone: the models that you use there see", "OCR reads only the text", "/_vision/")
	run("", "status", "Claude Code  ANTHROPIC_BASE_URL is not connected", "Codex        connected through codex_b.test", "c is left alone")

	run("", "setup claude --yes")
	testenv.Write(t, filepath.Join(os.Getenv("HOME"), ".claude", "settings.json"), claudeAt("https://switched.test"))
	run("", "status", `bypasses the proxy and goes straight to https://switched.test; run "dsh-vision setup claude"`)
	run("", "setup codex --undo --yes", "Claude Code in "+os.Getenv("HOME"), "is still connected")
	run("", "setup --undo --yes", "Claude Code is disconnected", "The server is not running")
	run("", "setup cursor", `invalid argument "cursor"`)
}

func TestSetupOffersTheProvidersOwnVisionModel(t *testing.T) {
	run := userWith(t, map[string]string{".claude/settings.json": claudeAt("https://api.z.ai/api/anthropic")})
	run("", "setup claude --yes", "OCR reads only the text", `add "sees: [glm-4.6v-flash]" to the route claude_api.z.ai`)
	run("y\n", "setup claude", "1. glm-4.6v-flash at https://api.z.ai/api/anthropic, with the agent's own key")
	if output := run("", "setup claude"); strings.Contains(output, "OCR reads only") {
		t.Errorf("the model was not kept:\n%s", output)
	}
}

func TestSetupListsTheDescribersOfTheRouteAlone(t *testing.T) {
	run := userWith(t, nil)
	t.Setenv("DSH_VISION_UPSTREAM", "")
	t.Setenv("DEEPSEEK_BASE_URL", "https://gateway.test")
	t.Setenv("DEEPSEEK_API_KEY", "")
	_, describers, _ := strings.Cut(run("", "setup --yes --dsh-version 0.2.2", "1. deepseek-flash at https://gateway.test"), "Images go to")
	if strings.Contains(describers, "api.deepseek.com") {
		t.Errorf("setup lists:\n%s", describers)
	}
}

func TestStatusNamesTheProfileThatIsNotConnected(t *testing.T) {
	run := userWith(t, nil)
	run("", "setup --yes --dsh-version 0.2.2")
	testenv.Write(t, filepath.Join(os.Getenv("DSH_HOME"), "profiles", "desktop", "cordis.patch.yml"), "[]")
	run("", "status", "deepseek-official [desktop] is not connected")
}

func TestACommandDescribesWithTheAgentsOwnModelAndKey(t *testing.T) {
	m, provider := newMachine(t, ""), fake.NewVision(t, "anthropic")
	m.file(".claude/settings.json", fmt.Appendf(nil, `{"env": {"ANTHROPIC_BASE_URL": %q, "ANTHROPIC_AUTH_TOKEN": %q}}`, provider.URL, provider.Key))
	route := "claude_" + strings.ReplaceAll(strings.TrimPrefix(provider.URL, "http://"), ":", "-")
	m.file("dsh-vision/settings.yaml", fmt.Appendf(nil, "listen: %s\nroutes: {default: {upstream: %q}, %s: {upstream: %q, sees: [%q]}}",
		testenv.FreeAddress(), testenv.Nowhere, route, provider.URL, provider.Model))
	m.prints("/r/"+route+" ", "setup", "claude", "--yes")
	m.prints("fake description 1 ", "analyze", "--instructions", "Why?", m.file("a.png", testenv.PNG(1, 64)))
}

func TestStatusDoesNotCallAnAgentConnectedThatCannotStartTheServer(t *testing.T) {
	run := userWith(t, map[string]string{".claude/settings.json": claudeAt("https://a.test")})
	run("", "setup claude --yes")
	if err := os.RemoveAll(filepath.Join(os.Getenv("DSH_HOME"), "bin")); err != nil {
		t.Fatal(err)
	}
	run("", "status", "points at claude_a.test, but no longer starts the server")
}
