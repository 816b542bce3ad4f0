// Package claude knows Claude Code's files.
package claude

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dsh-vision/dsh-vision/internal/agents/editor"
	"github.com/dsh-vision/dsh-vision/internal/message"
)

const addressVariable = "ANTHROPIC_BASE_URL"

var (
	// In the order in which a gateway is likeliest to read them.
	keyVariables   = []string{"ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"}
	modelVariables = []string{"ANTHROPIC_MODEL", "ANTHROPIC_DEFAULT_OPUS_MODEL", "ANTHROPIC_DEFAULT_SONNET_MODEL", "ANTHROPIC_DEFAULT_HAIKU_MODEL"}
	// Each of these has Claude Code reach Claude at a cloud, whatever the base URL.
	cloudVariables = []string{"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY", "CLAUDE_CODE_USE_MANTLE"}
)

// Config is where Claude Code keeps its files.
type Config struct {
	// Settings is the user's settings.json, and State is .claude.json, which has the MCP servers.
	Settings string `json:"settings"`
	State    string `json:"state"`
}

// Locate finds the files as Claude Code does.
func Locate() Config {
	return Config{
		Settings: filepath.Join(editor.Folder("CLAUDE_CONFIG_DIR", ".claude"), "settings.json"),
		State:    filepath.Join(editor.Folder("CLAUDE_CONFIG_DIR"), ".claude.json"),
	}
}

// Name implements editor.Config.
func (Config) Name() string { return "claude" }

// Title implements editor.Config.
func (Config) Title() string { return "Claude Code" }

// Folder implements editor.Config.
func (c Config) Folder() string { return filepath.Dir(c.Settings) }

// Providers implements editor.Config. Claude Code has one, set by variables, and
// those under "env" in its files outrank the shell's.
func (c Config) Providers(files *editor.Files) []editor.Provider {
	for _, path := range []string{c.Settings, c.State} {
		files.RequireStandard(path, "it has a comment or a trailing comma, for which Claude Code ignores the whole file")
	}
	user := editor.Layers{{File: c.State}, {File: c.Settings}}
	variable := func(name string) string { return cmp.Or(user.Text(files, "env", name), files.Getenv(name)) }
	provider := editor.Provider{
		Name: addressVariable, API: "anthropic", MakerHosts: []string{"api.anthropic.com"},
		Address: editor.Field{File: c.Settings, Path: []string{"env", addressVariable}},
		BaseURL: variable(addressVariable), Exported: files.Getenv(addressVariable),
	}
	if i := slices.IndexFunc(keyVariables, func(name string) bool { return variable(name) != "" }); i >= 0 {
		provider.KeyEnv, provider.Key = keyVariables[i], user.Text(files, "env", keyVariables[i])
	}
	for _, name := range modelVariables {
		// Claude Code takes a suffix such as [1m] off before it sends the name.
		id, _, _ := strings.Cut(variable(name), "[")
		if model := (editor.Model{ID: id}); id != "" && !slices.Contains(provider.Models, model) {
			provider.Models = append(provider.Models, model)
		}
	}
	if slices.ContainsFunc(cloudVariables, func(name string) bool { return isOn(variable(name)) }) {
		provider.NoNeed = message.Errorf("makers_models_at_cloud", "it uses its maker's own models, which see, at a cloud")
	}
	return append([]editor.Provider{provider}, c.ofProject(files, provider)...)
}

// ofProject returns the provider that the current project sets for itself, if any.
func (c Config) ofProject(files *editor.Files, user editor.Provider) []editor.Provider {
	project := files.InProject(".claude/settings.json", ".claude/settings.local.json")
	field, address := project.Find(files, "env", addressVariable)
	if address.Str == "" || field.File == c.Settings {
		return nil
	}
	return []editor.Provider{{Name: user.Name, Profile: "this project", Address: field, BaseURL: address.Str, MakerHosts: user.MakerHosts, Overrides: true}}
}

func isOn(value string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(value))
}

// Tool implements editor.Config.
func (c Config) Tool(_ *editor.Files, command editor.Command) editor.Tool {
	return editor.Tool{
		Servers: editor.Field{File: c.State, Path: []string{"mcpServers"}},
		Entry: map[string]any{
			"type": "stdio", "command": command.Program, "args": command.Args, "env": command.Env,
			// Without this, Claude Code may send its first request before the server is up, and hides the tool.
			"alwaysLoad": true,
		},
	}
}
