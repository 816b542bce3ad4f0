package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dsh-vision/dsh-vision/internal/app"
	"github.com/dsh-vision/dsh-vision/internal/picture"
)

func ocrCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "ocr FILE...",
		Short: "Print the text of images, read on this machine",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			s, err := loadSettings(cmd)
			if err != nil {
				return err
			}
			reader, err := app.NewOCR(s)
			if err != nil {
				return err
			}
			for _, path := range paths {
				data, err := readInput(cmd, path, s.Limits.File)
				if err != nil {
					return err
				}
				if _, err := picture.Inspect(data, app.PictureLimits(s)); err != nil {
					return fmt.Errorf("%s: %w", path, err)
				}
				text, err := reader.Read(cmd.Context(), data)
				if err != nil {
					return fmt.Errorf("%s: %w", path, err)
				}
				if text == "" {
					cmd.PrintErrf("%s holds no text\n", path)
					continue
				}
				fmt.Fprintln(cmd.OutOrStdout(), text)
			}
			return nil
		},
	}
}
