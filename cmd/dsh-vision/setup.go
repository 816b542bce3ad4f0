package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dsh-vision/dsh-vision/internal/agents"
	"github.com/dsh-vision/dsh-vision/internal/daemon"
	"github.com/dsh-vision/dsh-vision/internal/setup"
	"github.com/dsh-vision/dsh-vision/settings"
)

var errDeclined = errors.New(`nothing was changed; answer "y", or give --yes`)

// setupRun is one run of the command.
type setupRun struct {
	dryRun, yes, undo, minimal bool
	dshVersion                 string

	cmd     *cobra.Command
	sources settings.Sources
	in      *bufio.Reader
	out     io.Writer
}

func setupCommand() *cobra.Command {
	var run setupRun
	cmd := &cobra.Command{
		Use:   "setup [dsh | claude | codex | opencode]",
		Short: "Connect an agent to the proxy, or disconnect it",
		Long: `Point an agent's providers that have text-only models at the proxy, let those
models take images, and have the agent start the server. It shows the change and
asks first. Run it again after changing the agent's provider or models, and after
upgrading dsh-vision.

With no agent named, it connects DSH, or else offers each agent that it finds.`,
		ValidArgs: []string{"dsh", "claude", "codex", "opencode"},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			run.cmd, run.in, run.out = cmd, bufio.NewReader(cmd.InOrStdin()), cmd.OutOrStdout()
			if run.sources, err = sourcesOf(cmd); err != nil {
				return err
			}
			return run.forEach(run.choose(args))
		},
	}
	cmd.Flags().BoolVar(&run.dryRun, "dry-run", false, "show the change and write nothing")
	cmd.Flags().BoolVarP(&run.yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&run.undo, "undo", false, "take out what setup put in; after the last agent, stop the server")
	cmd.Flags().BoolVar(&run.minimal, "minimal", false, "show the model no tool; it looks again through the shell")
	cmd.Flags().StringVar(&run.dshVersion, "dsh-version", "", "DSH's `VERSION`, if it cannot be asked")
	cmd.MarkFlagsMutuallyExclusive("undo", "minimal")
	return cmd
}

// choose returns the agent that is named, or else DSH, or else all that are found.
func (r *setupRun) choose(args []string) []agents.Agent {
	found := setup.Agents(r.sources.Home, r.dshVersion)
	if len(args) > 0 {
		return slices.DeleteFunc(found, func(agent agents.Agent) bool { return agent.Name() != args[0] })
	}
	if r.undo {
		found = setup.Connected(r.sources.Home)
	}
	found = slices.DeleteFunc(found, func(agent agents.Agent) bool { return !agent.Present() })
	if len(found) > 0 && found[0].Name() == "dsh" {
		return found[:1]
	}
	return found
}

// forEach goes on after an agent that fails, or that the user declines.
func (r *setupRun) forEach(chosen []agents.Agent) error {
	switch {
	case len(chosen) == 0 && r.undo:
		fmt.Fprintf(r.out, "Nothing to undo: there is no record of setup in %s.\n", r.sources.Home)
		return nil
	case len(chosen) == 0:
		return errors.New(`no agent was found; start yours once, or name it, as in "dsh-vision setup claude"; for DSH, give --dsh-version`)
	}
	step := r.connect
	if r.undo {
		step = r.disconnect
	}
	var failures []error
	declined := 0
	for i, agent := range chosen {
		if i > 0 {
			fmt.Fprintln(r.out)
		}
		if err := step(agent); errors.Is(err, errDeclined) {
			declined++
		} else {
			failures = append(failures, err)
		}
	}
	if declined == len(chosen) {
		return errDeclined
	}
	return errors.Join(failures...)
}

func (r *setupRun) connect(agent agents.Agent) error {
	ctx := r.cmd.Context()
	program, err := os.Executable()
	if err != nil {
		return err
	}
	server, err := daemonOf(r.sources)
	if err != nil {
		return err
	}
	// The agent would send its keys to whatever has the address.
	_, down := server.Find(ctx)
	if down != nil && !errors.Is(down, daemon.ErrDown) {
		return down
	}
	makePlan := func() (*setup.Plan, error) {
		return setup.Connect(ctx, agent, setup.Options{Sources: r.sources, Executable: program, Minimal: r.minimal, ServerIsUp: down == nil})
	}
	plan, err := makePlan()
	if err != nil {
		return err
	}

	printProviders(r.out, agent, plan.Plan)
	if applied, err := r.review(plan, makePlan); err != nil || !applied {
		return err
	}
	if plan.InstallsProgram() {
		server.Command[0] = agents.ProgramPath(r.sources.Home)
		if upgraded, err := server.Upgrade(ctx); err != nil {
			return fmt.Errorf("the program is installed, but the running server was not replaced: %w", err)
		} else if upgraded {
			fmt.Fprintln(r.out, "\nThe old server finishes its replies, and this version takes over.")
		}
	}
	return r.conclude(agent, plan.Plan)
}

func (r *setupRun) disconnect(agent agents.Agent) error {
	makePlan := func() (*setup.Plan, error) { return setup.Disconnect(r.sources.Home, agent) }
	plan, err := makePlan()
	if err != nil {
		return err
	}
	if plan == nil {
		fmt.Fprintf(r.out, "Nothing to undo: there is no record of setup for %s in %s.\n", agent.Title(), agent.Folder())
		printStillConnected(r.out, r.sources)
		return nil
	}
	fmt.Fprintf(r.out, "%s in %s\n", agent.Title(), agent.Folder())
	if applied, err := r.review(plan, makePlan); err != nil || !applied {
		return err
	}
	fmt.Fprintf(r.out, "\n%s is disconnected.", agent.Title())
	if agent.Name() != "dsh" { // which reads its files again by itself
		fmt.Fprint(r.out, " Restart it if it is open.")
	}
	fmt.Fprintln(r.out)
	if len(setup.Connected(r.sources.Home)) > 0 {
		printStillConnected(r.out, r.sources)
	} else if err := stop(r.cmd, r.sources); err != nil {
		r.cmd.PrintErrln("No server was stopped:", err)
	}
	return nil
}

// review shows a plan, and applies it if the flags or the user say so.
func (r *setupRun) review(plan *setup.Plan, makePlan func() (*setup.Plan, error)) (applied bool, err error) {
	diff := plan.Diff()
	if diff == "" {
		fmt.Fprintln(r.out, "\nNothing needs to change.")
	} else {
		fmt.Fprint(r.out, "\n", diff)
	}
	for _, warning := range plan.Warnings {
		fmt.Fprintln(r.out, "\n"+warning)
	}
	if r.dryRun {
		return false, nil
	}
	if !r.yes && diff != "" {
		if !r.confirm("Make these changes?") {
			return false, errDeclined
		}
		// An open Claude Code rewrites its file every few seconds, for reasons of its own.
		if fresh, err := makePlan(); err == nil && fresh != nil && fresh.Diff() == diff {
			plan = fresh
		}
	}
	return true, plan.Apply(r.cmd.Context())
}

func (r *setupRun) confirm(question string) bool {
	ctx := r.cmd.Context()
	if ctx.Err() != nil {
		return false
	}
	r.cmd.PrintErrf("\n%s [y/N] ", question)
	answers := make(chan string, 1)
	go func() { // so that Ctrl-C need not wait for a line
		line, _ := r.in.ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		return false
	}
}
