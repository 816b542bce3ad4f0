package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/dsh-vision/dsh-vision/internal/analyze"
	"github.com/dsh-vision/dsh-vision/settings"
)

// standardInput names standard input where a file is expected.
const standardInput = "-"

func readInput(cmd *cobra.Command, path string, limit settings.Size) ([]byte, error) {
	source := cmd.InOrStdin()
	if path != standardInput {
		file, err := os.Open(analyze.OnDisk(analyze.PathIn(path)))
		if err != nil {
			return nil, err
		}
		defer file.Close()
		source = file
	}
	data, err := analyze.ReadInput(source, int64(limit))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}
