// Package codex knows Codex's files.
package codex

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/dsh-vision/dsh-vision/internal/agents/editor"
	"github.com/dsh-vision/dsh-vision/internal/message"
)

const profileSuffix = ".config.toml"

var makerHosts = []string{"api.openai.com", "chatgpt.com"}

// Config is where Codex keeps its files.
type Config struct {
	Home string `json:"home"`
}

// Locate finds the files as Codex does.
func Locate() Config { return Config{editor.Folder("CODEX_HOME", ".codex")} }

// Name implements editor.Config.
func (Config) Name() string { return "codex" }

// Title implements editor.Config.
func (Config) Title() string { return "Codex" }

// Folder implements editor.Config.
func (c Config) Folder() string { return c.Home }

func (c Config) main() editor.Field { return editor.Field{File: filepath.Join(c.Home, "config.toml")} }

// Providers implements editor.Config. It returns the provider of a plain "codex",
// and that of each profile which differs from it.
func (c Config) Providers(files *editor.Files) []editor.Provider {
	providers := []editor.Provider{c.provider(files, editor.Layers{c.main()})}
	add := func(profile string, layer editor.Field) {
		provider := c.provider(files, editor.Layers{c.main(), layer})
		if !reflect.DeepEqual(provider, providers[0]) {
			provider.Profile = profile
			providers = append(providers, provider)
		}
	}
	names, _ := fs.Glob(os.DirFS(c.Home), "*"+profileSuffix) // the pattern is sound
	for _, name := range names {
		add(strings.TrimSuffix(name, profileSuffix), editor.Field{File: filepath.Join(c.Home, name)})
	}
	// Older versions keep their profiles in the main file.
	for _, name := range (editor.Layers{c.main()}).Keys(files, "profiles") {
		add(name, c.main().To("profiles", name))
	}
	return providers
}

// provider keeps its id when it is connected, since Codex lists past conversations by that.
func (c Config) provider(files *editor.Files, layers editor.Layers) editor.Provider {
	id := cmp.Or(layers.Text(files, "model_provider"), "openai")
	setting := func(key string) string { return layers.Text(files, "model_providers", id, key) }
	provider := editor.Provider{
		Name: id, API: "responses", MakerHosts: makerHosts, Models: c.models(files, layers),
		Key: setting("experimental_bearer_token"), KeyEnv: setting("env_key"),
	}
	if setting("wire_api") == "chat" {
		provider.API = "openai"
	}
	path := []string{"model_providers", id, "base_url"}
	if id == "openai" {
		path = []string{"openai_base_url"}
	}
	field, address := layers.Find(files, path...)
	if provider.Address, provider.BaseURL = field, strings.TrimSpace(address.Str); address.Exists() {
		return provider
	}
	provider.Address = c.main().To(path...)
	if table, _ := layers.Find(files, "model_providers", id); id != "openai" && table.File == "" {
		provider.MakerHosts = nil
		provider.Obstacle = message.Errorf("codex_built_in", `Codex has it built in, at an address that cannot be changed; add it to "model_providers" under another name`)
	}
	return provider
}

// models lists those of the user's catalog, and the chosen one. Codex sends images
// to any model but one that a catalog declares text-only.
func (c Config) models(files *editor.Files, layers editor.Layers) []editor.Model {
	var models []editor.Model
	if path := layers.Text(files, "model_catalog_json"); path != "" {
		catalog := editor.Field{File: c.resolve(path), Path: []string{"models"}}
		for _, entry := range files.Get(catalog).Array() {
			model, inputs := editor.Model{ID: entry.Get("slug").Str}, entry.Get("input_modalities")
			model.Sees = slices.Contains(editor.Strings(inputs), "image")
			if inputs.Exists() && !model.Sees {
				model.Declaration = &editor.Setting{Field: catalog.To("slug="+model.ID, "input_modalities"), Value: append(editor.Strings(inputs), "image")}
			}
			models = append(models, model)
		}
	}
	chosen := layers.Text(files, "model")
	if chosen != "" && !slices.ContainsFunc(models, func(model editor.Model) bool { return model.ID == chosen }) {
		models = append(models, editor.Model{ID: chosen})
	}
	return models
}

// resolve reads a path in a settings file as Codex does.
func (c Config) resolve(path string) string {
	if below, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok {
		return editor.Folder("", below)
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(c.Home, path)
}

// Tool implements editor.Config.
func (c Config) Tool(files *editor.Files, command editor.Command) editor.Tool {
	servers := c.main().To("mcp_servers")
	inherited := slices.Concat(command.Inherit, editor.Strings(files.Get(servers.To("vision", "env_vars"))))
	slices.Sort(inherited)
	return editor.Tool{Servers: servers, Entry: map[string]any{
		"command": command.Program, "args": command.Args, "env": command.Env, "enabled": true,
		// Codex gives an MCP server only the variables that are named here.
		"env_vars": slices.Compact(inherited),
		// Without this, Codex sends its first request before the server is up.
		"required": true,
	}}
}
