package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/testenv"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

// setupHome is an empty DSH home, whose proxy would listen where server does.
func setupHome(t *testing.T, server *httptest.Server) dsh.Home {
	testenv.NoAgents(t)
	home := dsh.Home(t.TempDir())
	t.Setenv("DSH_HOME", string(home))
	t.Setenv("DSH_VISION_LISTEN", server.Listener.Addr().String())
	for _, name := range []string{"DSH_VISION_UPSTREAM", "DEEPSEEK_BASE_URL", "OLLAMA_HOST"} {
		t.Setenv(name, testenv.Nowhere)
	}
	return home
}

func closedServer() *httptest.Server {
	server := httptest.NewServer(nil)
	server.Close()
	return server
}

// typed runs a command line with what the user types, and returns all that it printed.
func typed(t *testing.T, input, line string) (output string, ok bool) {
	var printed strings.Builder
	root := rootCommand()
	root.SetArgs(strings.Fields(line))
	root.SetIn(strings.NewReader(input))
	root.SetOut(&printed)
	root.SetErr(&printed)
	if err := root.ExecuteContext(t.Context()); err != nil {
		return printed.String() + err.Error(), false
	}
	return printed.String(), true
}

func TestSetupAsksFirst(t *testing.T) {
	home := setupHome(t, closedServer())
	const setup = "setup --dsh-version 0.1.1-rc.2"
	for _, step := range []struct {
		input, line, want string
		ok, connected     bool
	}{
		{"", "setup --undo", "Nothing to undo", true, false},
		{"y\n", setup + " --dry-run", "+      inputModalities: [text, image]", true, false},
		{"", setup, "give --yes", false, false},
		{"no\n", setup, "nothing was changed", false, false},
		{"", "status", "not connected", false, false},
		{" Y\r\n", setup, "Images go to the first of these", true, true},
		{"", setup, "Nothing needs to change", true, true},
		{"", "status", "is not running; start your agent", false, true},
		{"", "setup --undo --dry-run", "-      inputModalities: [text, image]", true, true},
		{"n\n", "setup --undo", "nothing was changed", false, true},
		{"", "setup --undo --yes", "DSH is disconnected", true, false},
	} {
		output, ok := typed(t, step.input, step.line)
		_, err := os.Stat(home.SettingsFile())
		if ok != step.ok || !strings.Contains(output, step.want) || (err == nil) != step.connected {
			t.Fatalf("%s with %q: ok %v, settings %v, and printed:\n%s", step.line, step.input, ok, err, output)
		}
	}
}

func TestSetupRefusesATakenPort(t *testing.T) {
	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	home := setupHome(t, other)
	output, ok := typed(t, "", "setup --yes --dsh-version 0.1.1")
	if written, _ := os.ReadDir(string(home)); ok || len(written) > 0 || !strings.Contains(output, `another port under "listen"`) {
		t.Errorf("wrote %v, and printed:\n%s", written, output)
	}
}

func TestSetupNeedsDSHsVersion(t *testing.T) {
	setupHome(t, closedServer())
	t.Setenv("PATH", t.TempDir())
	if output, ok := typed(t, "", "setup --yes"); ok || !strings.Contains(output, "--dsh-version") {
		t.Errorf("printed:\n%s", output)
	}
}
