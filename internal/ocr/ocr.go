// Package ocr reads the text in an image without a vision model.
package ocr

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"os"
	"os/exec"
	"strings"

	"github.com/dsh-vision/dsh-vision/internal/picture"
)

// Options chooses an engine and its languages.
type Options struct {
	Engine    string
	Languages []string
}

// Status describes an engine as it is installed.
type Status struct {
	Engine, Version    string
	Languages, Missing []string
	Remedy             string
}

// Reader reads images with one engine.
type Reader struct{ options Options }

// New returns a Reader. It starts no process.
func New(options Options) (*Reader, error) {
	if e := options.Engine; e != "" && e != "auto" && e != "tesseract" {
		return nil, fmt.Errorf("unknown OCR engine %q", e)
	}
	return &Reader{options}, nil
}

// Name returns the engine's name.
func (r *Reader) Name() string { return "tesseract" }

// Read returns the text in an image file.
func (r *Reader) Read(ctx context.Context, file []byte) (text string, err error) {
	err = picture.Decode(ctx, file, func(img *image.RGBA) error {
		cmd := exec.CommandContext(ctx, "tesseract", "stdin", "stdout")
		cmd.Env = append(os.Environ(), "OMP_THREAD_LIMIT=1")
		cmd.Stdin = bytes.NewReader(picture.EncodePNG(img))
		out, err := cmd.Output()
		text = strings.TrimSpace(string(out))
		return err
	})
	return text, err
}

// Status reports what is installed.
func (r *Reader) Status(ctx context.Context) (Status, error) {
	out, err := exec.CommandContext(ctx, "tesseract", "--version").Output()
	version, _, _ := strings.Cut(string(out), "\n")
	return Status{Engine: r.Name(), Version: version}, err
}
