package dsh

import (
	"os"
	"slices"
	"strings"

	"github.com/dsh-vision/dsh-vision/internal/trust"
	"github.com/dsh-vision/dsh-vision/settings"
	dshfiles "github.com/dsh-vision/dsh-vision/settings/dsh"
)

// VariablesRead names the variables that give the server a key, a setting or its
// way to the network. The keys of DSH's providers are among them.
func VariablesRead(home dshfiles.Home, s *settings.Settings) []string {
	names := []string{
		s.StorePasswordEnv, "OLLAMA_HOST", trust.Variable,
		"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy",
	}
	for _, describer := range s.Describers {
		names = append(names, describer.APIKeyEnv)
	}
	for _, token := range s.Tokens {
		names = append(names, token.TokenEnv)
	}
	connection, _ := Connected(home, s.Listen) // the server goes without them too
	for _, provider := range connection.Providers {
		names = append(names, provider.APIKeyEnv)
	}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "DSH_VISION_") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
