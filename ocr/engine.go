package ocr

import (
	"context"
	"errors"
	"fmt"
	"image"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/ocr/layout"
	"github.com/dsh-vision/dsh-vision/ocr/rapidocr"
	"github.com/dsh-vision/dsh-vision/ocr/system"
	"github.com/dsh-vision/dsh-vision/ocr/tesseract"
)

// defaultLanguages are read where the user names none.
var defaultLanguages = []string{"eng", "chi_sim"}

type backend interface {
	Version(ctx context.Context) (string, error)
	// Languages returns those installed, by Tesseract's names.
	Languages(ctx context.Context) ([]string, error)
	// Remedy says how to install languages.
	Remedy(missing []string) string
	Read(ctx context.Context, img *image.RGBA, languages []string) ([]layout.Span, error)
}

// An engine is a backend with the languages that it is to read.
type engine struct {
	backend
	name  string
	named []string // by the user
	// found is set once every language is found, so that one installed later
	// is used without a restart.
	found atomic.Bool
}

func newEngine(name string, options Options) (*engine, error) {
	e := &engine{name: name}
	for _, name := range options.Languages {
		e.named = append(e.named, strings.FieldsFunc(name, func(c rune) bool { return c == '+' })...) // as Tesseract's -l takes them
	}
	switch name {
	case "rapidocr":
		e.backend = rapidocr.Engine{Folder: options.RapidOCR}
	case "tesseract":
		e.backend = tesseract.Engine{Backend: tesseract.Command{}}
	case "gosseract":
		if tesseract.Library() == nil {
			return nil, errors.New("this build has no gosseract OCR engine; use the tesseract engine, or build with -tags gosseract")
		}
		e.backend = tesseract.Engine{Backend: tesseract.Library()}
	case "macos":
		e.backend = system.MacOS()
	case "windows":
		e.backend = system.Windows()
	default:
		return nil, fmt.Errorf("unknown OCR engine %q; use auto, rapidocr, tesseract, gosseract, macos or windows", name)
	}
	return e, nil
}

// native returns the name of the platform's own engine.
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

func (e *engine) wanted() []string {
	if len(e.named) == 0 {
		return defaultLanguages
	}
	return e.named
}

// usable returns the wanted languages that are installed.
func (e *engine) usable(ctx context.Context) ([]string, error) {
	if e.found.Load() {
		return e.wanted(), nil
	}
	status, err := e.checkLanguages(ctx)
	return status.Languages, err
}

func (e *engine) status(ctx context.Context) (Status, error) {
	version, err := e.Version(ctx)
	if err != nil {
		return Status{Engine: e.name}, err
	}
	status, err := e.checkLanguages(ctx)
	status.Engine, status.Version = e.name, version
	return status, err
}

func (e *engine) checkLanguages(ctx context.Context) (status Status, err error) {
	installed, err := e.Languages(ctx)
	if err != nil {
		return status, err
	}
	for _, name := range e.wanted() {
		if slices.Contains(installed, name) {
			status.Languages = append(status.Languages, name)
		} else {
			status.Missing = append(status.Missing, name)
		}
	}
	e.found.Store(status.Missing == nil)
	if status.Missing == nil {
		return status, nil
	}
	status.Remedy = e.Remedy(status.Missing)
	if len(e.named) > 0 || status.Languages == nil {
		err = message.Errorf("ocr_language_missing", "the %s OCR engine lacks the language %s; to add it: %s", e.name, strings.Join(status.Missing, ", "), status.Remedy)
	}
	return status, err
}
