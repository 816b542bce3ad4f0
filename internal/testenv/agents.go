package testenv

import (
	"os"
	"strings"
	"testing"
)

// NoAgents gives the test's own process an empty user's home, and takes away the
// variables through which it would find the machine's agents. It returns that home.
func NoAgents(t *testing.T) string {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		for _, prefix := range []string{"XDG_", "CLAUDE_", "ANTHROPIC_", "CODEX_", "OPENCODE_"} {
			if strings.HasPrefix(name, prefix) {
				t.Setenv(name, "")
			}
		}
	}
	return home
}
