// Package describe turns images into text. One engine serves the proxy, the
// commands, the tool and the console. miss.go has the path of a new image.
package describe

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/budget"
	"github.com/dsh-vision/dsh-vision/internal/document"
	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/internal/picture"
	"github.com/dsh-vision/dsh-vision/ocr"
)

// OCR reads the text of an image.
type OCR interface {
	// Name identifies the engine in the cache.
	Name() string
	// InUse names the program that reads, which may change.
	InUse(ctx context.Context) string
	// Check returns why no image can be read, or nil.
	Check(ctx context.Context) error
	// Read returns "" for an image without text.
	Read(ctx context.Context, image []byte) (string, error)
	Lines(ctx context.Context, image []byte) ([]ocr.Line, error)
}

// Config is what the settings decide.
type Config struct {
	Chain     *chain.Chain
	OCR       OCR
	Originals *Originals
	Crops     Crops

	Language string
	Depth    Depth
	// Differences has a screen that is much like an earlier one read only where it differs.
	Differences bool
	// Hint, if any, goes into each new frame to say how to look again.
	Hint string

	Limits    picture.Limits
	Documents document.Options
	// FileMemory bounds the files that jobs hold, and PageMemory the rendered pages of documents.
	FileMemory, PageMemory int64
}

// Engine describes images. It outlives a change of settings.
type Engine struct {
	cache    *cache.Cache
	onServed func([]Outcome)
	log      *slog.Logger
	jobs     *table
	// A document holds its file while its pages wait for room, so they cannot share a budget.
	files, pages budget.Budget
	// reading shares the work of Lines.
	reading singleflight.Group
}

// New returns an engine, which needs Configure before any other call.
// onServed is told of the images of each request, newest first.
func New(c *cache.Cache, onServed func([]Outcome), log *slog.Logger) *Engine {
	return &Engine{cache: c, onServed: onServed, log: log, jobs: newTable(log)}
}

// Configure puts settings in force, and cancels the work that they forbid.
// Whoever was waiting for that work starts again under the new settings.
func (e *Engine) Configure(config Config) {
	e.files.Resize(config.FileMemory)
	e.pages.Resize(config.PageMemory)
	e.jobs.configure(&config)
}

// Close cancels every job, and waits until they have given up their claims.
func (e *Engine) Close() {
	e.jobs.close()
}

// Caller is who wants images described.
type Caller struct {
	chain.Caller
	// Describer names the only one to ask. Empty: as the mode says.
	Describer string
	// Allowance limits the caller's new images. Nil: no limit.
	Allowance *rate.Limiter
	// Deadline is when the caller stops waiting; the work goes on. Zero: never.
	Deadline time.Time
}

var (
	// ErrTooManyImages means that the caller's allowance of new images is spent.
	ErrTooManyImages = errors.New("this access token has reached its limit of new images a minute; send again shortly")
	// ErrStopping means that the engine is closing.
	ErrStopping = context.Canceled
	// ErrStillWorking means that the deadline passed before the describer was done.
	ErrStillWorking = message.Errorf("still_working", "the images are still being described; send the message again")
	// ErrDocument means that a Question was asked of a whole document.
	ErrDocument = message.Errorf("compare_document", "only images can be compared; analyze the document's pages first, and compare their ids")

	errNewSettings = errors.New("the settings have changed")
)

// IsUnanswered reports whether err means only that no model gave a text.
func IsUnanswered(err error) bool {
	return errors.As(err, new(*chain.Failure)) || errors.Is(err, chain.ErrNoModel)
}

func isUnreadable(err error) bool {
	return errors.As(err, new(*picture.UnreadableError))
}

// Outcome is the text for one image.
type Outcome struct {
	// Text is as stored. For a note it has only ID, Body and Summary.
	cache.Text
	// Cached is true if nothing had to be waited for.
	Cached bool
	// Err is why the text is a note, or OCR that stands in for a model.
	Err error
}

// IsNote reports whether the image has no text of its own.
func (o Outcome) IsNote() bool {
	return o.Kind == "" || o.Kind == cache.Refusal
}

// Session is one caller's use of the engine, under one set of settings.
type Session struct {
	*Config
	Plan chain.Plan

	engine *Engine
	caller *Caller // one for each request
	view   cache.View
	// documents holds the id of the document whose pages the session reads, if any.
	documents []string
	// background is true if nobody waits for that document.
	background bool
	rank       int // of the page
}

// With calls use with a session, and again with a new one if new settings cancel its work.
func (e *Engine) With(view cache.View, caller Caller, use func(*Session) error) error {
	for {
		config := e.jobs.config.Load()
		plan, err := config.Chain.PlanWith(caller.Caller, caller.Describer)
		if err == nil {
			err = use(&Session{Config: config, Plan: plan, engine: e, caller: &caller, view: view})
		}
		if !errors.Is(err, errNewSettings) {
			return err
		}
	}
}

// AwaitOllama waits until it is known whether there is a local Ollama, if one may be used.
func (e *Engine) AwaitOllama(ctx context.Context) {
	e.jobs.config.Load().Chain.AwaitOllama(ctx)
}

// View returns the cache as it stands. Work that starts from it stores nothing of an image that is forgotten later.
func (e *Engine) View(ctx context.Context) cache.View {
	return e.cache.View(ctx)
}

// DescribeAgain replaces the description of an image, or of a document and its
// pages. If a new one cannot be made as well as before, the old one stays.
func (e *Engine) DescribeAgain(ctx context.Context, id string) (outcome Outcome, err error) {
	err = e.With(e.View(ctx), Caller{}, func(s *Session) error {
		image, err := s.Originals.Find(ctx, "", id)
		if err != nil {
			return err
		}
		s.Plan.Forced = true
		outcome, err = s.Get(ctx, Task{Image: image, Redo: Replace})
		return err
	})
	return outcome, err
}
