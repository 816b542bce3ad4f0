package dsh

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/dsh-vision/dsh-vision/internal/yamledit"
)

const (
	// DeepSeekProvider is the name of llm-deepseek's only provider.
	DeepSeekProvider = "deepseek-official"
	// DeepSeekURL is DeepSeek's own API.
	DeepSeekURL = "https://api.deepseek.com"

	baseURLVariable  = "DEEPSEEK_BASE_URL"
	chatProtocol     = "openai-completions"
	messagesProtocol = "anthropic-messages"
)

// Entry is a provider as DSH resolves it from its files and its defaults.
type Entry struct {
	Name    string
	Adapter Adapter
	// File is where a change to the provider takes effect: the strongest file
	// that mentions it, or else the one that DSH itself would write.
	File string
	// Settings is what the files say of it, merged. It may be nil.
	Settings *yaml.Node
	// List is the "models" in force, or nil when pi-ai's catalog supplies them.
	List      *yaml.Node
	Offers    []Offer
	APIKeyEnv string
	// Varies is set when profiles that share File resolve the provider differently.
	Varies bool

	// gateway is where the key goes when no model is known, if not to DeepSeek itself.
	gateway Offer
}

// Offer is a model and the way to it.
type Offer struct {
	Model
	// Protocol is pi-ai's name for it, such as "openai-completions".
	Protocol string
	// BaseURL is empty if it cannot be known from the files.
	BaseURL string
	// Unknown is set when only the installed pi-ai could say whether it sees.
	Unknown bool
}

// API returns the describer API that speaks the model's protocol, or "".
func (o Offer) API() string {
	return map[string]string{chatProtocol: "openai", "openai-responses": "responses", messagesProtocol: "anthropic"}[o.Protocol]
}

// Entries returns the providers in registration order. A name comes more than
// once when profiles configure it in their own files, the web profile's first.
func (c Config) Entries(release Release) []Entry {
	var entries []Entry
	for _, adapter := range []Adapter{DeepSeek, PiAI} {
		for _, profile := range c.Home.profilePatchFiles() {
			for _, entry := range c.profileEntries(profile, adapter, release) {
				i := slices.IndexFunc(entries, func(e Entry) bool { return e.Name == entry.Name && e.File == entry.File })
				if i < 0 {
					entries = append(entries, entry)
				} else if !slices.Equal(entries[i].Offers, entry.Offers) {
					entries[i].Varies = true
				}
			}
		}
	}
	return entries
}

func (c Config) profileEntries(profile string, adapter Adapter, release Release) []Entry {
	if ProfileOf(profile) == desktopProfile && !release.ProfilePatches {
		release = newestRelease() // the app brings its own DSH, whatever is on PATH
	}
	layers, enabled := c.layers(profile, adapter)
	if !enabled {
		return nil
	}
	var settings *yaml.Node
	for _, layer := range layers {
		settings = merge(settings, layer.settings)
	}
	fileOf := func(name string) string {
		for _, layer := range slices.Backward(layers) {
			if adapter == DeepSeek || yamledit.Get(layer.settings, "providers", name) != nil {
				return layer.file
			}
		}
		return c.defaultFile(profile, release)
	}
	if adapter == DeepSeek {
		if file := fileOf(DeepSeekProvider); file != "" {
			return []Entry{c.deepSeekEntry(file, settings, release)}
		}
		return nil
	}
	var entries []Entry
	for name, provider := range yamledit.Fields(settings, "providers") {
		if provider.Kind == yaml.MappingNode {
			entries = append(entries, piEntry(name, fileOf(name), provider))
		}
	}
	return entries
}

// defaultFile is where settings go for a profile that has none for DeepSeek.
// It is "" for a profile whose bundles may configure it.
func (c Config) defaultFile(profile string, release Release) string {
	// settings.yaml would also override the rows of other profiles.
	rows := slices.ContainsFunc(c.Home.profilePatchFiles(), func(file string) bool {
		return c.Docs[file] != nil && Section(c.Docs[file], DeepSeek) != nil
	})
	switch {
	case !hasPlainAdapter(profile):
		return ""
	case !release.ProfilePatches && !rows:
		return c.Home.SettingsFile()
	}
	return profile
}

func (c Config) deepSeekEntry(file string, settings *yaml.Node, release Release) Entry {
	entry := Entry{
		Name: DeepSeekProvider, Adapter: DeepSeek, File: file, Settings: settings,
		List:      cmp.Or(yamledit.Get(settings, "models"), yamledit.Get(&release.Models)),
		APIKeyEnv: cmp.Or(yamledit.Text(settings, "apiKeyEnv"), "DEEPSEEK_API_KEY"),
	}
	offer := Offer{Protocol: chatProtocol}
	if release.Messages && yamledit.Text(settings, "protocol") != "chat-completions" {
		offer.Protocol = messagesProtocol
	}
	dotEnv, _ := c.Home.DotEnv() // loading the keys reports a file that cannot be read
	offer.BaseURL = baseURL(settings, cmp.Or(os.Getenv(baseURLVariable), dotEnv[baseURLVariable], PublicURL(offer.API())))
	for _, model := range yamledit.Items(entry.List) {
		offer.ID = yamledit.Text(model, "id")
		offer.Sees, _ = takesImages(model, "inputModalities")
		entry.Offers = append(entry.Offers, offer)
	}
	if len(entry.Offers) == 0 && offer.BaseURL != PublicURL(offer.API()) {
		entry.gateway = offer
	}
	return entry
}

// PublicURL is the base URL that llm-deepseek uses for an API when it is given none.
func PublicURL(api string) string {
	if api == "anthropic" {
		return DeepSeekURL + "/anthropic"
	}
	return DeepSeekURL
}

func piEntry(name, file string, settings *yaml.Node) Entry {
	provider, inCatalog := catalog()[name]
	entry := Entry{
		Name: name, Adapter: PiAI, File: file, Settings: settings,
		APIKeyEnv: cmp.Or(yamledit.Text(settings, "apiKeyEnv"), provider.APIKeyEnv),
	}
	known := provider.offers()
	add := func(offer Offer, model *yaml.Node) {
		offer.Protocol = cmp.Or(yamledit.Text(settings, "api"), offer.Protocol)
		offer.BaseURL = baseURL(settings, offer.BaseURL)
		if sees, declared := takesImages(model, "input"); declared {
			offer.Sees, offer.Unknown = sees, false
		}
		entry.Offers = append(entry.Offers, offer)
	}
	if len(yamledit.Items(settings, "models")) == 0 {
		for _, offer := range known {
			add(offer, yamledit.Get(settings, "modelOverrides", offer.ID))
		}
		return entry
	}
	entry.List = yamledit.Get(settings, "models")
	sees, _ := takesImages(settings, "defaultInput")
	for _, model := range entry.List.Content {
		id := yamledit.Text(model, "id")
		offer := Offer{Model: Model{id, sees}, Protocol: provider.protocol(), BaseURL: provider.BaseURL, Unknown: inCatalog && !sees}
		if i := slices.IndexFunc(known, func(o Offer) bool { return o.ID == id }); i >= 0 {
			offer = known[i]
		}
		add(offer, model)
	}
	return entry
}

func takesImages(node *yaml.Node, key string) (sees, declared bool) {
	modalities := yamledit.Items(node, key)
	return slices.ContainsFunc(modalities, func(m *yaml.Node) bool { return yamledit.Text(m) == "image" }), len(modalities) > 0
}

// baseURL returns "" for an address that DSH works out as it runs, from a
// JavaScript expression or from a {PLACEHOLDER} in pi-ai's catalog.
func baseURL(settings *yaml.Node, fallback string) string {
	address := cmp.Or(yamledit.Text(settings, "baseURL"), fallback)
	if Computed(yamledit.Get(settings, "baseURL")) || strings.Contains(address, "{") {
		return ""
	}
	return strings.TrimRight(strings.TrimSpace(address), "/")
}

// Computed reports whether a value is a JavaScript expression.
func Computed(node *yaml.Node) bool {
	node = yamledit.Get(node)
	return node != nil && node.Tag == "!!js"
}
