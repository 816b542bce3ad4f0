package cache

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/dsh-vision/dsh-vision/internal/message"
)

const (
	maxUnsaved = 20_000
	// probeEvery is the pause between tries of a failing store, and again for each MiB of a try.
	probeEvery = time.Second
)

// outage is what is known of a failing store, and the texts that wait for it.
type outage struct {
	mu    sync.RWMutex
	cause error // nil: the store works
	// refused is the size of the largest write that has failed. A store that is
	// nearly full takes small ones, so only one as large shows that it has room.
	refused int
	// These have been served, so unlike the rest of memory they must not be dropped.
	unsaved map[string][]unsavedText

	closed  chan struct{}
	probing sync.WaitGroup
}

type unsavedText struct {
	Text
	fence Fence
}

// Outage returns the error with which the store began to fail, or nil if it works.
func (c *Cache) Outage() error {
	c.outage.mu.RLock()
	defer c.outage.mu.RUnlock()
	return c.outage.cause
}

// failed reports whether err is an error. The first that is the store's fault begins an outage.
func (c *Cache) failed(ctx context.Context, err error) bool {
	return c.writeFailed(ctx, err, 0)
}

// writeFailed is failed for a write of size bytes.
func (c *Cache) writeFailed(ctx context.Context, err error, size int) bool {
	if err == nil || ctx.Err() != nil || errors.Is(err, ErrNotFound) || errors.Is(err, ErrForgotten) {
		return err != nil
	}
	o := &c.outage
	o.mu.Lock()
	defer o.mu.Unlock()
	o.refused = max(o.refused, size)
	select {
	case <-o.closed:
	default:
		if o.cause == nil {
			o.cause = err
			c.log.Error("the store is failing; going on from memory", "error", err, "remedy", Remedy.Text)
			o.probing.Go(c.awaitRecovery)
		}
	}
	return true
}

// Remedy says what to do about a failing store.
var Remedy = message.New("check_store", "Check that it is running, can be written to and has room; until then, new descriptions are lost on a restart")

// awaitRecovery is the only place where an outage ends.
func (c *Cache) awaitRecovery() {
	o := &c.outage
	for recovered := false; !recovered; {
		o.mu.RLock()
		size := o.refused
		o.mu.RUnlock()
		select {
		case <-time.After(probeEvery * time.Duration(1+size>>20)):
		case <-o.closed:
			return
		}
		if c.saveUnsaved() != nil || c.probe(context.Background(), size) != nil {
			continue
		}
		o.mu.Lock()
		recovered = len(o.unsaved) == 0 && o.refused == size
		if recovered {
			o.cause, o.refused = nil, 0
			c.log.Info("the store works again")
		}
		o.mu.Unlock()
	}
	c.behind.schedule()
}

// probe writes a blob that has expired already.
func (c *Cache) probe(ctx context.Context, size int) error {
	return c.store.PutBlob(ctx, Fence{}, BlobInfo{Name: "probe", Expires: time.Now()}, make([]byte, size))
}

func (c *Cache) saveUnsaved() error {
	o := &c.outage
	o.mu.RLock()
	ids := slices.Collect(maps.Keys(o.unsaved))
	o.mu.RUnlock()
	for _, id := range ids {
		o.mu.RLock()
		texts := slices.Clone(o.unsaved[id])
		o.mu.RUnlock()
		for _, text := range texts {
			err := c.store.Add(context.Background(), text.fence, text.Text, false)
			if err != nil && !errors.Is(err, ErrForgotten) {
				return err
			}
			c.memory.Del(id)
			o.drop([]string{id}, func(held unsavedText) bool { return held.Text == text.Text })
		}
	}
	return nil
}

// hold keeps a text until the store takes it, unless ctx has ended because its image was forgotten.
func (o *outage) hold(ctx context.Context, text unsavedText) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if cause := context.Cause(ctx); errors.Is(cause, ErrForgotten) {
		return cause
	}
	for id := range o.unsaved {
		if len(o.unsaved) < maxUnsaved {
			break
		}
		delete(o.unsaved, id)
	}
	o.unsaved[text.ID] = append(o.unsaved[text.ID], text)
	return nil
}

// drop removes the unsaved texts that match: of some ids, or with nil, of all.
func (o *outage) drop(ids []string, match func(unsavedText) bool) (dropped bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if ids == nil {
		ids = slices.Collect(maps.Keys(o.unsaved))
	}
	for _, id := range ids {
		dropped = dropped || slices.ContainsFunc(o.unsaved[id], match)
		o.unsaved[id] = slices.DeleteFunc(o.unsaved[id], match)
		if len(o.unsaved[id]) == 0 {
			delete(o.unsaved, id)
		}
	}
	return dropped
}

// withUnsaved returns an id's unsaved texts behind its stored ones.
func (o *outage) withUnsaved(stored []Text, id string) []Text {
	o.mu.RLock()
	defer o.mu.RUnlock()
	stored = slices.Clip(stored)
	for _, text := range o.unsaved[id] {
		stored = append(stored, text.Text)
	}
	return stored
}

func (o *outage) stop() {
	o.mu.Lock()
	close(o.closed)
	o.mu.Unlock()
	o.probing.Wait()
}
