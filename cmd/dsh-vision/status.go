package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dsh-vision/dsh-vision/internal/daemon"
	"github.com/dsh-vision/dsh-vision/internal/setup"
)

func statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Say whether the server is running and DSH is connected",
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
		fmt.Fprintf(cmd.OutOrStdout(), "%-8s%s\n", label, fmt.Sprintf(format, args...))
	}
	health, err := server.Find(cmd.Context())
	if err == nil {
		row("server", "running at %s, version %s, process %d, for %s",
			daemon.URL(server.Listen), health.Version, health.PID, time.Since(health.Started).Round(time.Second))
	}
	if err == nil && health.Version != server.Version {
		row("", `this is version %s; to use it, run "dsh-vision stop" and start DSH again`, server.Version)
	}
	switch connection, err := setup.Connected(sources.Home, server.Listen); {
	case err != nil:
		row("DSH", "%v", err)
	case len(connection.Routes) == 0:
		row("DSH", `not connected; run "dsh-vision setup"`)
	default:
		row("DSH", "connected through %s", strings.Join(connection.Routes, ", "))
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
		err = fmt.Errorf(`the server for %s %s; start DSH, or run "dsh-vision serve"`, server.Listen, state)
	}
	return cmp.Or(badSettings, err)
}
