package opencode

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/internal/agents/editor"
)

// entry is one provider: what the user's files say of it, over OpenCode's catalog.
type entry struct {
	files         *editor.Files
	layers        editor.Layers
	id            string
	builtIn, auth gjson.Result
}

func (e entry) text(path ...string) string {
	return e.layers.Text(e.files, append([]string{"provider", e.id}, path...)...)
}

// field returns where a setting is, or else where it belongs: in the strongest
// file that has the provider.
func (e entry) field(path ...string) (editor.Field, gjson.Result) {
	if field, value := e.layers.Find(e.files, append([]string{"provider", e.id}, path...)...); value.Exists() {
		return field, value
	}
	provider, value := e.layers.Find(e.files, "provider", e.id)
	if !value.Exists() {
		provider = e.layers[0].To("provider", e.id)
	}
	return provider.To(path...), gjson.Result{}
}

func (e entry) builtInModel(name string) gjson.Result {
	return e.builtIn.Get("models." + gjson.Escape(name))
}

var fromVariable = regexp.MustCompile(`^\{env:([^}]+)\}$`)

func (e entry) provider(used []string) editor.Provider {
	provider := editor.Provider{
		Name:    e.id,
		BaseURL: cmp.Or(e.text("options", "baseURL"), e.text("api"), e.builtIn.Get("api").Str),
		API:     apis[cmp.Or(e.text("npm"), e.builtIn.Get("npm").Str, "@ai-sdk/openai-compatible")],
	}
	provider.Address, _ = e.field("options", "baseURL")
	switch key := e.text("options", "apiKey"); {
	case fromVariable.MatchString(key):
		provider.KeyEnv = fromVariable.FindStringSubmatch(key)[1]
	case key == "":
		provider.Key, provider.KeyEnv = e.auth.Get("key").Str, e.builtIn.Get("env.0").Str
	case !strings.Contains(key, "{"):
		provider.Key = key
	}
	for _, name := range used {
		provider.Models = append(provider.Models, e.model(name))
	}
	// A model that sees must keep its images when the user turns to it later.
	for _, name := range editor.Strings(e.builtIn.Get("models.@keys")) {
		if model := e.model(name); model.Sees && !slices.Contains(used, name) {
			provider.Models = append(provider.Models, model)
		}
	}
	provider.Obstacle = e.obstacle(provider)
	return provider
}

func (e entry) obstacle(provider editor.Provider) string {
	switch {
	case e.auth.Get("type").Str == "oauth":
		return `its sign-in chooses the address, whatever "baseURL" says; add those models through another provider`
	case strings.Contains(provider.BaseURL, "{"):
		return `its address is worked out as OpenCode runs; write it out in "baseURL"`
	case provider.BaseURL == "" && !e.builtIn.Exists():
		return `OpenCode has not saved its catalog, which has the address; start OpenCode once, or write the address in "baseURL"`
	case provider.API == "":
		return `its "npm" package speaks a protocol that setup does not know; use "@ai-sdk/openai-compatible"`
	case e.text("options", "baseURL") == "" && e.hasSeveralAddresses():
		return `its models are at different addresses; add those that you use as a provider of your own`
	}
	return ""
}

// hasSeveralAddresses matters because "baseURL" outranks the address of every model.
func (e entry) hasSeveralAddresses() bool {
	addresses := editor.Strings(e.builtIn.Get("models.@values.#.provider.api"))
	for _, name := range e.layers.Keys(e.files, "provider", e.id, "models") {
		addresses = append(addresses, e.text("models", name, "provider", "api"))
	}
	return slices.ContainsFunc(addresses, func(address string) bool { return address != "" && address != e.builtIn.Get("api").Str })
}

// model declares image input for one that lacks it. OpenCode would put a sentence
// in the place of each image.
func (e entry) model(name string) editor.Model {
	model := editor.Model{ID: cmp.Or(e.text("models", name, "id"), name)}
	builtIn := e.builtInModel(model.ID).Get("modalities")
	modalities := func(direction string) []string {
		_, written := e.field("models", name, "modalities", direction)
		for _, list := range []gjson.Result{written, builtIn.Get(direction)} {
			if list.IsArray() {
				return editor.Strings(list)
			}
		}
		return []string{"text"}
	}
	if model.Sees = slices.Contains(modalities("input"), "image"); model.Sees {
		return model
	}
	input := append(modalities("input"), "image")
	if field, written := e.field("models", name, "modalities"); written.Exists() {
		model.Declaration = &editor.Setting{Field: field.To("input"), Value: input}
	} else { // older versions refuse one list without the other
		model.Declaration = &editor.Setting{Field: field, Value: map[string]any{"input": input, "output": modalities("output")}}
	}
	return model
}
