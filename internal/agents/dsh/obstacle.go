package dsh

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/dsh-vision/dsh-vision/internal/agents"
	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/internal/yamledit"
	dshfiles "github.com/dsh-vision/dsh-vision/settings/dsh"
)

// obstacle says why a provider cannot be routed safely, and what would let it
// be. It is nil if it can, or if it has no need.
func (c *connector) obstacle(entry dshfiles.Entry, outcome agents.Outcome) error {
	switch {
	case computesAny(yamledit.Get(entry.Settings, "models")) || computesAny(yamledit.Get(entry.Settings, "modelOverrides")):
		return message.Errorf("models_computed", "its models come from a !!js expression; write them out")
	case len(entry.Offers) == 0:
		return message.Errorf("models_unlisted", `it lists no models; list them under "models"`)
	case len(outcome.TextOnly) == 0:
		return nil
	case entry.Varies:
		return message.Errorf("profiles_differ", "DSH's profiles give it different addresses or models; keep its settings in one file")
	case entry.Name == "github-copilot":
		return message.Errorf("sign_in_chooses_address", `its sign-in chooses the address, whatever "baseURL" says; add those models through another provider`)
	case entry.List == nil && !c.release.SameCatalog:
		// pi-ai rejects all of its settings for one override of a model that it lacks.
		return message.Errorf("built_in_models_unknown", `the models that DSH %s has built in for it are not known here; list those you use under "models"`, c.release.Version)
	}
	first := entry.Offers[0]
	for _, offer := range entry.Offers {
		if offer.API() == "" {
			return message.Errorf("protocol_not_carried", `%s speaks %q, which the proxy is not set up to carry for DSH; `+
				`set "api" and "baseURL" to the provider's OpenAI or Anthropic endpoint`, offer.ID, offer.Protocol)
		}
		if offer.BaseURL != first.BaseURL {
			return message.Errorf("models_apart", `%s and %s are at different addresses; list the models of one under "models"`, first.ID, offer.ID)
		}
	}
	address := c.realAddress(entry)
	if address == "" {
		return message.Errorf("address_computed_by_dsh", `its address is worked out as DSH runs; write it out in "baseURL"`)
	}
	return agents.AddressObstacle(address, "baseURL", c.next.Listen, c.last.Listen)
}

func computesAny(node *yaml.Node) bool {
	node = yamledit.Get(node)
	return node != nil && (dshfiles.Computed(node) || slices.ContainsFunc(node.Content, computesAny))
}
