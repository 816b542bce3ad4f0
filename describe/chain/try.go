package chain

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/dsh-vision/dsh-vision/describe/backend"
)

const retryPause = 500 * time.Millisecond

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

// Call is one finished request to a model.
type Call struct {
	Describer string
	Took      time.Duration
	Reply     backend.Reply
	Failure   *Failure
}

// Try gives each of the plan's models its turn until ask succeeds. An error that
// is not a *Failure ends it, since another model would not help. Otherwise the
// error joins each model's *Failure, or is ErrNoModel.
func (p Plan) Try(ctx context.Context, attempt *Attempt, ask func(*Model) error) error {
	var failures []error
	for d := range p.inOrder(ctx) {
		model := p.model(d, attempt)
		if failure := model.skipped(); failure != nil {
			failures = append(failures, failure)
			continue
		}
		err := ask(model)
		if failure := model.failure.Load(); failure != nil {
			attempt.Failures[d.identity()], attempt.Called = failure, true
		}
		if !errors.As(err, new(*Failure)) {
			return err
		}
		failures = append(failures, err)
	}
	return cmp.Or(errors.Join(failures...), ErrNoModel)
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

// Model is a describer whose turn it is. It is safe for concurrent use.
type Model struct {
	Describer
	plan       Plan
	breaker    *breaker
	background bool
	earlier    *Failure                // on this image
	failure    atomic.Pointer[Failure] // in this turn
}

func (p Plan) model(d Describer, attempt *Attempt) *Model {
	identity := d.identity()
	return &Model{
		Describer: d, plan: p, background: attempt.Background, earlier: attempt.Failures[identity],
		breaker: getOrAdd(p.chain.breakers, p.caller.Owner+" "+identity, &breaker{}),
	}
}

// skipped returns the failure that makes a call pointless, or nil.
func (m *Model) skipped() *Failure {
	switch {
	case m.Unusable != nil || m.plan.Specified || m.plan.Forced:
		return m.Unusable
	case m.earlier != nil && m.earlier.Kind == backend.Rejected:
		return m.earlier
	}
	return m.breaker.open(m.background)
}

// Ask makes a call when a slot is free. It fails with a *Failure, or with the
// cause of the context's end.
func (m *Model) Ask(ctx context.Context, request backend.Request) (backend.Reply, error) {
	return m.ask(ctx, request, true)
}

// AskOptional is Ask for a call that the image can do without. Its failure does
// not count against the describer.
func (m *Model) AskOptional(ctx context.Context, request backend.Request) (backend.Reply, error) {
	return m.ask(ctx, request, false)
}

func (m *Model) ask(ctx context.Context, request backend.Request, counts bool) (backend.Reply, error) {
	slots := getOrAdd(m.plan.chain.slots, m.Source(), semaphore.NewWeighted(int64(m.concurrency())))
	if slots.Acquire(ctx, 1) != nil {
		return backend.Reply{}, context.Cause(ctx)
	}
	defer slots.Release(1)
	// The breaker may have opened while this call stood in line.
	if failure := m.skipped(); failure != nil {
		return backend.Reply{}, failure
	}

	started := time.Now()
	reply, failure := m.callWithRetry(ctx, request)
	switch {
	case failure == nil:
		m.breaker.succeeded()
		return reply, nil
	case ctx.Err() != nil:
		return reply, context.Cause(ctx)
	case counts:
		if m.plan.Specified && m.breaker.blamesImage(m.earlier, failure) {
			failure.Kind = backend.Rejected // or it would fail every turn of its conversation
		}
		ofAnotherTile := m.failure.Swap(failure)
		m.breaker.failed(failure, started, m.earlier != nil || ofAnotherTile != nil)
	}
	return reply, failure
}

func (m *Model) callWithRetry(ctx context.Context, request backend.Request) (backend.Reply, *Failure) {
	started := time.Now()
	ctx, cancel := context.WithTimeout(ctx, m.timeout())
	defer cancel()

	reply, failure := m.call(ctx, request)
	if failure == nil || failure.Kind != backend.Busy || m.plan.Specified {
		return reply, failure
	}
	// A retry fits if half of the time will be left for it.
	pause := cmp.Or(failure.retryAfter, retryPause)
	if time.Since(started)+pause > m.timeout()/2 {
		return reply, failure
	}
	select {
	case <-time.After(pause):
		return m.call(ctx, request)
	case <-ctx.Done():
		return reply, failure
	}
}

func (m *Model) call(ctx context.Context, request backend.Request) (reply backend.Reply, failure *Failure) {
	options := m.plan.chain.options
	if options.BeforeCall != nil {
		options.BeforeCall()
	}
	started := time.Now()
	service, err := m.backend()
	err = cmp.Or(ctx.Err(), err)
	if err == nil {
		reply, err = service.Ask(ctx, request)
	}
	switch {
	case err == nil:
	case errors.Is(ctx.Err(), context.Canceled):
		return reply, m.failureOf(err) // not the describer's doing, so not reported
	case ctx.Err() != nil:
		failure = m.timedOut()
	default:
		failure = m.failureOf(err)
	}
	if options.OnCall != nil {
		options.OnCall(Call{Describer: m.Name, Took: time.Since(started), Reply: reply, Failure: failure})
	}
	return reply, failure
}
