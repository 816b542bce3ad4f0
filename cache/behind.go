package cache

import (
	"context"
	"sync"
	"time"
)

// behind runs the writes that no request waits for. It has a goroutine only while there are some.
type behind struct {
	// step does a little of the work, and reports whether there is more.
	step func() (more bool)

	mu      sync.Mutex
	due     bool // since the last step began
	running bool
	closed  chan struct{}
	done    sync.WaitGroup
}

// schedule has step run within about saveDelay.
func (b *behind) schedule() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.due = true
	select {
	case <-b.closed:
	default:
		if !b.running {
			b.running = true
			b.done.Go(b.run)
		}
	}
}

func (b *behind) run() {
	for pause := saveDelay; ; {
		select {
		case <-time.After(pause):
		case <-b.closed:
			return
		}
		b.mu.Lock()
		b.due = false
		b.mu.Unlock()

		began := time.Now()
		if b.step() {
			pause = time.Since(began) // other writers get the store for half of the time
			continue
		}
		if b.finish() {
			return
		}
		pause = saveDelay
	}
}

// finish reports whether the goroutine may end, which it then must.
func (b *behind) finish() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.running = b.due
	return !b.running
}

func (b *behind) stop() {
	b.mu.Lock()
	close(b.closed)
	b.mu.Unlock()
	b.done.Wait()
}

// writeBehind saves the sightings and indexes some new texts. In an outage it waits for the recovery to schedule it.
func (c *Cache) writeBehind() (more bool) {
	ctx := context.Background()
	if c.Outage() != nil || c.saveSightings(ctx) != nil {
		return false
	}
	more, err := c.store.Index(ctx)
	return more && err == nil // History tries again, and reports the error
}
