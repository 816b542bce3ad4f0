// Package cache keeps what has been said of images, and the images
// themselves: memory in front of a store that processes can share.
package cache

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dgraph-io/ristretto/v2"
	"golang.org/x/sync/singleflight"
)

const (
	memoryBudget = 64 << 20
	// entryOverhead stands for the small fields of one entry in memory.
	entryOverhead = 400
)

// Cache never fails a reader. While its store is down, it goes on from memory.
type Cache struct {
	store Store
	log   *slog.Logger

	// memory may drop any entry at any time, so it only ever repeats the store.
	memory     *ristretto.Cache[string, entry]
	generation atomic.Int64
	unsaved    unsaved
	degraded   atomic.Bool

	flights singleflight.Group
	usage   sync.Map // of *usage, by shelf name

	closing    context.Context
	close      context.CancelFunc
	background sync.WaitGroup
	starting   sync.Mutex // orders background.Add before background.Wait
}

// entry is an id's texts or a blob's description, as of one generation.
type entry struct {
	generation int64
	texts      []Text
	blob       BlobInfo
}

// New returns a cache that owns store.
func New(store Store, log *slog.Logger) *Cache {
	memory, err := ristretto.NewCache(&ristretto.Config[string, entry]{NumCounters: 1 << 17, MaxCost: memoryBudget, BufferItems: 64})
	if err != nil {
		panic(err) // the configuration is constant
	}
	c := &Cache{store: store, log: log, memory: memory}
	c.closing, c.close = context.WithCancel(context.Background())
	return c
}

// Close cancels the calls in flight, which gives up their claims, and closes the store.
func (c *Cache) Close() error {
	c.starting.Lock()
	c.close()
	c.starting.Unlock()
	c.background.Wait()
	c.saveUnsaved(context.Background())
	c.memory.Close()
	return c.store.Close()
}

// enter registers work that Close must wait for; false once it has begun.
func (c *Cache) enter() bool {
	c.starting.Lock()
	defer c.starting.Unlock()
	if c.closing.Err() != nil {
		return false
	}
	c.background.Add(1)
	return true
}

// View reads the cache as it stands at one moment. Take one for each request:
// it costs a single read of the store, and makes sure that memory repeats
// nothing that another process has replaced.
type View struct {
	cache      *Cache
	generation int64
}

// View returns a view of the present.
func (c *Cache) View(ctx context.Context) View {
	generation, err := c.store.Generation(ctx)
	if c.failed(ctx, err) {
		return View{c, c.generation.Load()}
	}
	c.generation.Store(generation)
	c.retryUnsaved()
	return View{c, generation}
}

// Texts returns an id's texts, oldest first. It may lack ones that Share would find.
func (v View) Texts(ctx context.Context, id string) []Text {
	if known, ok := v.cache.memory.Get(id); ok && known.generation == v.generation {
		return v.cache.unsaved.after(known.texts, id)
	}
	return v.cache.load(ctx, id, v.generation)
}

// load reads an id's texts from the store. The generation must have been read
// before the call, so that an entry is never newer in name than in content.
func (c *Cache) load(ctx context.Context, id string, generation int64) []Text {
	texts, err := c.store.Texts(ctx, id)
	switch known, remembered := c.memory.Get(id); {
	case c.failed(ctx, err):
		texts = known.texts
	case len(texts) == 0 && remembered:
		c.memory.Del(id) // or an outage would bring back what was forgotten
	case len(texts) > 0:
		cost := 0
		for _, text := range texts {
			cost += len(text.Body) + entryOverhead
		}
		c.memory.Set(id, entry{generation: generation, texts: slices.Clip(texts)}, int64(cost))
	}
	return c.unsaved.after(texts, id)
}

// Forget removes an id's texts from every process; with an empty id, all texts.
func (c *Cache) Forget(ctx context.Context, id string) error {
	c.unsaved.forget(id)
	return c.store.Forget(ctx, id)
}

// Count returns how many images have a text.
func (c *Cache) Count(ctx context.Context) (int, error) {
	return c.store.CountTexts(ctx)
}

// Ping reports whether the store answers.
func (c *Cache) Ping(ctx context.Context) error {
	_, err := c.store.Generation(ctx)
	return err
}

// Degraded reports whether the store has failed since it last took a write.
func (c *Cache) Degraded() bool {
	return c.degraded.Load()
}

// failed reports whether err is an error, and logs the first of an outage.
func (c *Cache) failed(ctx context.Context, err error) bool {
	if err != nil && ctx.Err() == nil && !errors.Is(err, ErrNotFound) && !c.degraded.Swap(true) {
		c.log.Error("the store is failing; going on from memory", "error", err)
	}
	return err != nil
}

// wrote is failed for writes. Only a write ends an outage, because a full disk still reads.
func (c *Cache) wrote(ctx context.Context, err error) bool {
	if err == nil && c.degraded.Swap(false) {
		c.log.Info("the store works again")
	}
	return !c.failed(ctx, err)
}
