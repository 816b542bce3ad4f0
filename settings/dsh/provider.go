package dsh

import (
	"slices"
	"strings"

	"github.com/dsh-vision/dsh-vision/internal/yamledit"
)

// Provider is what it takes to call the models that were added to DSH.
type Provider struct {
	Name string
	// API is "openai", "responses" or "anthropic", or "" for any other.
	API string
	// BaseURL is as an SDK of that API takes it: /chat/completions, /responses
	// or /v1/messages is appended. It is empty if it is not known.
	BaseURL   string
	APIKeyEnv string
	Headers   map[string]string
	Models    []Model
}

// Model is a model of a provider.
type Model struct {
	ID   string
	Sees bool
}

// Providers returns the providers that DSH's files describe, in registration
// order, or nil if DSH has left no files. It does not run DSH.
func (h Home) Providers() ([]Provider, error) {
	entries, err := h.Entries(h.Version())
	return Providers(entries), err
}

// Entries reads the home as the given version of DSH does. If that is not
// known, there are no default models.
func (h Home) Entries(version string) ([]Entry, error) {
	if !slices.ContainsFunc(h.ConfigFiles(), exists) {
		return nil, nil
	}
	config, err := h.Load()
	if err != nil {
		return nil, err
	}
	release, _ := ReleaseOf(version)
	return config.Entries(release), nil
}

// Providers takes the first entry of each name. The few that pi-ai's catalog
// spreads over several APIs come out once for each, under the same name.
func Providers(entries []Entry) []Provider {
	var providers []Provider
	seen := map[string]bool{}
	for _, entry := range entries {
		if !seen[entry.Name] {
			providers = append(providers, entry.providers()...)
		}
		seen[entry.Name] = true
	}
	return providers
}

func (e Entry) providers() []Provider {
	var headers map[string]string
	for name, value := range yamledit.Fields(e.Settings, "headers") {
		if headers == nil {
			headers = map[string]string{}
		}
		if !Computed(value) {
			headers[name] = value.Value
		}
	}
	if e.gateway.BaseURL != "" {
		return []Provider{{Name: e.Name, API: e.gateway.API(), BaseURL: e.gateway.BaseURL, APIKeyEnv: e.APIKeyEnv, Headers: headers}}
	}
	var providers []Provider
	for _, offer := range e.Offers {
		base := offer.BaseURL
		if e.Adapter == DeepSeek && offer.Protocol == messagesProtocol {
			base = strings.TrimSuffix(base, "/v1") // DSH adds it only if it is missing
		}
		i := slices.IndexFunc(providers, func(p Provider) bool { return p.API == offer.API() && p.BaseURL == base })
		if i < 0 {
			i = len(providers)
			providers = append(providers, Provider{Name: e.Name, API: offer.API(), BaseURL: base, APIKeyEnv: e.APIKeyEnv, Headers: headers})
		}
		providers[i].Models = append(providers[i].Models, offer.Model)
	}
	return providers
}
