package describe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe/chain"
)

// maxEnded bounds the jobs that are remembered after their end. Those under way are bounded by the memory that they hold.
const maxEnded = 10_000

type state int

const (
	none      state = iota // there is no such job
	queued                 // behind others of its plan
	running                // holding the claim, or waiting for it
	waiting                // to be tried again; a stand-in or a note is served meanwhile
	done                   // it has the best text that its plan can give
	failed                 // for good: the file cannot be read
	cancelled              // through no fault of the image's, so it is not remembered
)

// kind sorts jobs into separate queues, so that none waits for a turn behind its parent.
type kind int

const (
	imageJob kind = iota
	documentJob
	tileJob
)

type jobKey struct{ digest, topic, plan string }

// job is the work on one text for one plan. A retry is a new job, which starts from the status of the last.
type job struct {
	key     jobKey
	kind    kind
	session *Session
	rank    int
	// background is true if nobody waits for it.
	background bool
	// These two are for the job's own goroutine.
	claim   *cache.Claim
	attempt chain.Attempt

	started    time.Time
	cancel     context.CancelCauseFunc
	turn, over chan struct{}

	// The table's lock guards the rest.
	status
	// These are the source and the name of the describer whose turn it is.
	asking, describer string
	replanned         bool // the settings have changed, and allow only that describer to finish
}

// status is how a job stands. While a retry is under way, its text and error are those of the try before.
type status struct {
	state state
	text  cache.Text
	err   error
	// deadline is that of the first request that waited for the job. After it, none waits in auto mode.
	deadline time.Time

	// fence names the job's images, and those of its parent. It is fixed once the job has started.
	fence    cache.Fence
	failures chain.Failures
	tries    int // that cost something and failed
	ended    time.Time
}

func (s status) active() bool { return s.state == queued || s.state == running }

type queueKey struct {
	plan string
	kind kind
}

type queue struct {
	running int
	jobs    []*job
}

// table holds every job of the process.
type table struct {
	log     *slog.Logger
	config  atomic.Pointer[Config] // changed under mu
	ctx     context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup

	mu     sync.Mutex
	active map[jobKey]*job
	queues map[queueKey]*queue
	ended  *simplelru.LRU[jobKey, status]
}

func newTable(log *slog.Logger) *table {
	t := &table{log: log, active: map[jobKey]*job{}, queues: map[queueKey]*queue{}}
	t.ended, _ = simplelru.NewLRU[jobKey, status](maxEnded, nil) // fails only for a size of zero
	t.ctx, t.stop = context.WithCancel(context.Background())
	return t
}

// find returns the status of a key, and its job if that is under way.
func (t *table) find(key jobKey) (status, *job) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if j := t.active[key]; j != nil {
		return j.status, j
	}
	last, _ := t.ended.Get(key)
	return last, nil
}

// watch returns a job's status to a caller who will wait for it until deadline.
func (t *table) watch(j *job, deadline time.Time) status {
	t.mu.Lock()
	defer t.mu.Unlock()
	j.deadline = cmp.Or(j.deadline, deadline)
	return j.status
}

// start queues a job, or returns the one that has its key already. Either way,
// release is called once the files that work holds are not needed any more.
func (t *table) start(ctx context.Context, j *job, work func(context.Context) (cache.Text, error), release func()) (*job, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	other, err := t.active[j.key], t.ctx.Err()
	if err == nil && j.kind != tileJob && !j.isPlannedBy(t.config.Load()) {
		err = errNewSettings
	}
	if other != nil || err != nil {
		release()
		return other, err
	}

	if last, ok := t.ended.Peek(j.key); ok && last.state == waiting {
		j.text, j.err, j.tries = last.text, last.err, last.tries
		j.attempt.Failures = maps.Clone(last.failures)
		// What the last try has left, such as tiles, is as old as its fence.
		j.fence.Generation = last.fence.Generation
	}
	if j.attempt.Failures == nil {
		j.attempt.Failures = chain.Failures{}
	}
	t.ended.Remove(j.key)
	ctx, j.cancel = context.WithCancelCause(ctx)
	j.started = time.Now()
	j.state, j.turn, j.over = queued, make(chan struct{}), make(chan struct{})
	t.active[j.key] = j

	key := queueKey{j.key.plan, j.kind}
	t.queues[key] = cmp.Or(t.queues[key], &queue{})
	t.queues[key].jobs = append(t.queues[key].jobs, j)
	t.advance(key)
	t.workers.Go(func() {
		defer release()
		t.run(ctx, j, work)
	})
	return j, nil
}

func (j *job) isPlannedBy(config *Config) bool {
	return config == j.session.Config || j.session.Plan.Under(config.Chain).Key() == j.key.plan
}

// advance gives a queue's free turns to its most urgent jobs. Going by rank
// keeps one request's hundred images from holding up another's one.
func (t *table) advance(key queueKey) {
	q := t.queues[key]
	for len(q.jobs) > 0 {
		next := slices.MinFunc(q.jobs, func(a, b *job) int {
			switch {
			case a.background == b.background:
				return cmp.Compare(a.rank, b.rank)
			case a.background:
				return 1
			}
			return -1
		})
		if q.running >= next.session.Plan.Concurrency(next.background) {
			return
		}
		q.jobs = slices.DeleteFunc(q.jobs, func(j *job) bool { return j == next })
		q.running++
		next.state = running
		close(next.turn)
	}
	if q.running == 0 {
		delete(t.queues, key)
	}
}

func (t *table) run(ctx context.Context, j *job, work func(context.Context) (cache.Text, error)) {
	var text cache.Text
	var err error
	defer func() {
		if cause := recover(); cause != nil {
			t.log.Error("describing panicked", "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("internal error: %v", cause)
		}
		t.finish(j, text, err)
	}()
	select {
	case <-j.turn:
	case <-ctx.Done():
	}
	err = context.Cause(ctx)
	if err == nil {
		text, err = work(ctx)
	}
}

func (t *table) finish(j *job, text cache.Text, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer close(j.over)
	j.cancel(nil)
	key := queueKey{j.key.plan, j.kind}
	q := t.queues[key]
	if j.state == running {
		q.running--
	}
	q.jobs = slices.DeleteFunc(q.jobs, func(other *job) bool { return other == j })

	isFirstTry := j.err == nil
	j.state, j.text, j.err, j.ended = stateAfter(err), text, err, time.Now()
	j.failures = j.attempt.Failures
	if j.attempt.Called {
		j.tries++
	}
	if t.active[j.key] == j {
		delete(t.active, j.key)
		// A text is in the store by now. A tile's reply is kept here until its image is whole.
		if j.state == waiting || j.state == failed || j.state == done && j.kind == tileJob {
			t.ended.Add(j.key, j.status)
		}
	}
	plan := j.session.Plan
	if j.state == waiting && isFirstTry && text.Kind == "" && j.key.topic == "" && !plan.Specified && !plan.Forced {
		t.log.Warn("an image became a note", "cause", chain.ForLog(err))
	}
	if j.state == waiting && plan.Specified && j.kind != tileJob {
		// Its request has failed, and more calls would fail alike.
		for _, other := range q.jobs {
			if other.session.caller == j.session.caller {
				t.drop(other, skippedError{err})
			}
		}
	}
	t.advance(key)
}

// skippedError cancels a job whose request has failed already.
type skippedError struct{ error }

func (e skippedError) Unwrap() error { return e.error }

func stateAfter(err error) state {
	switch {
	case err == nil:
		return done
	case isUnreadable(err):
		return failed
	case errors.Is(err, cache.ErrForgotten), errors.Is(err, errNewSettings), errors.Is(err, ErrStopping), errors.Is(err, ErrCancelled),
		errors.Is(err, ErrTooManyImages), errors.As(err, new(skippedError)):
		return cancelled
	}
	return waiting
}

// fail records a file that was found unreadable before its job could start.
func (t *table) fail(j *job, err error) status {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.log.Warn("an image cannot be read", "cause", err)
	unreadable := status{state: failed, err: err, fence: j.fence}
	if j.session.Config == t.config.Load() { // other settings may have other limits
		t.ended.Add(j.key, unreadable)
	}
	return unreadable
}

// ask notes which describer has a job's turn, unless the job's plan has been replaced.
func (t *table) ask(j *job, source, name string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if j.replanned {
		return errNewSettings
	}
	j.asking, j.describer = source, name
	return nil
}

// drop cancels a job, and keeps anyone from joining it.
func (t *table) drop(j *job, cause error) {
	j.cancel(cause)
	if t.active[j.key] == j {
		delete(t.active, j.key)
	}
}

// remove forgets that jobs have ended.
func (t *table) remove(keys ...jobKey) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, key := range keys {
		t.ended.Remove(key)
	}
}

// configure cancels each job whose plan the settings have changed. One whose
// describer they still allow has been paid for, so it may finish with that one.
func (t *table) configure(config *Config) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.config.Store(config)
	t.ended.Purge() // new settings deserve a new try
	for _, j := range t.active {
		if j.kind == tileJob || j.isPlannedBy(config) { // a tile ends with its parent
			continue
		}
		next := Session{Config: config, Plan: j.session.Plan.Under(config.Chain)}
		j.replanned = true
		if !next.allows(j.asking) {
			t.drop(j, errNewSettings)
		}
	}
}

// errForgottenHere is told apart from the store's refusal, which may concern only an older job.
var errForgottenHere = fmt.Errorf("%w", cache.ErrForgotten)

// forget cancels or removes every job that is made from an image, or from any
// for cache.EveryImage. It reports whether there was one.
func (t *table) forget(id string) (found bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	concerns := func(fence cache.Fence) bool { return id == cache.EveryImage || slices.Contains(fence.IDs, id) }
	for _, j := range t.active {
		if concerns(j.fence) {
			t.drop(j, errForgottenHere)
			found = true
		}
	}
	for _, key := range t.ended.Keys() {
		if last, _ := t.ended.Peek(key); concerns(last.fence) {
			t.ended.Remove(key)
			found = true
		}
	}
	return found
}

func (t *table) close() {
	t.mu.Lock()
	t.stop()
	t.mu.Unlock()
	t.workers.Wait()
}
