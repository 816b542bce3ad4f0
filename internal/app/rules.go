package app

import (
	"fmt"
	"net/url"

	"github.com/dsh-vision/dsh-vision/internal/daemon"
	"github.com/dsh-vision/dsh-vision/proxy"
	"github.com/dsh-vision/dsh-vision/settings"
)

// rules says which requests the proxy must not simply send where their paths say.
func (a *App) rules(next *Snapshot) proxy.Rules {
	rules := proxy.Rules{OriginsUnknown: next.DSHProblem != nil, Pins: map[string]proxy.Pin{}}
	if a.Background {
		rules.Refusal = next.backgroundRefusal()
	}
	switch expected := next.DSH.DefaultUpstream; expected {
	case "":
		rules.DSHRefusal = rules.Refusal
	case next.Settings.Routes[settings.DefaultRoute].Upstream:
	default:
		rules.DSHRefusal = "this server's default route leads to another provider than the one that DSH was connected for; " +
			"start the server without --upstream and DSH_VISION_UPSTREAM, or run `dsh-vision setup` again"
	}
	for _, use := range next.DSH.DeepSeekRoutes {
		if route, ok := next.Settings.Routes[use.Route]; ok {
			key, _ := next.Keys.Lookup(use.APIKeyEnv)
			origin := url.URL{Scheme: route.URL.Scheme, Host: route.URL.Host}
			rules.Origins = append(rules.Origins, proxy.Origin{Route: use.Route, URL: origin.String(), Key: key})
		}
	}
	for _, use := range next.Agents {
		if use.PinnedDigest != "" {
			rules.Pins[use.Route] = proxy.Pin{Digest: use.PinnedDigest, Refusal: fmt.Sprintf(
				"this is not the key that was exported with the provider's address when setup ran, so it may be another provider's; "+
					"export the address and the key that you want and run `dsh-vision setup %[1]s`, or run `dsh-vision setup %[1]s --undo`", use.Agent)}
		}
	}
	return rules
}

// backgroundRefusal closes the default route of a server that an agent started,
// unless it surely leads where that agent's user expects.
func (s *Snapshot) backgroundRefusal() string {
	const setUp = "or give the agent its provider's own address and run `dsh-vision setup`"
	route, origin := s.Settings.Routes[settings.DefaultRoute], s.Settings.Origins["routes.default.upstream"]
	switch last, found := daemon.LastManualRun(settings.StateDir(s.Home), s.Settings.Listen); {
	case last.Contradicts(route.Upstream):
		return fmt.Sprintf("this address stood for %s when you last ran `dsh-vision serve`, and the server that an agent has started since would pass it on to %s; "+
			"set routes.default.upstream to the address that you gave `serve`, %s", last.Host, route.URL.Host, setUp)
	case !found && origin.Layer == settings.FromDefault:
		return "an agent started this server, and no setting says which provider this address stands for; " +
			"set routes.default.upstream in dsh-vision's settings, " + setUp
	}
	return ""
}
