package opencode

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/internal/agents/editor"
	"github.com/dsh-vision/dsh-vision/internal/message"
)

// entry is one provider: what the user's files say of it, over OpenCode's catalog.
type entry struct {
	files         *editor.Files
	layers        editor.Layers
	id            string
	builtIn, auth gjson.Result
	builtInModels map[string]gjson.Result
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

var fromVariable = regexp.MustCompile(`^\{env:([^}]+)\}$`)

// providers returns the provider as one, unless its models are at different
// addresses. "baseURL" would outrank them all, so each model is then pointed by itself.
func (e entry) providers(used []string) []editor.Provider {
	builtIn := e.builtInNames(used[0])
	if !slices.ContainsFunc(slices.Concat(used, builtIn), func(name string) bool { return e.address(name) != e.address(used[0]) }) {
		// A model that sees must keep its images when the user turns to it later.
		return []editor.Provider{e.provider(used, builtIn, "options", "baseURL")}
	}
	var providers []editor.Provider
	for _, name := range used {
		// No other model takes this route, so these are there only to describe.
		siblings := slices.DeleteFunc(slices.Clone(builtIn), func(other string) bool { return maker(other) != maker(name) || e.address(other) != e.address(name) })
		provider := e.provider([]string{name}, siblings, "models", name, "provider", "api")
		provider.Name += "/" + name
		providers = append(providers, provider)
	}
	return providers
}

func (e entry) address(model string) string {
	return cmp.Or(e.text("options", "baseURL"), e.text("models", model, "provider", "api"), e.text("api"),
		e.builtInModels[model].Get("provider.api").Str, e.builtIn.Get("api").Str)
}

// npm names the package that speaks a model's protocol.
func (e entry) npm(model string) string {
	return cmp.Or(e.text("models", model, "provider", "npm"), e.text("npm"),
		e.builtInModels[model].Get("provider.npm").Str, e.builtIn.Get("npm").Str, "@ai-sdk/openai-compatible")
}

var leadingLetters = regexp.MustCompile(`^[A-Za-z]*`)

// maker is the part of a model's name that its maker's other models share, such as "glm".
func maker(model string) string { return leadingLetters.FindString(model) }

// builtInNames lists the catalog's models. The first that see become describers, so
// those by the maker of the model in use come first, and then the cheapest. Free
// ones, which are heavily limited, come last.
func (e entry) builtInNames(inUse string) []string {
	price := func(name string) float64 { return cmp.Or(e.builtInModels[name].Get("cost.input").Num, math.Inf(1)) }
	var siblings, others []string
	for _, name := range slices.SortedFunc(maps.Keys(e.builtInModels), func(a, b string) int { return cmp.Or(cmp.Compare(price(a), price(b)), cmp.Compare(a, b)) }) {
		if maker(name) == maker(inUse) {
			siblings = append(siblings, name)
		} else {
			others = append(others, name)
		}
	}
	return append(siblings, others...)
}

// provider has the used models and those others that see, with its address at a path.
func (e entry) provider(used, others []string, path ...string) editor.Provider {
	provider := editor.Provider{Name: e.id, BaseURL: e.address(used[0]), API: apis[e.npm(used[0])]}
	provider.Address, _ = e.field(path...)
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
	for _, name := range others {
		if model := e.model(name); model.Sees && !slices.Contains(used, name) {
			provider.Models = append(provider.Models, model)
		}
	}
	provider.Obstacle = e.obstacle(provider)
	return provider
}

func (e entry) obstacle(provider editor.Provider) error {
	switch {
	case e.auth.Get("type").Str == "oauth":
		return message.Errorf("sign_in_chooses_address", `its sign-in chooses the address, whatever "baseURL" says; add those models through another provider`)
	case strings.Contains(provider.BaseURL, "{"):
		return message.Errorf("address_computed_by_opencode", `its address is worked out as OpenCode runs; write it out in "baseURL"`)
	case provider.BaseURL == "":
		return message.Errorf("opencode_lacks_address", `neither OpenCode's files nor its catalog has its address; write that in "options.baseURL"`)
	case provider.API == "":
		return message.Errorf("package_unknown", `its package speaks a protocol that setup does not know; set "npm" to "@ai-sdk/openai-compatible"`)
	}
	return nil
}

// model declares image input for one that lacks it. OpenCode would put a sentence
// in the place of each image.
func (e entry) model(name string) editor.Model {
	model := editor.Model{ID: cmp.Or(e.text("models", name, "id"), name)}
	builtIn := e.builtInModels[model.ID].Get("modalities")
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
