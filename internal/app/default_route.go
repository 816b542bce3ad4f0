package app

import (
	"net/url"
	"strings"

	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/proxy"
	"github.com/dsh-vision/dsh-vision/settings"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

// ofDefaultRoute offers the default route's seeing models to the commands and
// the tool, which have no caller's key. It uses the key that DSH sends along
// that route, or else the one that is named for that very service.
func (s *Snapshot) ofDefaultRoute() []chain.Describer {
	route := s.routes()[proxy.DefaultRoute]
	d := settings.Describer{API: "openai", BaseURL: route.Upstream.String()}
	if service, ok := backend.PresetFor(d.BaseURL); ok {
		d.API, d.BaseURL, d.APIKeyEnv = service.API, service.BaseURL, service.APIKeyEnv
	}
	// An upstream that nobody set may not be the server's, which can have had --upstream.
	chosen := s.Settings.Origins["routes.default.upstream"].Layer != settings.FromDefault
	asWritten, _ := s.app.Sources.Home.Providers() // DSHProblem has any error
	for _, provider := range asWritten {
		if below, ok := s.belowDefaultRoute(provider.BaseURL); ok && provider.API != "" && (chosen || provider.Name == dsh.DeepSeekProvider) {
			if provider.API == "anthropic" && below == "" {
				below = route.MessagesPrefix
			}
			d.API, d.BaseURL, d.APIKeyEnv = provider.API, route.Upstream.String()+below, provider.APIKeyEnv
			break
		}
	}
	ready := s.ready(d, chain.FromRoute)
	if ready.Unusable != nil || s.isForAnotherHost(d.APIKeyEnv, route.Upstream.Host) {
		return nil
	}
	describers := route.Describers(ready.Config)
	for i := range describers {
		describers[i].KeyName = d.APIKeyEnv
	}
	return describers
}

// isForAnotherHost reports whether DSH sends a key elsewhere, and never to host.
// With DSH behind a gateway, DEEPSEEK_API_KEY holds the gateway's key.
func (s *Snapshot) isForAnotherHost(keyName, host string) (elsewhere bool) {
	for _, provider := range s.DSH.Providers {
		if address, err := url.Parse(provider.BaseURL); err == nil && address.Host != "" && !s.Settings.IsOwnAddress(provider.BaseURL) && keyName != "" && provider.APIKeyEnv == keyName {
			if strings.EqualFold(address.Host, host) {
				return false
			}
			elsewhere = true
		}
	}
	return elsewhere
}

// belowDefaultRoute returns the path of an address that leads to the default route.
func (s *Snapshot) belowDefaultRoute(address string) (path string, ok bool) {
	_, hostAndPath, _ := strings.Cut(address, "://")
	_, path, _ = strings.Cut(hostAndPath, "/")
	return strings.TrimRight("/"+path, "/"), s.Settings.IsOwnAddress(address) && !strings.HasPrefix(path, "r/")
}
