package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dsh-vision/dsh-vision/internal/agents"
	"github.com/dsh-vision/dsh-vision/internal/console"
	"github.com/dsh-vision/dsh-vision/internal/daemon"
	"github.com/dsh-vision/dsh-vision/internal/doctor"
	"github.com/dsh-vision/dsh-vision/internal/setup"
	"github.com/dsh-vision/dsh-vision/settings"
)

func statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Say whether the server runs, which agents are connected, and where images go",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return status(cmd) },
	}
}

func status(cmd *cobra.Command) error {
	sources, err := sourcesOf(cmd)
	if err != nil {
		return err
	}
	server, badSettings := daemonOf(sources)
	if server.Listen == "" { // a server outlives a bad edit, and a container's health check must still find it
		server.Listen = likelyListen(sources, "")
	}
	row := func(label, format string, args ...any) {
		fmt.Fprintf(cmd.OutOrStdout(), "%-13s%s\n", label, fmt.Sprintf(format, args...))
	}
	health, err := server.Find(cmd.Context())
	if err == nil {
		row("server", "running at %s, version %s, process %d, for %s",
			daemon.URL(server.Listen), health.Version, health.PID, time.Since(health.Started).Round(time.Second))
	}
	if err == nil && health.Version != server.Version {
		row("", `this is version %s; to use it, run "dsh-vision setup"`, server.Version)
	}
	if badSettings == nil {
		printAgents(cmd.Context(), sources, row)
	}
	if err == nil && health.Version == server.Version {
		printRoutes(cmd.Context(), server.Listen, row)
	}
	if server.LastListen() != "" {
		row("log", "%s", daemon.LogFile(server.Dir))
	}
	switch {
	case err == nil && badSettings != nil:
		row("note", "the server keeps its last good settings: %v", badSettings)
		return nil
	case errors.Is(err, daemon.ErrDown):
		state := "is not running"
		if server.Stopped() {
			state = "was stopped"
		}
		err = fmt.Errorf(`the server for %s %s; start your agent, or run "dsh-vision serve"`, server.Listen, state)
	}
	return cmp.Or(badSettings, err)
}

// printRoutes shows what the server says of each route.
func printRoutes(ctx context.Context, listen string, row func(label, format string, args ...any)) {
	outlooks, err := console.Routes(ctx, listen)
	if err != nil {
		row("images", "the server did not say where they go: %v", err)
	}
	label := "images"
	for _, line := range doctor.RouteLines(outlooks) {
		row(label, "%s", line)
		label = ""
	}
}

// printAgents has a row for each agent that is found or connected.
func printAgents(ctx context.Context, sources settings.Sources, row func(label, format string, args ...any)) {
	known := setup.Known(sources.Home)
	if len(known) == 0 {
		row("agents", `not connected; run "dsh-vision setup"`)
	}
	for _, agent := range known {
		label := agent.Title()
		for _, line := range agentStatus(ctx, sources, agent) {
			row(label, "%s", line)
			label = ""
		}
	}
}

// agentStatus calls a provider connected only if its requests reach a route, and
// names every other one that needs the proxy.
func agentStatus(ctx context.Context, sources settings.Sources, agent agents.Agent) []string {
	plan, err := agent.Connect(ctx, agents.Options{Sources: sources})
	if err != nil {
		return []string{err.Error()}
	}
	s, err := settings.Load(sources)
	if err != nil {
		return []string{err.Error()}
	}
	mend := fmt.Sprintf(`run "dsh-vision setup %s"`, agent.Name())
	var routes, lines []string
	for _, outcome := range plan.Providers {
		_, routeExists := s.Routes[outcome.Now.Route]
		switch now := outcome.Now; {
		case routeExists && len(now.Undeclared) > 0:
			lines = append(lines, fmt.Sprintf("%s still refuses images for %s; %s", outcome.Label(), agents.SomeOf(now.Undeclared), mend))
			fallthrough
		case routeExists:
			if !slices.Contains(routes, now.Route) {
				routes = append(routes, now.Route)
			}
		case outcome.Obstacle != nil:
			lines = append(lines, fmt.Sprintf("%s is not connected: %s", outcome.Label(), outcome.Obstacle))
		case now.Bypassed:
			lines = append(lines, fmt.Sprintf("%s bypasses the proxy and goes straight to %s; %s", outcome.Label(), outcome.Upstream, mend))
		case outcome.NoNeed != nil:
			lines = append(lines, fmt.Sprintf("%s is left alone: %s", outcome.Label(), outcome.NoNeed))
		default:
			lines = append(lines, fmt.Sprintf("%s is not connected; %s", outcome.Label(), mend))
		}
	}
	switch _, gone := os.Stat(agents.ProgramPath(sources.Home)); {
	case len(routes) > 0 && agent.Recorded() != nil && (!plan.StartsServer || gone != nil):
		return append([]string{fmt.Sprintf("points at %s, but no longer starts the server; %s", strings.Join(routes, ", "), mend)}, lines...)
	case len(routes) > 0:
		return append([]string{"connected through " + strings.Join(routes, ", ")}, lines...)
	case len(lines) == 0:
		return []string{"not connected; " + mend}
	}
	return lines
}
