package chain

import (
	"cmp"
	"context"
	"errors"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/dsh-vision/dsh-vision/describe/backend"
)

const retryPause = 500 * time.Millisecond

// Job is one thing to find out, which may take several calls to one model.
type Job struct {
	// Subject identifies the image and question, to remember who failed on it.
	Subject string
	// Background is true when nobody waits for the result.
	Background bool
}

// Try gives each of the plan's models its turn until attempt succeeds. An error
// that is not a *Failure ends it, since another model would not help. Otherwise
// the error joins each model's *Failure, or is ErrNoModel.
func (p Plan) Try(ctx context.Context, job Job, attempt func(*Model) error) error {
	var failures []error
	try := func(models []Describer) (done bool, err error) {
		for _, d := range models {
			model := &Model{Describer: d, plan: p, job: job, health: p.chain.healthOf(p.owner, d)}
			if objection := model.objection(); objection != nil {
				err = objection
			} else {
				err = attempt(model)
			}
			if !errors.As(err, new(*Failure)) {
				return true, err
			}
			failures = append(failures, err)
		}
		return false, nil
	}
	if done, err := try(p.models); done {
		return err
	}
	if done, err := try(p.Models(ctx)[len(p.models):]); done {
		return err
	}
	return cmp.Or(errors.Join(failures...), ErrNoModel)
}

// Model is a describer whose turn it is.
type Model struct {
	Describer
	plan   Plan
	job    Job
	health *health
}

func (m *Model) objection() *Failure {
	if m.Unusable != nil || m.plan.Specified || m.plan.insistent {
		return m.Unusable
	}
	return m.health.objection(m.job, m.plan.chain.options.Now())
}

// Ask makes a call when a slot is free. It fails with a *Failure, or with the
// context's error.
func (m *Model) Ask(ctx context.Context, request backend.Request) (backend.Reply, error) {
	return m.ask(ctx, request, true)
}

// AskOptional is Ask for a call that the job can do without. Its failure does
// not count against the describer.
func (m *Model) AskOptional(ctx context.Context, request backend.Request) (backend.Reply, error) {
	return m.ask(ctx, request, false)
}

func (m *Model) ask(ctx context.Context, request backend.Request, counts bool) (backend.Reply, error) {
	for _, slots := range []*semaphore.Weighted{m.health.queue, m.plan.chain.slotsOf(m.Describer)} {
		if err := slots.Acquire(ctx, 1); err != nil {
			return backend.Reply{}, err
		}
		defer slots.Release(1)
	}
	// The breaker may have opened while this call stood in line.
	if objection := m.objection(); objection != nil {
		return backend.Reply{}, objection
	}

	now := m.plan.chain.options.Now
	started := now()
	reply, failure := m.callWithinBudget(ctx, request)
	switch {
	case failure == nil:
		m.health.succeeded()
		return reply, nil
	case ctx.Err() != nil:
		return reply, ctx.Err()
	case counts:
		if m.plan.Specified && m.health.blamesImage(m.job.Subject, failure) {
			failure.Kind = backend.Rejected // or it would fail every turn of its conversation
		}
		m.health.failed(m.job.Subject, failure, started, now())
	}
	return reply, failure
}

func (m *Model) callWithinBudget(ctx context.Context, request backend.Request) (backend.Reply, *Failure) {
	budget, cancel := context.WithTimeout(ctx, m.timeout())
	defer cancel()
	deadline, _ := budget.Deadline()

	reply, failure := m.call(budget, request)
	if failure == nil || failure.Kind != backend.Busy || m.plan.Specified {
		return reply, failure
	}
	// A retry fits if half of the budget will be left for it.
	pause := cmp.Or(failure.retryAfter, retryPause)
	if time.Until(deadline)-pause < m.timeout()/2 {
		return reply, failure
	}
	select {
	case <-time.After(pause):
		return m.call(budget, request)
	case <-budget.Done():
		return reply, failure
	}
}

func (m *Model) call(ctx context.Context, request backend.Request) (reply backend.Reply, failure *Failure) {
	started := time.Now()
	service, err := m.backend()
	if err == nil {
		reply, err = service.Ask(ctx, request)
	}
	switch {
	case err == nil:
	case errors.Is(ctx.Err(), context.Canceled):
		return reply, m.failure(err) // not the describer's doing, so not reported
	case ctx.Err() != nil:
		failure = m.timedOut()
	default:
		failure = m.failure(err)
	}
	if report := m.plan.chain.options.OnCall; report != nil {
		report(Call{Describer: m.Name, Took: time.Since(started), Reply: reply, Failure: failure})
	}
	return reply, failure
}

// Test makes one call to a describer, whatever the mode and its breaker say. A
// success closes the breaker.
func (c *Chain) Test(ctx context.Context, d Describer, request backend.Request) (reply backend.Reply, err error) {
	plan := Plan{chain: c, Specified: true, models: []Describer{d}}
	err = plan.Try(ctx, Job{}, func(m *Model) (err error) {
		reply, err = m.AskOptional(ctx, request)
		return err
	})
	return reply, err
}
