// Package opencode knows OpenCode's files.
package opencode

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/internal/agents/editor"
)

// apis maps the packages whose protocols the proxy carries to a describer's API.
var apis = map[string]string{
	"@ai-sdk/openai-compatible": "openai", "@openrouter/ai-sdk-provider": "openai",
	"@ai-sdk/openai": "responses", "@ai-sdk/anthropic": "anthropic",
}

// Config is where OpenCode keeps its files.
type Config struct {
	// Dir is the folder that tells this installation from another.
	Dir string `json:"dir"`
	// Settings lists the user's files, existing or not, weakest first.
	Settings []string `json:"settings"`
	// Auth has the keys, Recent the models last chosen, and Catalog the built-in providers.
	Auth    string `json:"auth"`
	Recent  string `json:"recent"`
	Catalog string `json:"catalog"`
	// Asked has the providers that only the program could tell of. It is saved with
	// the rest, for the server, which does not run OpenCode.
	Asked map[string]json.RawMessage `json:"asked,omitempty"`
}

// Locate finds the files as OpenCode does, which follows XDG on every system.
func Locate() Config {
	in := func(variable, fallback, name string) string {
		return filepath.Join(editor.Folder(variable, fallback), "opencode", name)
	}
	both := func(folder string) []string {
		return []string{filepath.Join(folder, "opencode.json"), filepath.Join(folder, "opencode.jsonc")}
	}
	c := Config{
		Asked:   map[string]json.RawMessage{},
		Dir:     in("XDG_CONFIG_HOME", ".config", ""),
		Auth:    in("XDG_DATA_HOME", ".local/share", "auth.json"),
		Recent:  in("XDG_STATE_HOME", ".local/state", "model.json"),
		Catalog: cmp.Or(named("OPENCODE_MODELS_PATH"), in("XDG_CACHE_HOME", ".cache", "models.json")),
	}
	c.Settings = append([]string{filepath.Join(c.Dir, "config.json")}, both(c.Dir)...)
	if file := named("OPENCODE_CONFIG"); file != "" {
		c.Settings = append(c.Settings, file)
	}
	c.Settings = append(c.Settings, both(editor.Folder("", ".opencode"))...)
	if folder := named("OPENCODE_CONFIG_DIR"); folder != "" {
		c.Dir, c.Settings = folder, append(c.Settings, both(folder)...)
	}
	return c
}

// named returns the absolute path in a variable, or "".
func named(variable string) string {
	if os.Getenv(variable) == "" {
		return ""
	}
	return editor.Folder(variable)
}

// Name implements editor.Config.
func (Config) Name() string { return "opencode" }

// Title implements editor.Config.
func (Config) Title() string { return "OpenCode" }

// Folder implements editor.Config.
func (c Config) Folder() string { return c.Dir }

// layers returns the user's files that exist, or else the one to make.
func (c Config) layers(files *editor.Files) editor.Layers {
	var layers editor.Layers
	for _, path := range c.Settings {
		if files.Exists(path) {
			layers = append(layers, editor.Field{File: path})
		}
	}
	if layers == nil {
		return editor.Layers{{File: filepath.Join(c.Dir, "opencode.json")}}
	}
	return layers
}

// Providers implements editor.Config. OpenCode has hundreds built in, so it returns
// those with a model that the user has named or chosen.
func (c Config) Providers(files *editor.Files) []editor.Provider {
	layers := c.layers(files)
	used, auth := c.modelsInUse(files, layers), readJSON(c.Auth).Map()
	ids := slices.Sorted(maps.Keys(used))
	catalog := c.catalog(files, slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		return layers.Text(files, "provider", id, "npm") != "" && layers.Text(files, "provider", id, "options", "baseURL") != ""
	}))
	project := files.InProject("opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc")
	project = slices.DeleteFunc(project, func(layer editor.Field) bool { return slices.Contains(c.Settings, layer.File) })
	var providers []editor.Provider
	for _, id := range ids {
		entry := entry{files: files, layers: layers, id: id, auth: auth[id], builtIn: catalog[id], builtInModels: catalog[id].Get("models").Map()}
		providers = append(providers, entry.providers(used[id])...)
	}
	for _, id := range project.Keys(files, "provider") {
		if field, address := project.Find(files, "provider", id, "options", "baseURL"); address.Str != "" {
			providers = append(providers, editor.Provider{Name: id, Profile: "this project", Address: field, BaseURL: address.Str, Overrides: true})
		}
	}
	return providers
}

// modelsInUse lists them by provider.
func (c Config) modelsInUse(files *editor.Files, layers editor.Layers) map[string][]string {
	used := map[string][]string{}
	add := func(provider, model string) {
		if provider != "" && model != "" && !slices.Contains(used[provider], model) {
			used[provider] = append(used[provider], model)
		}
	}
	named := []string{layers.Text(files, "model")}
	for _, agent := range layers.Keys(files, "agent") {
		named = append(named, layers.Text(files, "agent", agent, "model"))
	}
	for _, name := range named {
		provider, model, _ := strings.Cut(name, "/")
		add(provider, model)
	}
	for _, provider := range layers.Keys(files, "provider") {
		for _, model := range layers.Keys(files, "provider", provider, "models") {
			add(provider, model)
		}
	}
	for _, chosen := range readJSON(c.Recent).Get("[recent,favorite].@flatten").Array() {
		add(chosen.Get("providerID").Str, chosen.Get("modelID").Str)
	}
	_, disabled := layers.Find(files, "disabled_providers")
	_, enabled := layers.Find(files, "enabled_providers")
	maps.DeleteFunc(used, func(id string, _ []string) bool {
		return slices.Contains(editor.Strings(disabled), id) || enabled.Exists() && !slices.Contains(editor.Strings(enabled), id)
	})
	return used
}

// readJSON reads a file that OpenCode keeps for itself, and does without if it is damaged.
func readJSON(path string) gjson.Result {
	text, _ := os.ReadFile(path)
	return gjson.ParseBytes(text)
}

// Tool implements editor.Config. It goes in the weakest file, which is always read.
func (c Config) Tool(files *editor.Files, command editor.Command) editor.Tool {
	return editor.Tool{Servers: c.layers(files)[0].To("mcp"), Entry: map[string]any{
		"type": "local", "command": append([]string{command.Program}, command.Args...), "environment": command.Env, "enabled": true,
	}}
}
