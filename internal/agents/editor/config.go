// Package editor is an agents.Agent for any agent that keeps its settings in JSON
// or TOML. The agent's own package only says where things are in those files.
//
// Like DSH's, every run starts by undoing the last one in memory.
package editor

import (
	"os"
	"path/filepath"
)

// Config is where one installation of an agent keeps its files, and what they
// mean. It is saved as JSON in setup's record, so that the files are found again
// without the variables that named them.
type Config interface {
	// Name is both the agent's command and what "dsh-vision setup" calls it.
	Name() string
	Title() string
	Folder() string
	// Providers returns those that the agent is set to use.
	Providers(*Files) []Provider
	// Tool says how the agent is told to run a command as an MCP server.
	Tool(*Files, Command) Tool
}

// Provider is a service that the agent sends its requests to.
type Provider struct {
	Name, Profile string
	// Address is where its base URL is set, or would be.
	Address Field
	// BaseURL is the one in force, or "" for the agent's default.
	BaseURL string
	// Exported is the base URL that this shell has for it, in force or not.
	Exported string
	// MakerHosts serve the agent's maker's own models, as does its default address.
	MakerHosts []string
	// NoNeed and Obstacle are as in agents.Outcome.
	NoNeed, Obstacle error
	// Overrides is set for an address of the current project's, which outranks the user's.
	Overrides bool

	// API is the describer API that speaks its protocol, if there is one.
	API string
	// Key is its key, if that is in the agent's files. Otherwise KeyEnv may name its variable.
	Key, KeyEnv string
	Models      []Model
}

// Model is a model of a provider.
type Model struct {
	// ID is its name in a request.
	ID   string
	Sees bool
	// Declaration, if set, is what makes the agent send it images.
	Declaration *Setting
}

// Setting is a value for a field.
type Setting struct {
	Field
	Value any
}

// Command is what starts the tool, and with it the server.
type Command struct {
	Program string
	Args    []string
	// Env must be set for it.
	Env map[string]any
	// Inherit names what it needs of the agent's own environment.
	Inherit []string
}

// Tool is an entry for an agent's list of MCP servers.
type Tool struct {
	// Servers is the table of servers, by name.
	Servers Field
	Entry   map[string]any
}

// Folder returns the absolute path in a variable, or else a path below the user's home.
func Folder(variable string, inHome ...string) string {
	path := os.Getenv(variable)
	if path == "" {
		home, _ := os.UserHomeDir() // without one, no agent's files are found
		path = filepath.Join(home, filepath.Join(inHome...))
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}
