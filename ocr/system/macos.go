package system

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/dsh-vision/dsh-vision/ocr/worker"
)

//go:embed vision.js
var visionScript string

type macOS struct{}

// MacOS returns the Vision framework, reached through osascript.
func MacOS() *Engine { return &Engine{platform: macOS{}} }

func (macOS) Remedy([]string) string {
	return "update macOS, or run brew install tesseract tesseract-lang and set ocr.engine to tesseract"
}

func (m macOS) probe(ctx context.Context) (found installation, err error) {
	err = m.run(ctx, &found)
	return found, err
}

func (m macOS) recognise(ctx context.Context, png []byte, tags []string) (lines []piece, err error) {
	file, err := os.CreateTemp("", "dsh-vision-*.png")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(png)
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	err = m.run(ctx, &lines, append([]string{file.Name()}, tags...)...)
	for i, line := range lines {
		lines[i].Y = 1 - line.Y - line.H // Vision measures from the bottom
	}
	return lines, err
}

func (macOS) run(ctx context.Context, reply any, args ...string) error {
	output, err := worker.Run(ctx, worker.Job{
		Program: "osascript",
		Args:    append([]string{"-l", "JavaScript", "-"}, args...),
		Input:   strings.NewReader(visionScript),
	})
	if worker.IsMissing(err) {
		return errors.New("the macos OCR engine needs macOS 10.15 or later, with osascript on PATH; elsewhere set ocr.engine to auto")
	}
	if err != nil {
		return err
	}
	// Vision's own warnings can come first, on standard output.
	text := strings.TrimSpace(string(output))
	if err := json.Unmarshal([]byte(text[strings.LastIndexByte(text, '\n')+1:]), reply); err != nil {
		return fmt.Errorf("reading osascript's reply: %w", err)
	}
	return nil
}
