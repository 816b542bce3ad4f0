package main

import (
	"github.com/spf13/cobra"

	"github.com/dsh-vision/dsh-vision/internal/document"
)

// compileCommand is run by the server, for its first PDF.
func compileCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "compile-pdf-engine",
		Hidden: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return document.Compile(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}
