package discovery_test

import (
	"log/slog"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/app"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
	"github.com/dsh-vision/dsh-vision/settings"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

// No call is made here: the test only looks at where one would go.
func TestCommandsSendAKeyOnlyToTheHostThatItIsFor(t *testing.T) {
	const (
		ownRoute = "routes: {default: {upstream: 'https://gateway.test', sees: [m]}}"
		byHand   = "llm-pi-ai: {providers: {mine: {api: openai-completions, baseURL: 'http://127.0.0.1:3081/v1', apiKeyEnv: GATEWAY_KEY, models: [{id: t}]}}}"
	)
	t.Setenv("DEEPSEEK_API_KEY", "deepseek's")
	t.Setenv("DEEPSEEK_BASE_URL", "")
	t.Setenv("GATEWAY_KEY", "gateway's")
	for name, test := range map[string]struct{ ours, ofDSH, want string }{
		"nothing set":                    {"", "", "deepseek's to https://api.deepseek.com"},
		"DSH behind a gateway":           {"", "llm-deepseek: {baseURL: 'https://gateway.test'}", ""},
		"another upstream":               {ownRoute, "", "none, for want of API_KEY_GATEWAY_TEST"},
		"DSH pointed at that upstream":   {ownRoute, byHand, "gateway's to https://gateway.test/v1"},
		"an upstream given only by flag": {"", byHand, "deepseek's to https://api.deepseek.com"},
	} {
		home := dsh.Home(t.TempDir())
		testenv.Write(t, settings.OwnFile(home), test.ours)
		testenv.Write(t, home.SettingsFile(), test.ofDSH)
		a, err := app.Open(t.Context(), app.Options{Sources: settings.Sources{Home: home}, Log: slog.New(slog.DiscardHandler)})
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, d := range a.Current().ChainOptions().OfDefaultRoute {
			got = d.Config.Key + " to " + d.Address()
			if d.Unusable != nil {
				got = "none, for want of " + d.KeyName
			}
		}
		if a.Close(); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
