package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dsh-vision/dsh-vision/internal/app"
	"github.com/dsh-vision/dsh-vision/internal/document"
	"github.com/dsh-vision/dsh-vision/internal/picture"
	"github.com/dsh-vision/dsh-vision/ocr"
	"github.com/dsh-vision/dsh-vision/ocr/rapidocr"
	"github.com/dsh-vision/dsh-vision/settings"
)

func ocrCommand() *cobra.Command {
	var install bool
	command := &cobra.Command{
		Use:   "ocr FILE...",
		Short: "Print the text of images, read on this machine",
		Long: `Print the text of images, read on this machine. "-" is standard input.

Files are read side by side and printed in order, with a blank line between them.
A file that cannot be read is reported, and the others are still printed.`,
		Args: func(cmd *cobra.Command, paths []string) error {
			if install {
				return nil
			}
			return cobra.MinimumNArgs(1)(cmd, paths)
		},
		RunE: func(cmd *cobra.Command, paths []string) error {
			sources, err := sourcesOf(cmd)
			if err != nil {
				return err
			}
			if install {
				folder := settings.RapidOCRDir(sources.Home)
				if err := (rapidocr.Engine{Folder: folder}).Install(cmd.Context(), cmd.ErrOrStderr()); err != nil {
					return err
				}
				cmd.PrintErrf("RapidOCR is installed in %s. To remove it, delete that folder.\n", folder)
			}
			return readFiles(cmd, sources, paths)
		},
	}
	command.Flags().BoolVar(&install, "install-rapidocr", false, "install RapidOCR from PyPI, which reads photos and Chinese better; needs Python and 450 MB")
	return command
}

func readFiles(cmd *cobra.Command, sources settings.Sources, paths []string) error {
	s, err := loadSettings(cmd)
	if err != nil {
		return err
	}
	reader, err := app.NewOCR(s, sources)
	if err != nil {
		return err
	}
	defer reader.Close()
	return printTexts(cmd, paths, func(ctx context.Context, path string) (ocr.Result, error) {
		data, err := readInput(cmd, path, s.Limits.File)
		if err != nil {
			return ocr.Result{}, err
		}
		result, err := readImageText(ctx, reader, s, data)
		if err != nil {
			return result, fmt.Errorf("%s: %w", path, err)
		}
		return result, nil
	})
}

func readImageText(ctx context.Context, reader *ocr.Reader, s *settings.Settings, data []byte) (ocr.Result, error) {
	if document.IsPDF(data) || document.IsOffice(data) {
		return ocr.Result{}, errors.New("this is a document, not an image; read it with: dsh-vision analyze --describer ocr")
	}
	if _, err := picture.Inspect(data, app.PictureLimits(s)); err != nil {
		return ocr.Result{}, err
	}
	return reader.Examine(ctx, data)
}

// printTexts reads a few files ahead of the one that it prints.
func printTexts(cmd *cobra.Command, paths []string, read func(ctx context.Context, path string) (ocr.Result, error)) error {
	type result struct {
		ocr.Result
		err error
	}
	ctx, ahead := cmd.Context(), runtime.GOMAXPROCS(0)
	results := make([]chan result, len(paths))
	begin := func(i int) {
		results[i] = make(chan result, 1)
		go func() {
			found, err := read(ctx, paths[i])
			results[i] <- result{found, err}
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
		case r.Text == "":
			cmd.PrintErrln(strings.TrimSuffix(path+" holds no text. "+r.Remark, ". "))
		default:
			if _, err := fmt.Fprintln(cmd.OutOrStdout(), separator+r.Text); err != nil {
				return err
			}
			separator = "\n"
			if r.Remark != "" {
				cmd.PrintErrf("%s: %s\n", path, r.Remark)
			}
		}
	}
	return errors.Join(failures...)
}
