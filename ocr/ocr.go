// Package ocr reads the text in an image without a vision model.
package ocr

import (
	"cmp"
	"context"
	"image"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/dsh-vision/dsh-vision/ocr/layout"
	"github.com/dsh-vision/dsh-vision/ocr/rapidocr"
)

// Options chooses an engine and its languages.
type Options struct {
	// Engine is rapidocr, tesseract, gosseract, macos or windows. Empty or
	// "auto" takes RapidOCR where it is installed, and else the platform's own.
	Engine string
	// Languages go by Tesseract's names in every engine. Nil is English and
	// Simplified Chinese, and any other installed language whose script is seen.
	Languages []string
	// RapidOCR is the folder that it is installed in, if it is.
	RapidOCR string
}

// Reader reads images. It is safe for concurrent use.
type Reader struct {
	engine *engine
	rapid  rapidocr.Engine
	// preferred is RapidOCR, if the choice is automatic. It may be installed or removed at any time.
	preferred *engine
	// bypassed is true if it failed on the last image.
	bypassed atomic.Bool
}

// New returns a Reader. It starts no process, and fails only for an engine
// that is unknown or not built in.
func New(options Options) (_ *Reader, err error) {
	r, name := &Reader{rapid: rapidocr.Engine{Folder: options.RapidOCR}}, cmp.Or(options.Engine, "auto")
	if name == "auto" {
		name = native()
		r.preferred, _ = newEngine("rapidocr", options) // it is in every build
	}
	r.engine, err = newEngine(name, options)
	if err != nil {
		return nil, err
	}
	return r, nil
}

// Name returns the name of the chosen engine, or for "auto" the platform's own.
// Texts are stored under it, so it does not depend on what is installed.
func (r *Reader) Name() string { return r.engine.name }

// InUse returns the name of the engine that reads, as things stand.
func (r *Reader) InUse(ctx context.Context) string {
	if r.prefersRapid(ctx) && !r.bypassed.Load() {
		return r.preferred.name
	}
	return r.engine.name
}

// Check returns the error that any Read would give, or nil. Once it has passed, it starts no process.
func (r *Reader) Check(ctx context.Context) error {
	if r.prefersRapid(ctx) {
		return nil
	}
	_, err := r.engine.usable(ctx)
	return err
}

// Close ends RapidOCR's process now, and not when it has been idle or this one ends.
func (r *Reader) Close() { r.rapid.Close() }

// prefersRapid reports whether RapidOCR goes first: it is there, and has the languages.
func (r *Reader) prefersRapid(ctx context.Context) bool {
	if r.preferred == nil || !r.rapid.IsInstalled() {
		return false
	}
	_, err := r.preferred.usable(ctx)
	return err == nil
}

// Result is what an image was found to hold.
type Result struct {
	// Text has, in their places and in square brackets, the contents of QR
	// codes and a mark for text that could not be read.
	Text string
	// Remark is a sentence about the whole image, such as that it is blank, or empty.
	Remark string
}

// Examine reads an image file. A bad file gives a [*picture.UnreadableError].
func (r *Reader) Examine(ctx context.Context, file []byte) (Result, error) {
	found, err := r.read(ctx, file)
	return Result{layout.Text(found.spans), found.remark}, err
}

// Read is Examine with the remark after the text, in square brackets. It
// returns "" for a picture that shows no text.
func (r *Reader) Read(ctx context.Context, file []byte) (string, error) {
	result, err := r.Examine(ctx, file)
	if result.Remark == "" {
		return result.Text, err
	}
	return strings.TrimLeft(result.Text+"\n\n["+result.Remark+"]", "\n"), err
}

// Line is a stretch of text on one line. A wide gap or the edge of a pane ends it.
type Line struct {
	Text string
	// Box is around its ink, in the image's own pixels.
	Box image.Rectangle
}

// Lines is Read for a caller that needs to know where the text is. It gives
// only what is written in the image: no remark, mark or QR code.
func (r *Reader) Lines(ctx context.Context, file []byte) ([]Line, error) {
	found, err := r.read(ctx, file)
	var lines []Line
	for _, span := range found.spans {
		if span.Text != "" && (span.Kind == layout.Sure || span.Kind == layout.Doubtful) {
			lines = append(lines, Line{span.Text, span.Bounds})
		}
	}
	slices.SortStableFunc(lines, func(a, b Line) int { return cmp.Compare(a.Box.Min.Y, b.Box.Min.Y) })
	return lines, err
}

// Status describes an engine as it is installed.
type Status struct {
	Engine, Version string
	Languages       []string // those that are read
	Missing         []string // those wanted but not installed
	Remedy          string   // how to install them
	// Better is the command that installs RapidOCR, if that would then be used.
	Better string
	// Bypassed is why RapidOCR is not used, if it is installed but fails.
	Bypassed error
}

// Status reports on the engine that reads. Its error is the one that Read would
// give, and comes with as much of the Status as is known.
func (r *Reader) Status(ctx context.Context) (Status, error) {
	var bypassed error
	if r.prefersRapid(ctx) {
		status, err := r.preferred.status(ctx)
		if err == nil {
			return status, nil
		}
		bypassed = err
	}
	status, err := r.engine.status(ctx)
	status.Better, status.Bypassed = r.better(), bypassed
	return status, err
}

func (r *Reader) better() string {
	if r.preferred == nil || r.rapid.IsInstalled() || !rapidocr.Reads(r.preferred.wanted()...) {
		return ""
	}
	return rapidocr.InstallCommand
}
