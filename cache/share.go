package cache

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"runtime/debug"
	"time"
)

const (
	// A claim is renewed while its call runs, so the lease bounds only how long
	// a process that died holds the others up.
	lease      = 4 * time.Second
	renewEvery = time.Second
	pollEvery  = 50 * time.Millisecond
)

// Call is the making of one text.
type Call struct {
	ID, Topic string
	// Variant tells apart calls for one text that could end differently, such
	// as with another caller's key. They take turns instead of sharing a failure.
	Variant string
	// Pick chooses the text to serve from an id's texts, oldest first.
	Pick func([]Text) (Text, bool)
	// Make is run only if Pick finds nothing and no other process is at work.
	Make func(context.Context) (Text, error)
}

// Pending is a call under way.
type Pending func(ctx context.Context) (Text, error)

// Share starts a call, or joins the same call wherever it is running. The call
// outlives its callers, and its text is stored before any of them gets it.
// Wait for the result once, or not at all.
func (c *Cache) Share(call Call) Pending {
	claim := call.ID + " " + call.Topic
	result := c.flights.DoChan(claim+" "+call.Variant, func() (_ any, err error) {
		if !c.enter() {
			return Text{}, context.Canceled
		}
		defer c.background.Done()
		defer func() {
			// singleflight would raise it again where nothing can recover.
			if cause := recover(); cause != nil {
				c.log.Error("describing panicked", "cause", cause, "stack", string(debug.Stack()))
				err = fmt.Errorf("internal error: %v", cause)
			}
		}()
		return c.run(c.closing, claim, call)
	})
	return func(ctx context.Context) (Text, error) {
		select {
		case done := <-result:
			text, _ := done.Val.(Text)
			return text, done.Err
		case <-ctx.Done():
			return Text{}, ctx.Err()
		}
	}
}

func (c *Cache) run(ctx context.Context, claim string, call Call) (Text, error) {
	stored := func() (Text, bool) { return call.Pick(c.load(ctx, call.ID, c.generation.Load())) }

	holder := rand.Text()
	for {
		// Without a store to ask, a second call is better than none.
		if taken, err := c.store.Claim(ctx, claim, holder, lease); c.failed(ctx, err) || taken {
			break
		}
		select {
		case <-time.After(pollEvery):
		case <-ctx.Done():
			return Text{}, ctx.Err()
		}
		if text, ok := stored(); ok {
			return text, nil
		}
	}
	defer c.hold(ctx, claim, holder)()

	if text, ok := stored(); ok {
		return text, nil
	}
	made, err := call.Make(ctx)
	if err != nil {
		return Text{}, err
	}
	c.Add(ctx, made)
	// If a lease ran out, another text may have been stored first. That one wins.
	if text, ok := stored(); ok {
		return text, nil
	}
	return Text{}, errors.New("the image was forgotten while it was being described")
}

// Add stores a text, unless its slot is taken.
func (c *Cache) Add(ctx context.Context, text Text) {
	ctx = context.WithoutCancel(ctx) // it has been paid for
	if !c.wrote(ctx, c.store.Add(ctx, text)) {
		c.unsaved.add(text)
	}
}

// hold renews a claim until the function that it returns releases it.
func (c *Cache) hold(ctx context.Context, claim, holder string) (release func()) {
	ctx = context.WithoutCancel(ctx)
	done := make(chan struct{})
	c.background.Go(func() {
		for {
			select {
			case <-time.After(renewEvery):
				_, err := c.store.Claim(ctx, claim, holder, lease)
				c.failed(ctx, err)
			case <-done:
				c.failed(ctx, c.store.Release(ctx, claim, holder))
				return
			}
		}
	})
	return func() { close(done) }
}
