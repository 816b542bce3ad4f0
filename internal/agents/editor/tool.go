package editor

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/internal/agents"
	"github.com/dsh-vision/dsh-vision/internal/agents/dsh"
	"github.com/dsh-vision/dsh-vision/internal/catalog"
	"github.com/dsh-vision/dsh-vision/settings"
)

// command does not count on the agent being started from a shell like this one.
func (c *connector) command(minimal bool, providers []Provider) Command {
	command := Command{
		Program: agents.ProgramPath(c.home),
		Args:    []string{"mcp", fmt.Sprintf("--tool=%t", !minimal)},
		Env:     map[string]any{"DSH_HOME": string(c.home)},
		Inherit: dsh.VariablesRead(c.home, c.current),
	}
	if c.sources.Config != "" {
		command.Args = append(command.Args, "--config", c.sources.Config)
	}
	if c.current.Origins["listen"].Layer == settings.FromVariable {
		command.Env["DSH_VISION_LISTEN"] = c.current.Listen
	}
	for _, preset := range catalog.Presets { // for a describer that is added later
		command.Inherit = append(command.Inherit, preset.APIKeyEnv)
	}
	for _, provider := range providers {
		command.Inherit = append(command.Inherit, provider.KeyEnv)
	}
	command.Inherit = slices.DeleteFunc(command.Inherit, func(name string) bool { return name == "" })
	return command
}

// connectTool reports whether the agent starts the server already. With add, it
// has the agent do so from now on.
func (c *connector) connectTool(command Command, add bool) (started bool) {
	tool := c.Tool(c.Files, command)
	servers := c.Get(tool.Servers).Map()
	for _, entry := range servers {
		started = started || startsServer(entry) && entry.Get("enabled").Raw != "false"
	}
	switch ours := c.record.Tool; {
	case !add:
	case ours != nil && startsServer(c.Get(ours.Field)):
		c.update(ours.Field, tool.Entry)
	case !started:
		name := "vision" // which makes the tool mcp__vision__see_image
		for servers[name].Exists() {
			name = "dsh-" + name
		}
		c.record.Tool = new(c.set(tool.Servers.To(name), tool.Entry))
	}
	return started
}

// update sets an entry's fields one by one, and so keeps any that the user has added.
func (c *connector) update(field Field, entry map[string]any) {
	for _, key := range slices.Sorted(maps.Keys(entry)) {
		if table, ok := entry[key].(map[string]any); ok && c.Get(field.To(key)).IsObject() {
			c.update(field.To(key), table)
		} else {
			c.set(field.To(key), entry[key])
		}
	}
}

// startsServer reports whether an MCP server's entry runs the product. Its command
// is a string, or a list that begins with one.
func startsServer(entry gjson.Result) bool {
	command := entry.Get("command").Array()
	return len(command) > 0 && agents.IsProgram(command[0].Str)
}
