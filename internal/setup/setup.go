// Package setup connects any agent to the proxy and disconnects it again: it adds
// the program to an agent's plan, and applies that.
package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/dsh-vision/dsh-vision/internal/agents"
	"github.com/dsh-vision/dsh-vision/internal/agents/claude"
	"github.com/dsh-vision/dsh-vision/internal/agents/codex"
	"github.com/dsh-vision/dsh-vision/internal/agents/dsh"
	"github.com/dsh-vision/dsh-vision/internal/agents/editor"
	"github.com/dsh-vision/dsh-vision/internal/agents/opencode"
	"github.com/dsh-vision/dsh-vision/settings"
	dshfiles "github.com/dsh-vision/dsh-vision/settings/dsh"
)

// Agents returns every kind of agent, DSH first, where this shell would find it.
// dshVersion may be empty.
func Agents(home dshfiles.Home, dshVersion string) []agents.Agent {
	return []agents.Agent{
		dsh.Agent{Home: home, Version: dshVersion},
		editor.InShell(home, claude.Locate()), editor.InShell(home, codex.Locate()), editor.InShell(home, opencode.Locate()),
	}
}

// Others returns the agents besides DSH that setup has connected, wherever their files are.
func Others(home dshfiles.Home) []*editor.Agent {
	return slices.Concat(editor.Connected[claude.Config](home), editor.Connected[codex.Config](home), editor.Connected[opencode.Config](home))
}

// Uses lists the routes of the agents that Others returns.
func Uses(home dshfiles.Home) []editor.Use {
	var uses []editor.Use
	for _, agent := range Others(home) {
		uses = append(uses, agent.Uses()...)
	}
	return uses
}

// Connected returns every agent that setup has connected.
func Connected(home dshfiles.Home) []agents.Agent {
	var connected []agents.Agent
	if agent := (dsh.Agent{Home: home}); agent.Recorded() != nil {
		connected = append(connected, agent)
	}
	for _, agent := range Others(home) {
		connected = append(connected, agent)
	}
	return connected
}

// Known returns the agents that this shell finds, and then any other that is connected.
func Known(home dshfiles.Home) []agents.Agent {
	known := slices.DeleteFunc(Agents(home, ""), func(agent agents.Agent) bool { return !agent.Present() })
	for _, agent := range Connected(home) {
		if !slices.ContainsFunc(known, sameAs(agent)) {
			known = append(known, agent)
		}
	}
	return known
}

func sameAs(agent agents.Agent) func(agents.Agent) bool {
	return func(other agents.Agent) bool { return other.Name() == agent.Name() && other.Folder() == agent.Folder() }
}

// Options says how to connect an agent.
type Options struct {
	// Sources finds the product's settings. Its Config, if set, must be absolute.
	Sources settings.Sources
	// Executable is the program that agents are to get a copy of.
	Executable string
	// Minimal keeps the tool out of the agent's conversations.
	Minimal bool
	// ServerIsUp is as in agents.Options.
	ServerIsUp bool
}

// Plan is an agent's plan, with any change to the installed program.
type Plan struct {
	*agents.Plan
	home    dshfiles.Home
	program programChange
}

// Connect plans to connect an agent. The plan is empty if it is connected
// already, or if it has no need of the proxy.
func Connect(ctx context.Context, agent agents.Agent, options Options) (*Plan, error) {
	home := options.Sources.Home
	path := agents.ProgramPath(home)
	_, missing := os.Stat(path)
	owned := missing != nil || slices.ContainsFunc(Connected(home), func(a agents.Agent) bool { return a.Recorded().OwnsProgram })
	planned, err := agent.Connect(ctx, agents.Options{
		Sources: options.Sources, ServerIsUp: options.ServerIsUp, Recorded: agents.Recorded{Minimal: options.Minimal, OwnsProgram: owned},
	})
	if err != nil {
		return nil, err
	}
	plan := &Plan{Plan: planned, home: home}
	if needed := len(plan.Edits) > 0 || agent.Recorded() != nil; needed && owned && !isCopy(path, options.Executable) {
		plan.program = programChange{path, options.Executable}
	}
	return plan, nil
}

// Disconnect plans to take out what setup put in. The plan is nil if setup has
// not connected the agent.
func Disconnect(home dshfiles.Home, agent agents.Agent) (*Plan, error) {
	planned, err := agent.Disconnect()
	if planned == nil {
		return nil, err
	}
	plan := &Plan{Plan: planned, home: home}
	plan.Warnings = append(plan.Warnings, fmt.Sprintf("After this, a conversation of %s's that holds images may be refused on a text-only model. "+
		"To go on with one, run /compact in it first, or switch it to a model that sees.", agent.Title()))
	if others := slices.DeleteFunc(Connected(home), sameAs(agent)); len(others) == 0 && agent.Recorded().OwnsProgram {
		plan.program = programChange{path: agents.ProgramPath(home)}
	}
	return plan, nil
}

// Follow moves the addresses that setup wrote to a new listener, so that a change
// of "listen" does not leave an agent calling a dead port.
func Follow(ctx context.Context, sources settings.Sources, listen string) error {
	var failures []error
	for _, agent := range Connected(sources.Home) {
		plan, err := agent.Follow(sources, listen)
		if plan != nil {
			err = (&Plan{Plan: plan, home: sources.Home}).Apply(ctx)
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

// Diff shows the changes. It is empty if the user's files and the program are as
// planned already; Apply may still have a record to bring up to date.
func (p *Plan) Diff() string { return p.Plan.Diff() + p.program.String() }

// InstallsProgram reports whether the plan puts a new copy of the program in place.
func (p *Plan) InstallsProgram() bool { return p.program.source != "" }
