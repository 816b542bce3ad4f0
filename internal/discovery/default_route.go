package discovery

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/catalog"
	"github.com/dsh-vision/dsh-vision/settings"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

// ofDefaultRoute offers the default route's seeing models to the commands and
// the tool, which have no caller's key. It uses the key that DSH sends along
// that route, or else the one that is named for that very service or host.
func (s Sources) ofDefaultRoute() []chain.Describer {
	route := s.Settings.Routes[settings.DefaultRoute]
	d := settings.Describer{API: "openai", BaseURL: route.Upstream}
	if service, ok := catalog.At(d.BaseURL); ok {
		d.API, d.BaseURL, d.APIKeyEnv = service.API, service.BaseURL, service.APIKeyEnv
	}
	// An upstream that nobody set may not be the server's, which can have had --upstream.
	chosen := s.Settings.Origins["routes.default.upstream"].Layer != settings.FromDefault
	asWritten, _ := s.Home.Providers() // doctor reports any error
	for _, provider := range asWritten {
		name, below := settings.RouteAt(provider.BaseURL, s.Settings.Listen)
		if name == settings.DefaultRoute && provider.API != "" && (chosen || provider.Name == dsh.DeepSeekProvider) {
			if provider.API == "anthropic" && below == "" {
				below = route.MessagesPrefix
			}
			d.API, d.BaseURL, d.APIKeyEnv = provider.API, route.Upstream+below, provider.APIKeyEnv
			break
		}
	}
	d.APIKeyEnv = cmp.Or(d.APIKeyEnv, "API_KEY_"+notInKeyName.ReplaceAllString(strings.ToUpper(route.URL.Host), "_"))
	if s.isForAnotherHost(d.APIKeyEnv, route.URL.Host) {
		return nil
	}
	ready := s.ready(d, chain.FromRoute)
	describers := chain.OfRoute(route, ready.Config)
	for i, model := range describers {
		describers[i].KeyName = d.APIKeyEnv
		if ready.Unusable != nil {
			describers[i].Unusable = chain.AgentsKeyOnly(model.Name, d.APIKeyEnv, settings.CredentialsFile(s.Home))
		}
	}
	return describers
}

var notInKeyName = regexp.MustCompile(`[^A-Z0-9]+`)

// isForAnotherHost reports whether DSH sends a key elsewhere, and never to host.
// With DSH behind a gateway, DEEPSEEK_API_KEY holds the gateway's key.
func (s Sources) isForAnotherHost(keyName, host string) (elsewhere bool) {
	for _, provider := range s.DSH.Providers {
		address, err := url.Parse(provider.BaseURL)
		if err == nil && address.Host != "" && !s.Settings.IsOwnAddress(provider.BaseURL) && keyName != "" && provider.APIKeyEnv == keyName {
			if strings.EqualFold(address.Host, host) {
				return false
			}
			elsewhere = true
		}
	}
	return elsewhere
}
