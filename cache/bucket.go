package cache

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"
)

// recountEvery bounds how long other processes' writes to a bucket go uncounted.
const recountEvery = time.Minute

// Bucket is a set of blobs of bounded size. When it is full, those nearest to
// their expiry make room.
type Bucket struct {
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

// Bucket returns the bucket of a name.
func (c *Cache) Bucket(name string, capacity int64) Bucket {
	shared, _ := c.usage.LoadOrStore(name, &usage{})
	return Bucket{c, name + "/", capacity, shared.(*usage)}
}

// Put stores a blob under info's name, with its metadata and expiry.
func (b Bucket) Put(ctx context.Context, fence Fence, info BlobInfo, data []byte) error {
	info.Name = b.prefix + info.Name
	err := b.cache.store.PutBlob(ctx, fence, info, data)
	if b.cache.writeFailed(ctx, err, len(data)) {
		return err
	}
	b.cache.memory.Del(info.Name)

	b.usage.mu.Lock()
	b.usage.bytes += int64(len(data))
	due := b.usage.bytes > b.capacity || time.Since(b.usage.counted) > recountEvery
	b.usage.mu.Unlock()
	if due {
		b.cache.failed(ctx, b.Trim(ctx))
	}
	return nil
}

// Get returns a blob's bytes, or ErrNotFound.
func (b Bucket) Get(ctx context.Context, name string) ([]byte, error) {
	return b.cache.store.Blob(ctx, b.prefix+name)
}

// Stat describes a blob, from memory where it can, or returns ErrNotFound.
func (b Bucket) Stat(ctx context.Context, view View, name string) (BlobInfo, error) {
	key := b.prefix + name
	known, ok := b.cache.memory.Get(key)
	if ok && known.generation == view.generation && time.Now().Before(known.blob.Expires) {
		return known.blob, nil
	}
	info, err := b.cache.store.StatBlob(ctx, key)
	if b.cache.failed(ctx, err) {
		return BlobInfo{}, err
	}
	info.Name = name
	b.cache.memory.Set(key, entry{generation: view.generation, blob: info}, int64(len(info.Meta)+entryOverhead))
	return info, nil
}

// Extend moves a blob's expiry.
func (b Bucket) Extend(ctx context.Context, name string, expires time.Time) {
	b.cache.failed(ctx, b.cache.store.ExtendBlob(ctx, b.prefix+name, expires))
	b.cache.memory.Del(b.prefix + name)
}

// List describes the blobs whose names begin with prefix, nearest expiry first.
func (b Bucket) List(ctx context.Context, prefix string) ([]BlobInfo, error) {
	blobs, err := b.cache.store.Blobs(ctx, b.prefix+prefix)
	for i := range blobs {
		blobs[i].Name = strings.TrimPrefix(blobs[i].Name, b.prefix)
	}
	slices.SortFunc(blobs, func(x, y BlobInfo) int { return x.Expires.Compare(y.Expires) })
	return blobs, err
}

// Delete removes blobs.
func (b Bucket) Delete(ctx context.Context, blobs ...BlobInfo) error {
	if len(blobs) == 0 {
		return nil
	}
	names := make([]string, len(blobs))
	for i, blob := range blobs {
		names[i] = b.prefix + blob.Name
	}
	return b.cache.store.DeleteBlobs(ctx, names...)
}

// Trim brings the bucket within its capacity.
func (b Bucket) Trim(ctx context.Context) error {
	b.usage.mu.Lock()
	defer b.usage.mu.Unlock()
	blobs, err := b.List(ctx, "")
	if err != nil {
		return err
	}
	total, evicted := TotalSize(blobs), 0
	if total > b.capacity {
		// A tenth is left free, so that the next blob does not start this again.
		for total > b.capacity-b.capacity/10 {
			total -= blobs[evicted].Size
			evicted++
		}
	}
	b.usage.bytes, b.usage.counted = total, time.Now()
	return b.Delete(ctx, blobs[:evicted]...)
}

// Sweep frees the space of the blobs that have expired, on every bucket.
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
