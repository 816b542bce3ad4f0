package dsh

import (
	_ "embed"
	"encoding/json"
	"sync"
)

// catalogJSON is made from pi-ai 0.82.1 by e2e/clients/dsh/catalog.mjs, and an
// end-to-end test compares the two.
//
//go:embed catalog.json
var catalogJSON []byte

// builtIn is a provider of pi-ai's catalog. A route of the same name gets from
// it whatever the user's files leave out.
type builtIn struct {
	BaseURL   string
	APIKeyEnv string
	Endpoints []struct {
		API, BaseURL string
		Text, Image  []string
	}
}

var catalog = sync.OnceValue(func() (providers map[string]builtIn) {
	if err := json.Unmarshal(catalogJSON, &providers); err != nil {
		panic(err)
	}
	return providers
})

func (b builtIn) offers() []Offer {
	var offers []Offer
	for _, endpoint := range b.Endpoints {
		for _, id := range endpoint.Text {
			offers = append(offers, Offer{Model: Model{ID: id}, Protocol: endpoint.API, BaseURL: endpoint.BaseURL})
		}
		for _, id := range endpoint.Image {
			offers = append(offers, Offer{Model: Model{ID: id, Sees: true}, Protocol: endpoint.API, BaseURL: endpoint.BaseURL})
		}
	}
	return offers
}

// protocol is the one that all of the provider's models speak, or "".
func (b builtIn) protocol() string {
	var shared string
	for _, endpoint := range b.Endpoints {
		if shared != "" && endpoint.API != shared {
			return ""
		}
		shared = endpoint.API
	}
	return shared
}
