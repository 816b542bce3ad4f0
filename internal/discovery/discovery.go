// Package discovery makes describers of what the settings, DSH's files and the environment say.
package discovery

import (
	"cmp"
	"maps"
	"os"

	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	dshagent "github.com/dsh-vision/dsh-vision/internal/agents/dsh"
	"github.com/dsh-vision/dsh-vision/internal/agents/editor"
	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/internal/picture"
	"github.com/dsh-vision/dsh-vision/proxy"
	"github.com/dsh-vision/dsh-vision/settings"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

// Sources is all that describers are found from.
type Sources struct {
	Home     dsh.Home
	Settings *settings.Settings
	Keys     settings.Keys
	// DSH is how DSH is connected.
	DSH dshagent.Connection
	// Agents is how the other agents are.
	Agents []editor.Use
}

// ChainOptions returns every describer, and the mode that chooses among them.
func (s Sources) ChainOptions() chain.Options {
	options := chain.Options{Routes: s.Settings.Routes, DSHRoutes: s.DSH.Routes, OfDefaultRoute: append(s.ofDefaultRoute(), s.ofAgents()...)}
	if s.Settings.Mode == settings.ModeSpecified {
		options.Specified = s.Settings.Model
	}
	for _, provider := range s.DSH.Providers {
		for _, model := range provider.Models {
			options.OfDSH = append(options.OfDSH, s.ofDSH(provider, model, settings.Describer{}))
		}
	}
	if s.Settings.Describers != nil {
		options.Listed = []chain.Describer{}
	}
	for _, d := range s.Settings.Describers {
		options.Listed = append(options.Listed, s.Describer(d))
	}
	if address, err := backend.OllamaAddress(os.Getenv("OLLAMA_HOST")); err == nil {
		options.Ollama = backend.Config{API: "ollama", BaseURL: address}
	}
	return options
}

// Describer makes an entry of the describers setting ready to be asked.
func (s Sources) Describer(d settings.Describer) chain.Describer {
	if d.DSH == "" {
		return s.ready(d, chain.FromSettings)
	}
	for _, provider := range s.DSH.Providers {
		for _, model := range provider.Models {
			if provider.Name+"/"+model.ID == d.DSH {
				return s.ofDSH(provider, model, d)
			}
		}
	}
	missing := chain.Misconfigured(d.Name, message.New("dsh_lacks_model", "DSH has no model %s", d.DSH), message.New("add_to_dsh", "Add it to DSH, or correct the name"))
	return chain.Describer{Name: d.Name, Origin: chain.FromDSH, Unusable: missing}
}

// ofDSH is a model of DSH's at its real address, with any settings of its own.
func (s Sources) ofDSH(provider dsh.Provider, model dsh.Model, d settings.Describer) chain.Describer {
	d.Name = cmp.Or(d.Name, provider.Name+"/"+model.ID)
	d.API, d.BaseURL, d.Model, d.APIKeyEnv = provider.API, provider.BaseURL, model.ID, cmp.Or(d.APIKeyEnv, provider.APIKeyEnv)
	headers := map[string]string{}
	maps.Copy(headers, provider.Headers)
	maps.Copy(headers, d.Headers)
	d.Headers = headers

	built := s.ready(d, chain.FromDSH)
	switch {
	case d.BaseURL == "" || s.Settings.IsOwnAddress(d.BaseURL):
		built.Unusable = chain.Misconfigured(d.Name,
			message.New("address_unknown", "its real address is not known"), message.New("add_with_address", "Add it under describers, with its baseURL"))
	case !model.Sees:
		built.Unusable = chain.Misconfigured(d.Name,
			message.New("model_text_only", "it is a text-only model"), message.New("choose_seeing_model", "Choose a model that takes images"))
	case d.API == "":
		built.Unusable = chain.Misconfigured(d.Name,
			message.New("protocol_unknown", "DSH reaches it by a protocol that no describer speaks"), message.New("add_with_api", "Add it under describers, with its api"))
	}
	return built
}

func (s Sources) ready(d settings.Describer, origin chain.Origin) chain.Describer {
	key, _ := s.Keys.Lookup(d.APIKeyEnv)
	service, headers := d.Service(), map[string]string{}
	maps.Copy(headers, d.Headers)
	if d.BaseURL != "" && d.BaseURL != service.BaseURL {
		headers["Via"] = proxy.Via // in case the address leads back here
	}
	built := chain.Describer{
		Name: d.Name, Origin: origin, KeyName: d.APIKeyEnv, Timeout: d.Timeout, Concurrency: d.Concurrency,
		Fit: picture.Fit{LongEdge: d.LongEdge, Bytes: int(d.ImageSize)},
		Config: backend.Config{
			API: d.API, BaseURL: d.BaseURL, Model: d.Model, Key: key, MaxTokens: d.MaxTokens, MaxTokensField: d.MaxTokensField,
			Headers: headers, Body: d.Body, Antigravity: d.Antigravity,
			WinCurlPath: s.Settings.WinCurlPath, StateDir: settings.StateDir(s.Home),
		},
	}.At(service)
	if d.APIKeyEnv != "" && key == "" && d.API != "copilot" { // which says how to log in
		built.Unusable = chain.MissingKey(d.Name, d.APIKeyEnv)
	}
	return built
}
