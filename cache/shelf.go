package cache

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"
)

// recountEvery bounds how long other processes' writes to a shelf go uncounted.
const recountEvery = time.Minute

// Shelf is a set of blobs of bounded size. When it is full, those nearest to
// their expiry make room.
type Shelf struct {
	cache    *Cache
	prefix   string
	capacity int64
	usage    *usage
}

type usage struct {
	mu      sync.Mutex
	bytes   int64
	counted time.Time
}

// Shelf returns the shelf of a name.
func (c *Cache) Shelf(name string, capacity int64) Shelf {
	shared, _ := c.usage.LoadOrStore(name, &usage{})
	return Shelf{c, name + "/", capacity, shared.(*usage)}
}

// Put stores a blob under info's name, with its metadata and expiry.
func (s Shelf) Put(ctx context.Context, fence Fence, info BlobInfo, data []byte) error {
	info.Name = s.prefix + info.Name
	err := s.cache.store.PutBlob(ctx, fence, info, data)
	if s.cache.writeFailed(ctx, err, len(data)) {
		return err
	}
	s.cache.memory.Del(info.Name)

	s.usage.mu.Lock()
	s.usage.bytes += int64(len(data))
	due := s.usage.bytes > s.capacity || time.Since(s.usage.counted) > recountEvery
	s.usage.mu.Unlock()
	if due {
		s.cache.failed(ctx, s.Trim(ctx))
	}
	return nil
}

// Get returns a blob's bytes, or ErrNotFound.
func (s Shelf) Get(ctx context.Context, name string) ([]byte, error) {
	return s.cache.store.Blob(ctx, s.prefix+name)
}

// Stat describes a blob, from memory where it can, or returns ErrNotFound.
func (s Shelf) Stat(ctx context.Context, view View, name string) (BlobInfo, error) {
	key := s.prefix + name
	known, ok := s.cache.memory.Get(key)
	if ok && known.generation == view.generation && time.Now().Before(known.blob.Expires) {
		return known.blob, nil
	}
	info, err := s.cache.store.StatBlob(ctx, key)
	if s.cache.failed(ctx, err) {
		return BlobInfo{}, err
	}
	info.Name = name
	s.cache.memory.Set(key, entry{generation: view.generation, blob: info}, int64(len(info.Meta)+entryOverhead))
	return info, nil
}

// Extend moves a blob's expiry.
func (s Shelf) Extend(ctx context.Context, name string, expires time.Time) {
	s.cache.failed(ctx, s.cache.store.ExtendBlob(ctx, s.prefix+name, expires))
	s.cache.memory.Del(s.prefix + name)
}

// List describes the blobs whose names begin with prefix, nearest expiry first.
func (s Shelf) List(ctx context.Context, prefix string) ([]BlobInfo, error) {
	blobs, err := s.cache.store.Blobs(ctx, s.prefix+prefix)
	for i := range blobs {
		blobs[i].Name = strings.TrimPrefix(blobs[i].Name, s.prefix)
	}
	slices.SortFunc(blobs, func(a, b BlobInfo) int { return a.Expires.Compare(b.Expires) })
	return blobs, err
}

// Delete removes blobs.
func (s Shelf) Delete(ctx context.Context, blobs ...BlobInfo) error {
	if len(blobs) == 0 {
		return nil
	}
	names := make([]string, len(blobs))
	for i, blob := range blobs {
		names[i] = s.prefix + blob.Name
	}
	return s.cache.store.DeleteBlobs(ctx, names...)
}

// Trim brings the shelf within its capacity.
func (s Shelf) Trim(ctx context.Context) error {
	s.usage.mu.Lock()
	defer s.usage.mu.Unlock()
	blobs, err := s.List(ctx, "")
	if err != nil {
		return err
	}
	total, evicted := TotalSize(blobs), 0
	if total > s.capacity {
		// A tenth is left free, so that the next blob does not start this again.
		for total > s.capacity-s.capacity/10 {
			total -= blobs[evicted].Size
			evicted++
		}
	}
	s.usage.bytes, s.usage.counted = total, time.Now()
	return s.Delete(ctx, blobs[:evicted]...)
}

// Sweep frees the space of the blobs that have expired, on every shelf.
func (c *Cache) Sweep(ctx context.Context) error {
	return c.store.Sweep(ctx)
}

// TotalSize adds up the sizes of blobs.
func TotalSize(blobs []BlobInfo) (total int64) {
	for _, blob := range blobs {
		total += blob.Size
	}
	return total
}
