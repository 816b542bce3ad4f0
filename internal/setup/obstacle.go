package setup

import (
	"fmt"
	"net/url"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/dsh-vision/dsh-vision/internal/yamledit"
	"github.com/dsh-vision/dsh-vision/settings"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

// obstacle says why a provider cannot be routed safely, and what would let it
// be. It is "" if it can, or if it has no need.
func (c *connector) obstacle(entry dsh.Entry, outcome Outcome) string {
	switch {
	case computesAny(yamledit.Get(entry.Settings, "models")) || computesAny(yamledit.Get(entry.Settings, "modelOverrides")):
		return "its models come from a !!js expression; write them out"
	case len(entry.Offers) == 0:
		return `it lists no models; list them under "models"`
	case len(outcome.TextOnly) == 0:
		return ""
	case entry.Varies:
		return "DSH's profiles give it different addresses or models; keep its settings in one file"
	case entry.Name == "github-copilot":
		return `its sign-in chooses the address, whatever "baseURL" says; add those models through another provider`
	case entry.List == nil && !c.Release.SameCatalog:
		// pi-ai rejects all of its settings for one override of a model that it lacks.
		return fmt.Sprintf(`the models that DSH %s has built in for it are not known here; list those you use under "models"`, c.Release.Version)
	}
	first := entry.Offers[0]
	for _, offer := range entry.Offers {
		if offer.API() == "" {
			return fmt.Sprintf(`%s speaks %q, which the proxy is not set up to carry for DSH; `+
				`set "api" and "baseURL" to the provider's OpenAI or Anthropic endpoint`, offer.ID, offer.Protocol)
		}
		if offer.BaseURL != first.BaseURL {
			return fmt.Sprintf(`%s and %s are at different addresses; list the models of one under "models"`, first.ID, offer.ID)
		}
	}
	return c.addressObstacle(c.realAddress(entry))
}

func (c *connector) addressObstacle(baseURL string) string {
	address, err := url.Parse(baseURL)
	if route, _ := settings.RouteAt(baseURL, c.next.Listen, c.last.Listen); route != "" {
		return `it was pointed at the proxy by hand, so its real address is not known; put that back in "baseURL"`
	}
	switch {
	case baseURL == "":
		return `its address is worked out as DSH runs; write it out in "baseURL"`
	case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
		return `its "baseURL" is not an http or https address; correct it`
	case address.User != nil || address.RawQuery != "" || address.Fragment != "":
		return `its "baseURL" holds a password or a query; move that to "apiKeyEnv" or "headers"`
	}
	return ""
}

func computesAny(node *yaml.Node) bool {
	node = yamledit.Get(node)
	return node != nil && (dsh.Computed(node) || slices.ContainsFunc(node.Content, computesAny))
}
