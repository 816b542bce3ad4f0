package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dsh-vision/dsh-vision/settings"
)

func stopCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "stop",
		Short: "Stop the server until an agent next starts",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			sources, err := sourcesOf(cmd)
			if err != nil {
				return err
			}
			return stop(cmd, sources)
		},
	}
}

func stop(cmd *cobra.Command, sources settings.Sources) error {
	// A mistake in the settings must not keep the server from being stopped.
	server, err := daemonOf(sources)
	if server.Listen == "" {
		return fmt.Errorf("the settings do not say where the server is: %w", err)
	}
	ran, err := server.Stop(cmd.Context())
	switch {
	case err != nil:
		return err
	case ran:
		fmt.Fprintln(cmd.OutOrStdout(), "The server has stopped.")
	default:
		fmt.Fprintln(cmd.OutOrStdout(), "The server is not running.")
	}
	return nil
}
