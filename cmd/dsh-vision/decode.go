package main

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/dsh-vision/dsh-vision/internal/picture/codec"
	"github.com/dsh-vision/dsh-vision/settings"
)

const decodeName = "decode-picture"

func decodeCommand() *cobra.Command {
	return &cobra.Command{
		Use:    decodeName,
		Hidden: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			sources, err := sourcesOf(cmd)
			if err != nil {
				return err
			}
			return codec.Serve(cmd.Context(), filepath.Join(settings.StateDir(sources.Home), "picture-decoders"), args)
		},
	}
}
