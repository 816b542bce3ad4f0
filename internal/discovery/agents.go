package discovery

import (
	"strings"

	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/proxy"
)

// ofAgents offers the seeing models of each agent's route to the commands and the
// tool, with the key that the agent sends along that route.
func (s Sources) ofAgents() []chain.Describer {
	var describers []chain.Describer
	for _, use := range s.Agents {
		route, ok := s.Settings.Routes[use.Route]
		if !ok || use.API == "" || use.Key == "" {
			continue
		}
		config := backend.Config{API: use.API, BaseURL: route.Upstream, Key: use.Key, Headers: map[string]string{"Via": proxy.Via}}
		if use.API == "anthropic" {
			// OpenCode's base URL ends in the /v1 that the describer adds, and many gateways read only a bearer token.
			config.BaseURL = strings.TrimSuffix(route.Upstream, "/v1") + route.MessagesPrefix
			config.Headers["Authorization"] = "Bearer " + use.Key
		}
		describers = append(describers, chain.OfRoute(route, config)...)
	}
	return describers
}
