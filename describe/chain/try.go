package chain

import (
	"cmp"
	"context"
	"errors"
	"iter"
)

// Failures is how each describer last failed on one image.
type Failures map[string]*Failure

// Attempt is one pass over a plan's models, for one image.
type Attempt struct {
	// Background is true when there is something to serve meanwhile.
	Background bool
	// Failures is from earlier attempts. Try adds to it.
	Failures Failures
	// Called is set once a model has been called and has failed.
	Called bool
}

// Try gives each of the plan's models its turn until ask succeeds. An error that
// is not a *Failure ends it, since another model would not help. Otherwise the
// error joins each model's *Failure, or is ErrNoModel.
func (p Plan) Try(ctx context.Context, attempt *Attempt, ask func(*Model) error) error {
	p.remember()
	var failures []error
	for d := range p.inOrder(ctx) {
		err := p.turn(d, attempt, ask)
		if !errors.As(err, new(*Failure)) {
			return err
		}
		failures = append(failures, err)
	}
	return cmp.Or(errors.Join(failures...), p.NoModel())
}

// turn asks one describer, and again with smaller copies for as long as it finds the images too large.
func (p Plan) turn(d Describer, attempt *Attempt, ask func(*Model) error) error {
	model := p.model(d, attempt)
	if failure := model.skipped(); failure != nil {
		return failure
	}
	err := ask(model)
	for errors.As(err, new(*Failure)) && model.refit.Load() != nil {
		model.Fit = *model.refit.Swap(nil)
		err = ask(model)
		if err == nil {
			model.limits.keepFit(model.Fit)
		}
	}
	if failure := model.failure.Load(); failure != nil {
		attempt.Failures[d.identity()], attempt.Called = failure, true
	}
	return err
}

// inOrder is Models, but waits for Ollama only when its turn has come.
func (p Plan) inOrder(ctx context.Context) iter.Seq[Describer] {
	return func(yield func(Describer) bool) {
		for _, d := range p.models {
			if !yield(d) {
				return
			}
		}
		for _, d := range p.Models(ctx)[len(p.models):] {
			if !yield(d) {
				return
			}
		}
	}
}
