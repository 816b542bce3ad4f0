package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/dsh-vision/dsh-vision/internal/app"
	"github.com/dsh-vision/dsh-vision/internal/document"
	"github.com/dsh-vision/dsh-vision/internal/picture"
	"github.com/dsh-vision/dsh-vision/ocr"
	"github.com/dsh-vision/dsh-vision/settings"
)

func ocrCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "ocr FILE...",
		Short: "Print the text of images, read on this machine",
		Long: `Print the text of images, read on this machine. "-" is standard input.

Files are read side by side and printed in order, with a blank line between them.
A file that cannot be read is reported, and the others are still printed.`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			s, err := loadSettings(cmd)
			if err != nil {
				return err
			}
			reader, err := app.NewOCR(s)
			if err != nil {
				return err
			}
			return printTexts(cmd, paths, func(ctx context.Context, path string) (string, error) {
				data, err := readInput(cmd, path, s.Limits.File)
				if err != nil {
					return "", err
				}
				text, err := readImageText(ctx, reader, s, data)
				if err != nil {
					return "", fmt.Errorf("%s: %w", path, err)
				}
				return text, nil
			})
		},
	}
}

func readImageText(ctx context.Context, reader *ocr.Reader, s *settings.Settings, data []byte) (string, error) {
	if document.IsPDF(data) || document.IsOffice(data) {
		return "", errors.New("this is a document, not an image; read it with: dsh-vision analyze --describer ocr")
	}
	if _, err := picture.Inspect(data, app.PictureLimits(s)); err != nil {
		return "", err
	}
	return reader.Read(ctx, data)
}

// printTexts reads a few files ahead of the one that it prints.
func printTexts(cmd *cobra.Command, paths []string, read func(ctx context.Context, path string) (string, error)) error {
	type result struct {
		text string
		err  error
	}
	ctx, ahead := cmd.Context(), runtime.GOMAXPROCS(0)
	results := make([]chan result, len(paths))
	begin := func(i int) {
		results[i] = make(chan result, 1)
		go func() {
			text, err := read(ctx, paths[i])
			results[i] <- result{text, err}
		}()
	}
	var failures []error
	separator, begun := "", 0
	for i, path := range paths {
		for ; begun < min(i+ahead+1, len(paths)); begun++ {
			begin(begun)
		}
		switch r := <-results[i]; {
		case ctx.Err() != nil:
			return ctx.Err()
		case r.err != nil:
			failures = append(failures, r.err)
		case r.text == "":
			cmd.PrintErrf("%s holds no text\n", path)
		default:
			if _, err := fmt.Fprintln(cmd.OutOrStdout(), separator+r.text); err != nil {
				return err
			}
			separator = "\n"
		}
	}
	return errors.Join(failures...)
}
