package chain

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/internal/catalog"
	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/internal/picture"
)

const (
	retryPause = 500 * time.Millisecond
	// maxResends bounds the calls that one request spends on learning a describer's limits.
	maxResends = 8
)

// Call is one finished request to a model.
type Call struct {
	Describer string
	Took      time.Duration
	Reply     backend.Reply
	Failure   *Failure

	started time.Time // zero: no call was made
}

// Model is a describer whose turn it is. It is safe for concurrent use.
type Model struct {
	Describer
	plan    Plan
	breaker *breaker
	limits  *limits
	record  *record

	background bool
	earlier    *Failure                    // on this image
	failure    atomic.Pointer[Failure]     // in this turn
	refit      atomic.Pointer[picture.Fit] // for another try in this turn
}

func (p Plan) model(d Describer, attempt *Attempt) *Model {
	identity := d.identity()
	m := &Model{
		Describer: d, plan: p, background: attempt.Background, earlier: attempt.Failures[identity],
		breaker: getOrAdd(p.chain.breakers, p.caller.Owner+" "+identity, func() *breaker { return &breaker{} }),
		limits:  getOrAdd(p.chain.limits, identity, func() *limits { return newLimits(d.concurrency()) }),
		record:  getOrAdd(p.chain.records, identity, func() *record { return &record{testing: semaphore.NewWeighted(1)} }),
	}
	_, m.Fit = m.limits.known(d.Fit)
	return m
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

// Ask returns a reply that is fit to be stored. If it is in doubt, the describer
// is sent a test image with testPrompt, which must ask for the same form. Ask
// fails with a *Failure, or with the cause of the context's end.
func (m *Model) Ask(ctx context.Context, request backend.Request, testPrompt string) (backend.Reply, error) {
	began := time.Now()
	call, slot := m.send(ctx, request)
	defer slot.release()
	text, failure := call.Reply.Text, call.Failure
	switch {
	case failure != nil && failure.doubtful:
		slot.release() // the test needs one
		failure = m.judge(ctx, "", failure, began, testPrompt)
	case failure != nil:
	case Echoes(text, testPrompt):
		failure = m.failureOf(&backend.Error{Kind: backend.Empty, Message: message.New("prompt_repeated", "the model only repeated its prompt")})
		failure.Remedy = message.New("choose_larger_model", "Choose a larger model")
	case !WellFormed(text):
		slot.release()
		failure = m.judge(ctx, text, nil, began, testPrompt)
	}
	call.Failure = failure
	return m.settle(ctx, request, call)
}

// AskForFigures is Ask for a reply that has no headings, and that a program reads.
// One that read refuses is no mark against the describer, which may describe well.
func (m *Model) AskForFigures(ctx context.Context, request backend.Request, read func(reply string) bool) (backend.Reply, error) {
	request.Figures = true
	call, slot := m.send(ctx, request)
	defer slot.release()
	if call.Failure == nil && !read(call.Reply.Text) {
		call.Failure = m.failureOf(backend.NoFigures(call.Reply.Text))
		call.Failure.Remedy = message.New("choose_pointing_model", "Name the thing by its text, or choose a describer that can point")
		m.report(call)
		return backend.Reply{}, call.Failure
	}
	return m.settle(ctx, request, call)
}

// settle learns from a call that has been judged. The call's slot must be held
// until then, so that the next in line finds the breaker as this one leaves it.
func (m *Model) settle(ctx context.Context, request backend.Request, call Call) (backend.Reply, error) {
	failure := call.Failure
	if failure != nil && ctx.Err() != nil {
		return backend.Reply{}, context.Cause(ctx)
	}
	m.report(call)

	switch {
	case failure == nil:
		m.breaker.succeeded()
		m.breaker.results.add(Result{Took: call.Took})
		return call.Reply, nil
	case call.started.IsZero():
		return backend.Reply{}, failure
	}
	if fit := smaller(m.Fit, failure.limit, request.Images); fit != nil {
		m.refit.Store(fit)
		return backend.Reply{}, failure
	}
	if m.plan.Specified && m.breaker.blamesImage(m.earlier, failure) {
		failure.Kind = backend.Rejected // or it would fail every turn of its conversation
	}
	m.breaker.results.add(Result{Took: call.Took, Failure: failure})
	ofAnotherTile := m.failure.Swap(failure)
	m.breaker.failed(failure, call.started, m.earlier != nil || ofAnotherTile != nil)
	return backend.Reply{}, failure
}

// AskOptional makes a call that the image can do without. Its reply is not judged,
// and its failure does not count against the describer.
func (m *Model) AskOptional(ctx context.Context, request backend.Request) (backend.Reply, error) {
	call, slot := m.send(ctx, request)
	slot.release()
	switch {
	case call.Failure == nil:
		m.report(call)
		m.breaker.succeeded()
		return call.Reply, nil
	case ctx.Err() != nil:
		return backend.Reply{}, context.Cause(ctx)
	}
	m.report(call)
	return backend.Reply{}, call.Failure
}

// TakesMoreTokens reports whether a request for more tokens than these would get them.
func (m *Model) TakesMoreTokens(than int) bool {
	learnt, _ := m.limits.known(m.Fit)
	most := cmp.Or(learnt.MaxTokens, catalog.MaxTokens(m.Config.Model), backend.DeepTokens)
	return m.Config.MaxTokens == 0 && most > max(than, learnt.MinTokens)
}

// send makes a call when a slot is free, and again for as long as a failure
// shows how to stay within a limit. It reports every call but the last, whose
// slot the caller must release.
func (m *Model) send(ctx context.Context, request backend.Request) (Call, *slot) {
	known, _ := m.limits.known(m.Fit)
	request.Learnt = known
	mayRetry := !m.plan.Specified
	var spent time.Duration // by a call that is retried, and the pause after it
	for resends := 0; ; resends++ {
		slot, err := m.limits.acquire(ctx)
		if err != nil {
			return Call{Failure: m.failureOf(err)}, slot
		}
		// The breaker may have opened while this call stood in line.
		if failure := m.skipped(); failure != nil {
			slot.end(Call{}, m.timeout())
			return Call{Failure: failure}, slot
		}
		call := m.call(ctx, request, m.timeout()-spent)
		failure := call.Failure
		crowded := slot.end(call, m.timeout())
		if failure == nil && request.Learnt != known {
			m.limits.keepLearnt(request.Learnt)
		}
		if failure == nil || resends == maxResends || ctx.Err() != nil {
			return call, slot
		}

		pause := failure.retryAfter
		switch {
		case failure.lesson != nil:
			request.Learnt = *failure.lesson
		case crowded && pause <= m.timeout()/2:
		// A retry fits if half of the time will be left for it.
		case failure.Kind == backend.Busy && mayRetry && call.Took+cmp.Or(pause, retryPause) <= m.timeout()/2:
			pause, mayRetry = cmp.Or(pause, retryPause), false
			spent = call.Took + pause
		default:
			return call, slot
		}
		slot.release()
		m.report(call)
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}

func (m *Model) call(ctx context.Context, request backend.Request, timeout time.Duration) Call {
	if before := m.plan.chain.options.BeforeCall; before != nil {
		before()
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	call := Call{Describer: m.Name, started: time.Now()}
	service, err := m.backend()
	err = cmp.Or(ctx.Err(), err)
	if err == nil {
		call.Reply, err = service.Ask(ctx, request)
	}
	call.Took = time.Since(call.started)
	switch {
	case err == nil:
	case errors.Is(ctx.Err(), context.Canceled): // not the describer's doing
		return Call{Failure: m.failureOf(err)}
	case ctx.Err() != nil:
		call.Failure = m.timedOut()
	default:
		call.Failure = m.failureOf(err)
	}
	return call
}

// report tells the observer of a call, if one was made.
func (m *Model) report(call Call) {
	if observe := m.plan.chain.options.OnCall; observe != nil && !call.started.IsZero() {
		observe(call)
	}
}
