package cache

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"
)

// Fence keeps work from writing once its images have been forgotten, whichever
// process forgot them. The zero value stops nothing.
type Fence struct {
	// Generation is the store's when the work began.
	Generation int64
	// IDs names every image that the work is made from.
	IDs []string
}

// Tombstones names the blobs that stop a write if they hold a later generation.
func (f Fence) Tombstones() []string {
	if len(f.IDs) == 0 {
		return nil
	}
	names := []string{Tombstone(EveryImage)}
	for _, id := range f.IDs {
		names = append(names, Tombstone(id))
	}
	return names
}

const (
	// EveryImage stands for all ids in a tombstone.
	EveryImage = "*"
	// TombstoneLife is far longer than any work, or any outage that a text waits out.
	TombstoneLife = 30 * 24 * time.Hour
)

// Tombstone names the blob whose Meta is the generation in which an image was
// forgotten. The name is a hash, so that the id itself is gone.
func Tombstone(id string) string {
	return fmt.Sprintf("forgotten/%.8x", sha256.Sum256([]byte(id)))
}

// Bury makes the store refuse what all work begun so far makes of some images.
// It reports whether any such work was under way.
func (c *Cache) Bury(ctx context.Context, ids ...string) (found bool, err error) {
	unsaved := c.outage.drop(nil, func(text unsavedText) bool {
		return slices.ContainsFunc(ids, func(id string) bool { return slices.Contains(text.fence.IDs, id) })
	})
	for _, id := range ids {
		c.memory.Del(id) // or an outage would serve it again
	}
	claimed, err := c.store.Bury(ctx, ids...)
	return unsaved || claimed, err
}

// DeleteTexts removes the texts that match, and reports whether there were any. It reads every text.
func (c *Cache) DeleteTexts(ctx context.Context, match func(Text) bool) (found bool, err error) {
	texts, err := c.store.FindTexts(ctx, match)
	if len(texts) == 0 || err != nil {
		return false, err
	}
	for _, text := range texts {
		c.memory.Del(text.ID)
	}
	return true, c.store.DeleteTexts(ctx, texts...)
}

// DeleteBlobs removes the blobs that match, from any bucket, and reports whether there were any.
func (c *Cache) DeleteBlobs(ctx context.Context, match func(BlobInfo) bool) (found bool, err error) {
	blobs, err := c.store.Blobs(ctx, "")
	var names []string
	for _, blob := range blobs {
		if match(blob) {
			names = append(names, blob.Name)
		}
	}
	if len(names) == 0 || err != nil {
		return false, err
	}
	return true, c.store.DeleteBlobs(ctx, names...)
}

// Clear removes everything, and makes the store refuse what all work begun so far makes.
func (c *Cache) Clear(ctx context.Context) error {
	c.outage.drop(nil, func(unsavedText) bool { return true })
	c.sightings.drop(func(string) bool { return true })
	c.memory.Clear()
	return c.store.Clear(ctx)
}

// Purge wipes what has been deleted from the store's files. If copies may
// remain, it returns a sentence that says where.
func (c *Cache) Purge(ctx context.Context) (remains string, err error) {
	defer c.behind.schedule() // the store may have taken apart some of its index
	return c.store.Purge(ctx)
}
