package chain

import (
	"sync"
	"time"

	"github.com/dsh-vision/dsh-vision/describe/backend"
)

const (
	firstCooldown   = 10 * time.Second
	longestCooldown = 5 * time.Minute
	longestAsked    = time.Hour // by Retry-After
	// A request waits on a dead describer for at most a tenth of the time.
	cooldownPerWait = 10
)

// breaker is how one describer has fared for one caller. It knows of no image.
type breaker struct {
	results results

	mu        sync.Mutex
	successes int
	last      *Failure // since the last success
	opened    time.Time
	cooldown  time.Duration // zero: closed
	cost      time.Duration // of the call that opened it
}

// open returns the failure that makes a call pointless now, or nil.
func (b *breaker) open(background bool) *Failure {
	b.mu.Lock()
	defer b.mu.Unlock()
	if time.Since(b.opened) < b.cooldownFor(background) {
		return b.last
	}
	return nil
}

// closesAt is when requests ask the describer again, if it is open.
func (b *breaker) closesAt() time.Time {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.opened.Add(b.cooldownFor(false))
}

func (b *breaker) cooldownFor(background bool) time.Duration {
	if b.cooldown == 0 || background {
		return b.cooldown
	}
	// Finding out that a slow failure is over is left to work that nobody waits for.
	return max(b.cooldown, min(cooldownPerWait*b.cost, longestCooldown))
}

func (b *breaker) succeeded() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.successes++
	b.last, b.cooldown = nil, 0
}

// failed counts a failure. It is a repeat if the same image has failed here before.
func (b *breaker) failed(f *Failure, started time.Time, repeat bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	f.successes = b.successes
	closed := b.cooldown == 0
	if f.Kind == backend.Rejected || repeat && closed {
		return // the image is the cause
	}
	// So may be one server error, empty reply, or complaint of a describer that has
	// worked, until a second image meets it.
	doubtful := f.Kind == backend.Empty || f.Kind == backend.Busy && f.retryAfter == 0 || f.Kind == backend.Misconfigured && b.successes > 0
	confirmed := b.last != nil && b.last.Kind == f.Kind
	b.last = f
	if closed && doubtful && !confirmed {
		return
	}
	if !closed && !started.After(b.opened) {
		return // calls that ran side by side are one failure
	}
	b.opened, b.cost = time.Now(), time.Since(started)
	b.cooldown = max(min(2*b.cooldown, longestCooldown), firstCooldown, min(f.retryAfter, longestAsked))
}

// blamesImage reports whether a failure is the image's doing, whatever the service
// calls it: it failed in the same way before, and other images have succeeded since.
func (b *breaker) blamesImage(earlier, f *Failure) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	vague := f.Kind == backend.Empty || f.Kind == backend.Misconfigured && f.limit == backend.NoLimit
	return vague && earlier != nil && earlier.Kind == f.Kind && b.successes > earlier.successes
}
