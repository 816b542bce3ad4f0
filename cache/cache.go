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
	"time"

	"github.com/dgraph-io/ristretto/v2"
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
	generation atomic.Int64 // the last one read
	usage      sync.Map     // of *usage, by bucket name
	outage     outage
	sightings  sightings
	behind     behind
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
	c.outage.unsaved = map[string][]unsavedText{}
	c.outage.closed = make(chan struct{})
	c.behind.step, c.behind.closed = c.writeBehind, make(chan struct{})
	return c
}

// Close tries once more to save what the store has refused, and closes it.
func (c *Cache) Close() error {
	c.behind.stop()
	c.outage.stop()
	_ = errors.Join(c.saveUnsaved(), c.saveSightings(context.Background())) // an outage has been logged
	c.memory.Close()
	return c.store.Close()
}

// View reads the cache as it stands at one moment. Take one for each request:
// it costs a single read of the store, and makes sure that memory repeats
// nothing that another process has replaced.
type View struct {
	cache      *Cache
	generation int64
	began      int64 // for fences
}

// View returns a view of the present.
func (c *Cache) View(ctx context.Context) View {
	generation, err := c.store.Generation(ctx)
	if c.failed(ctx, err) {
		// Tombstones follow the clock, so the time tells old ones from those yet to come.
		generation = c.generation.Load()
		return View{c, generation, max(generation, time.Now().UnixMicro())}
	}
	c.generation.Store(generation)
	return View{c, generation, generation}
}

// Fence returns the fence for what is made of some images, starting from this view.
func (v View) Fence(ids ...string) Fence {
	return Fence{Generation: v.began, IDs: ids}
}

// Texts returns an id's texts, oldest first. It may lack ones that Load would find.
func (v View) Texts(ctx context.Context, id string) []Text {
	known, ok := v.cache.memory.Get(id)
	if ok && known.generation == v.generation {
		return v.cache.outage.withUnsaved(known.texts, id)
	}
	return v.cache.Load(ctx, id)
}

// Load reads an id's texts from the store, oldest first.
func (c *Cache) Load(ctx context.Context, id string) []Text {
	// The generation comes first: the texts are then at least as new as it says.
	generation := c.generation.Load()
	texts, err := c.store.Texts(ctx, id)
	known, remembered := c.memory.Get(id)
	switch {
	case c.failed(ctx, err):
		texts = known.texts
	case len(texts) == 0 && remembered:
		c.memory.Del(id) // or an outage would bring back what was forgotten
	case len(texts) > 0:
		cost := 0
		for _, text := range texts {
			cost += len(text.Body) + len(text.Difference.Entries) + len(text.Difference.Brief) + entryOverhead
		}
		c.memory.Set(id, entry{generation: generation, texts: slices.Clip(texts)}, int64(cost))
	}
	return c.outage.withUnsaved(texts, id)
}

// Add stores a text, unless its slot is taken. If the store fails, the text is
// held in memory until it is back. The only error is ErrForgotten.
func (c *Cache) Add(ctx context.Context, fence Fence, text Text) error {
	paid := context.WithoutCancel(ctx)
	err := c.store.Add(paid, fence, text, false)
	c.behind.schedule()
	if err == nil || errors.Is(err, ErrForgotten) {
		return err
	}
	defer c.writeFailed(paid, err, len(text.Body))
	return c.outage.hold(ctx, unsavedText{text, fence})
}

// Replace stores a text in the place of its image's texts of the same topic.
func (c *Cache) Replace(ctx context.Context, fence Fence, text Text) error {
	defer c.behind.schedule()
	return c.store.Add(context.WithoutCancel(ctx), fence, text, true)
}

// Count returns how many images have a text.
func (c *Cache) Count(ctx context.Context) (int, error) {
	return c.store.CountTexts(ctx)
}

// Works reports whether the store takes a write, and begins no outage if it does not.
func (c *Cache) Works(ctx context.Context) bool {
	return c.probe(ctx, 0) == nil
}

// Check returns why the store does not answer or takes no writes, or nil.
func (c *Cache) Check(ctx context.Context) error {
	_, err := c.store.Generation(ctx)
	if c.failed(ctx, err) {
		return err
	}
	return c.Outage()
}
