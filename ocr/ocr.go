// Package ocr reads the text in an image without a vision model.
package ocr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/dsh-vision/dsh-vision/ocr/layout"
	"github.com/dsh-vision/dsh-vision/ocr/system"
	"github.com/dsh-vision/dsh-vision/ocr/tesseract"
)

// Options chooses an engine and its languages.
type Options struct {
	// Engine is tesseract, gosseract, macos or windows. Empty or "auto" takes
	// the platform's own.
	Engine string
	// Languages go by Tesseract's names in every engine. Nil is English and
	// Simplified Chinese, where they are installed.
	Languages []string
}

var defaultLanguages = []string{"eng", "chi_sim"}

type engine interface {
	Version(ctx context.Context) (string, error)
	// Languages returns those installed, by Tesseract's names.
	Languages(ctx context.Context) ([]string, error)
	// Remedy says how to install languages.
	Remedy(missing []string) string
	Read(ctx context.Context, file []byte, languages []string) ([]layout.Span, error)
}

// Reader reads images with one engine. It is safe for concurrent use.
type Reader struct {
	name   string
	engine engine
	wanted []string
	// found is set once every language is found, so that one installed later
	// is used without a restart.
	found atomic.Bool
}

// New returns a Reader. It starts no process, and fails only for an engine
// that is unknown or not built in.
func New(options Options) (*Reader, error) {
	r := &Reader{name: cmp.Or(options.Engine, "auto")}
	for _, name := range options.Languages {
		r.wanted = append(r.wanted, strings.FieldsFunc(name, func(c rune) bool { return c == '+' })...) // as Tesseract's -l takes them
	}
	if r.name == "auto" {
		r.name = native()
	}
	switch r.name {
	case "tesseract":
		r.engine = tesseract.Engine{Backend: tesseract.Command{}}
	case "gosseract":
		if tesseract.Library() == nil {
			return nil, errors.New("this build has no gosseract OCR engine; use the tesseract engine, or build with -tags gosseract")
		}
		r.engine = tesseract.Engine{Backend: tesseract.Library()}
	case "macos":
		r.engine = system.MacOS()
	case "windows":
		r.engine = system.Windows()
	default:
		return nil, fmt.Errorf("unknown OCR engine %q; use auto, tesseract, gosseract, macos or windows", r.name)
	}
	return r, nil
}

func native() string {
	switch {
	case runtime.GOOS == "darwin":
		return "macos"
	case runtime.GOOS == "windows" || system.InWSL():
		return "windows"
	case tesseract.Library() != nil:
		return "gosseract"
	}
	return "tesseract"
}

// Name returns the engine's name, which is never "auto".
func (r *Reader) Name() string { return r.name }

// Line is a stretch of text on one line. A wide gap or the edge of a pane ends it.
type Line struct {
	Text string
	// Box is around its ink, in the image's own pixels.
	Box image.Rectangle
}

// Read returns the text in an image file, which is empty if it shows none. A
// bad file gives a [*picture.UnreadableError].
func (r *Reader) Read(ctx context.Context, file []byte) (string, error) {
	spans, err := r.spans(ctx, file)
	return layout.Text(spans), err
}

// Lines is Read for a caller that needs to know where the text is.
func (r *Reader) Lines(ctx context.Context, file []byte) ([]Line, error) {
	spans, err := r.spans(ctx, file)
	var lines []Line
	for _, span := range spans {
		if span.Text != "" {
			lines = append(lines, Line{span.Text, span.Bounds})
		}
	}
	return lines, err
}

func (r *Reader) spans(ctx context.Context, file []byte) ([]layout.Span, error) {
	languages := r.languages()
	if !r.found.Load() {
		status, err := r.checkLanguages(ctx)
		if err != nil {
			return nil, err
		}
		languages = status.Languages
	}
	return r.engine.Read(ctx, file, languages)
}

// Status describes an engine as it is installed.
type Status struct {
	Engine, Version string
	Languages       []string // those that are read
	Missing         []string // those wanted but not installed
	Remedy          string   // how to install them
}

// Status reports on the engine. Its error is the one that Read would give, and
// comes with as much of the Status as is known.
func (r *Reader) Status(ctx context.Context) (Status, error) {
	version, err := r.engine.Version(ctx)
	if err != nil {
		return Status{Engine: r.name}, err
	}
	status, err := r.checkLanguages(ctx)
	status.Engine, status.Version = r.name, version
	return status, err
}

func (r *Reader) languages() []string {
	if len(r.wanted) == 0 {
		return defaultLanguages
	}
	return r.wanted
}

func (r *Reader) checkLanguages(ctx context.Context) (status Status, err error) {
	installed, err := r.engine.Languages(ctx)
	if err != nil {
		return status, err
	}
	for _, name := range r.languages() {
		if slices.Contains(installed, name) {
			status.Languages = append(status.Languages, name)
		} else {
			status.Missing = append(status.Missing, name)
		}
	}
	r.found.Store(status.Missing == nil)
	if status.Missing == nil {
		return status, nil
	}
	status.Remedy = r.engine.Remedy(status.Missing)
	if len(r.wanted) > 0 || status.Languages == nil {
		err = fmt.Errorf("the %s OCR engine lacks the language %s; to add it: %s", r.name, strings.Join(status.Missing, ", "), status.Remedy)
	}
	return status, err
}
