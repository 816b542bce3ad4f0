package main

import (
	"strings"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/catalog"
	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/settings"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

func TestLoginSavesTheTokenWithoutShowingIt(t *testing.T) {
	home := t.TempDir()
	t.Setenv("DSH_HOME", home)
	t.Setenv(catalog.CopilotKeyName, "ghu_stale")
	var printed strings.Builder
	login := loginCommand()
	login.SetOut(&printed)
	login.SetErr(&printed)
	login.SetArgs([]string{"copilot", "--github", fake.NewGitHubLogin(t, `{"access_token":"ghu_secret"}`)})
	if err := login.ExecuteContext(t.Context()); err != nil {
		t.Fatal(err)
	}
	for _, words := range []string{fake.UserCode, "unofficial", "api: copilot", "also set in the environment"} {
		if !strings.Contains(printed.String(), words) || strings.Contains(printed.String(), "ghu_") {
			t.Errorf("want %q and no token in:\n%s", words, &printed)
		}
	}
	t.Setenv(catalog.CopilotKeyName, "")
	keys, err := settings.LoadKeys(dsh.Home(home))
	if key, _ := keys.Lookup(catalog.CopilotKeyName); err != nil || key != "ghu_secret" {
		t.Errorf("saved %q, %v", key, err)
	}
}
