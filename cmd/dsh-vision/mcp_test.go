package main

import (
	"slices"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/testenv"
	"github.com/dsh-vision/dsh-vision/settings"
)

func TestTheServerNeedsOnlyWhatCannotBeReadFromFiles(t *testing.T) {
	home := setupHome(t, closedServer())
	testenv.Write(t, home.Path(".env"), "FILED_KEY=filed\nEXPORTED_KEY=outranked\n")
	testenv.Write(t, settings.OwnFile(home), `describers:
  - {name: a, model: m, baseURL: "`+testenv.Nowhere+`", apiKeyEnv: FILED_KEY}
  - {name: b, model: m, baseURL: "`+testenv.Nowhere+`", apiKeyEnv: EXPORTED_KEY}
`)
	t.Setenv("FILED_KEY", "filed")
	t.Setenv("EXPORTED_KEY", "exported")
	t.Setenv("UNRELATED_KEY", "unrelated")

	unsetDotEnv(home)
	server, err := daemonOf(settings.Sources{Home: home})
	if err != nil {
		t.Fatal(err)
	}
	for entry, want := range map[string][2]bool{
		"FILED_KEY=filed": {false, false}, "EXPORTED_KEY=exported": {true, true}, "UNRELATED_KEY=unrelated": {true, false},
	} {
		if got := [2]bool{slices.Contains(server.Env, entry), slices.Contains(server.Needs(), entry)}; got != want {
			t.Errorf("%s: passed and needed are %v, want %v", entry, got, want)
		}
	}
}
