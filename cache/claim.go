package cache

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"
)

const (
	// A claim is renewed while it is held, so the lease bounds only how long a
	// process that died holds the others up.
	lease      = 4 * time.Second
	renewEvery = time.Second
	pollEvery  = 50 * time.Millisecond
)

// Claim is the right to make one text.
type Claim struct {
	// Context ends with ErrForgotten as its cause within a second of the fence's images being forgotten.
	Context context.Context

	cache        *Cache
	fence        Fence
	name, holder string
	end          context.CancelCauseFunc
	renewing     sync.WaitGroup
}

// Claim waits until nobody else, in any process, is making an image's text on a topic.
func (c *Cache) Claim(ctx context.Context, fence Fence, id, topic string) (*Claim, error) {
	claim := &Claim{cache: c, fence: fence, name: id + " " + topic, holder: rand.Text()}
	claim.Context, claim.end = context.WithCancelCause(ctx)
	for !claim.Renew() {
		select {
		case <-time.After(pollEvery):
		case <-claim.Context.Done():
			return nil, context.Cause(claim.Context)
		}
	}
	claim.renewing.Go(func() {
		for {
			select {
			case <-time.After(renewEvery):
				claim.Renew()
			case <-claim.Context.Done():
				return
			}
		}
	})
	return claim, nil
}

// Renew reports whether the claim is held, and ends its Context if its images have been forgotten.
func (c *Claim) Renew() bool {
	ctx := context.Background() // one that is cut short may have been taken all the same
	taken, err := c.cache.store.Claim(ctx, c.fence, c.name, c.holder, lease)
	if errors.Is(err, ErrForgotten) {
		c.end(err)
		return false
	}
	// Without a store to ask, a second call is better than none.
	return taken || c.cache.failed(ctx, err)
}

// Release gives the claim up.
func (c *Claim) Release() {
	c.end(nil)
	c.renewing.Wait()
	ctx := context.Background()
	c.cache.failed(ctx, c.cache.store.Release(ctx, c.name, c.holder))
}
