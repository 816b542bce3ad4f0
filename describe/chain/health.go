package chain

import (
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/dsh-vision/dsh-vision/describe/backend"
)

const (
	firstRest = 10 * time.Second
	longRest  = 5 * time.Minute
	// A request waits on a dead describer for at most a tenth of the time.
	restPerWait = 10

	firstImageRest = 30 * time.Second
	longImageRest  = time.Hour

	// Callers choose their own keys and images, so both tables need a bound.
	maxRemembered = 10_000
)

// health is the breaker of one describer for one caller, and its memory of
// the images that it failed on.
type health struct {
	// queue keeps one caller from filling the line for a describer's slots.
	queue *semaphore.Weighted

	mu       sync.Mutex
	last     *Failure // since the last success
	opened   time.Time
	rest     time.Duration // zero: the breaker is closed
	cost     time.Duration // of the call that opened it
	subjects map[string]setback
	answers  int
}

type setback struct {
	failure *Failure
	rest    time.Duration
	since   time.Time
	answers int // the describer's, by then
}

func (c *Chain) healthOf(owner string, d Describer) *health {
	key := owner + " " + d.identity()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.health[key] == nil {
		if len(c.health) >= maxRemembered {
			clear(c.health)
		}
		c.health[key] = &health{queue: semaphore.NewWeighted(int64(d.concurrency())), subjects: map[string]setback{}}
	}
	return c.health[key]
}

func (c *Chain) slotsOf(d Describer) *semaphore.Weighted {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.slots[d.Source()] == nil {
		if len(c.slots) >= maxRemembered {
			clear(c.slots)
		}
		c.slots[d.Source()] = semaphore.NewWeighted(int64(d.concurrency()))
	}
	return c.slots[d.Source()]
}

// objection returns the earlier failure that makes a call pointless now.
func (h *health) objection(job Job, now time.Time) *Failure {
	h.mu.Lock()
	defer h.mu.Unlock()
	if earlier, ok := h.subjects[job.Subject]; ok && (earlier.failure.Kind == backend.Rejected || now.Sub(earlier.since) < earlier.rest) {
		return earlier.failure
	}
	rest := h.rest
	if rest > 0 && !job.Background {
		// Finding out that a slow failure is over is left to work that nobody waits for.
		rest = max(rest, min(restPerWait*h.cost, longRest))
	}
	if now.Sub(h.opened) < rest {
		return h.last
	}
	return nil
}

func (h *health) succeeded() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.last, h.rest, h.answers = nil, 0, h.answers+1
}

func (h *health) failed(subject string, f *Failure, started, now time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	earlier, again := h.subjects[subject]
	next := setback{failure: f, since: now, answers: h.answers}
	if again && started.After(earlier.since) {
		next.rest = doubled(earlier.rest, firstImageRest, longImageRest)
	}
	if len(h.subjects) >= maxRemembered {
		clear(h.subjects)
	}
	h.subjects[subject] = next

	closed := h.rest == 0
	if f.Kind == backend.Rejected || again && closed {
		return // the image is the cause
	}
	// So may be one server error, empty reply, or complaint of a describer that has
	// worked, until a second image meets it.
	doubtful := f.Kind == backend.Empty || f.Kind == backend.Busy && f.retryAfter == 0 || f.Kind == backend.Misconfigured && h.answers > 0
	confirmed := h.last != nil && h.last.Kind == f.Kind
	h.last = f
	if closed && doubtful && !confirmed {
		return
	}
	if !closed && started.Before(h.opened) {
		return // calls that ran side by side are one failure
	}
	h.opened, h.cost = now, now.Sub(started)
	h.rest = max(doubled(h.rest, firstRest, longRest), min(f.retryAfter, longImageRest))
}

// blamesImage reports whether a failure is the image's doing, whatever the
// service calls it: it failed before, and other images have succeeded since.
func (h *health) blamesImage(subject string, f *Failure) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	earlier, again := h.subjects[subject]
	return again && earlier.failure.Kind == f.Kind && h.answers > earlier.answers && (f.Kind == backend.Empty || f.Kind == backend.Misconfigured)
}

func doubled(rest, first, longest time.Duration) time.Duration {
	return min(max(2*rest, first), longest)
}

// Health is how a describer has fared under the present settings.
type Health struct {
	// Answered is true once a call has succeeded.
	Answered bool
	// Failure is the latest one since then, or the reason that it is unusable.
	Failure *Failure
	// Resting is true while auto mode passes it over.
	Resting bool
}

// Health reports on one of the plan's models.
func (p Plan) Health(d Describer) Health {
	if d.Unusable != nil {
		return Health{Failure: d.Unusable, Resting: true}
	}
	h := p.chain.healthOf(p.owner, d)
	resting := !p.Specified && h.objection(Job{}, p.chain.options.Now()) != nil
	h.mu.Lock()
	defer h.mu.Unlock()
	return Health{Answered: h.answers > 0, Failure: h.last, Resting: resting}
}

// WorthTrying reports, without waiting, whether Try would call any model.
func (p Plan) WorthTrying(job Job) bool {
	for _, d := range p.knownModels() {
		if d.Unusable == nil && p.chain.healthOf(p.owner, d).objection(job, p.chain.options.Now()) == nil {
			return true
		}
	}
	return false
}
