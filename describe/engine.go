// Package describe turns images into text. One engine serves the proxy, the
// commands, the tool and the console.
package describe

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"golang.org/x/time/rate"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/document"
	"github.com/dsh-vision/dsh-vision/internal/picture"
)

// OCR reads the text of an image.
type OCR interface {
	// Name identifies the engine in the cache.
	Name() string
	// Read returns "" for an image without text.
	Read(ctx context.Context, image []byte) (string, error)
}

// Options is what an Engine works with.
type Options struct {
	Cache     *cache.Cache
	Chain     *chain.Chain
	OCR       OCR
	Originals *Originals
	Journal   *Journal
	Log       *slog.Logger

	Language string
	Depth    Depth
	// Hint, if any, goes into each new frame to say how to look again.
	Hint string

	Limits    picture.Limits
	Documents document.Options
	// MaxLoad bounds the bytes that one request loads. File ids can name far more than a body holds.
	MaxLoad int64
}

// Engine describes images under one set of settings.
type Engine struct {
	Options
	setbacks setbacks
	tiles    paidTiles
}

// New returns an engine.
func New(options Options) *Engine {
	return &Engine{Options: options}
}

// Caller is who wants images described.
type Caller struct {
	chain.Caller
	// Allowance limits the caller's new images. Nil: no limit.
	Allowance *rate.Limiter
	// Deadline is when Describe stops waiting. The work goes on after it.
	Deadline time.Time
}

var (
	// ErrTooManyImages means that the caller's allowance of new images is spent.
	ErrTooManyImages = errors.New("this access token has reached its limit of new images a minute; send again shortly")
	// ErrStopping means that the process is closing its cache, which cancels every call.
	ErrStopping = context.Canceled
	// ErrStillWorking means that the deadline passed before the describer was done.
	ErrStillWorking = errors.New("the images are still being described; send the message again")
)

// Outcome is the text for one image.
type Outcome struct {
	// Text is as stored. For a note it has only ID, Body and Summary.
	cache.Text
	// Cached is true if nothing had to be waited for.
	Cached bool
	// Trouble is why the text is a note, or OCR that stands in for a model.
	Trouble error
}

// IsNote reports whether the image has no text of its own.
func (o Outcome) IsNote() bool {
	return o.Kind == "" || o.Kind == cache.Refusal
}

func noteFor(image Image, reason string, trouble error) Outcome {
	return Outcome{Text: cache.Text{ID: image.ID(), Body: Note(image.ID(), reason), Summary: "(could not be read)"}, Trouble: trouble}
}

// work is an engine at the service of one caller.
type work struct {
	*Engine
	caller Caller
	plan   chain.Plan
	// progress, if set, is told of each finished page of a document.
	progress func(done, total int)
	// patient makes it wait for the caller's allowance, for the pages of a document.
	patient bool
	// afresh has a document's pages described again, though they have a model's text.
	afresh bool
}

func (e *Engine) workFor(caller Caller, describer string) (work, error) {
	plan, err := e.Chain.Plan(caller.Caller, describer)
	return work{Engine: e, caller: caller, plan: plan}, err
}

// admit spends one new image of the caller's allowance.
func (w work) admit(ctx context.Context) error {
	switch {
	case w.caller.Allowance == nil:
		return nil
	case w.patient:
		return w.caller.Allowance.Wait(ctx)
	case !w.caller.Allowance.Allow():
		return ErrTooManyImages
	}
	return nil
}

func (w work) ocrSource() string {
	return "ocr " + w.OCR.Name()
}

// mayUse reports whether a stored text is from a describer of the plan.
func (w work) mayUse(text cache.Text) bool {
	return w.plan.Includes(text.Source) || w.plan.OCR && text.Source == w.ocrSource()
}

// served returns the rule for which of an image's texts the proxy serves. In
// auto mode it is the oldest by any model, so that it never depends on who is
// healthy now; failing that, the oldest by OCR.
func (w work) served(image Image) func([]cache.Text) (cache.Text, bool) {
	if w.plan.Specified {
		return oldest(image, "", w.mayUse, cache.ByModel, cache.ByOCR, cache.Refusal)
	}
	return oldest(image, "", anyText, cache.ByModel, cache.ByOCR)
}

func anyText(cache.Text) bool { return true }

// oldest returns a rule that picks the oldest fitting text of the first kind that has one.
func oldest(image Image, topic string, fits func(cache.Text) bool, kinds ...cache.Kind) func([]cache.Text) (cache.Text, bool) {
	return func(texts []cache.Text) (cache.Text, bool) {
		for _, kind := range kinds {
			for _, text := range texts {
				if text.Kind == kind && text.Topic == topic && text.Digest == image.Digest && fits(text) {
					return text, true
				}
			}
		}
		return cache.Text{}, false
	}
}
