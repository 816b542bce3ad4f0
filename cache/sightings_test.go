package cache_test

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/cache/sqlite"
)

// watchedStore counts the writes behind requests, and takes none while it is full.
type watchedStore struct {
	cache.Store
	full          atomic.Bool
	sees, indexes atomic.Int32
}

var errFull = errors.New("the disk is full")

func watched(t *testing.T) (store *watchedStore, path string) {
	path = filepath.Join(t.TempDir(), "store.db")
	return &watchedStore{Store: must(sqlite.Open(path, quiet))}, path
}

func (s *watchedStore) See(ctx context.Context, sightings ...cache.FencedSighting) error {
	s.sees.Add(1)
	if s.full.Load() {
		return errFull
	}
	return s.Store.See(ctx, sightings...)
}

func (s *watchedStore) Index(ctx context.Context) (bool, error) {
	s.indexes.Add(1)
	return s.Store.Index(ctx)
}

func (s *watchedStore) PutBlob(ctx context.Context, fence cache.Fence, info cache.BlobInfo, data []byte) error {
	if s.full.Load() {
		return errFull
	}
	return s.Store.PutBlob(ctx, fence, info, data)
}

func listed(t *testing.T, store cache.Store) (count int) {
	check(t, store.History(t.Context(), nil, cache.Cursor{Seen: math.MaxInt64}, func(cache.Record) bool {
		count++
		return true
	}))
	return count
}

func TestSightingsShareAWriteAndAreSavedOnClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, path := watched(t)
		c := cache.New(store, quiet)
		for n := range 30 {
			c.View(t.Context()).See(cache.Sighting{ID: imageID(n % 3), Seen: at(n)})
		}
		if store.sees.Load() != 0 {
			t.Error("a request waited for the store")
		}
		time.Sleep(time.Minute)
		if sees, indexes, count := store.sees.Load(), store.indexes.Load(), listed(t, store); sees != 1 || indexes != 1 || count != 3 {
			t.Errorf("%d writes and %d steps of indexing for %d images", sees, indexes, count)
		}

		c.View(t.Context()).See(cache.Sighting{ID: imageID(3), Seen: at(40)})
		check(t, c.Close())
		wantFound(t, newCache(t, must(sqlite.Open(path, quiet)), quiet), "", 3, 2, 1, 0)
	})
}

func TestSightingsWaitOutAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, _ := watched(t)
		c := newCache(t, store, quiet)
		store.full.Store(true)
		for n := range 10 {
			c.View(t.Context()).See(cache.Sighting{ID: imageID(n), Seen: at(n)})
			time.Sleep(3 * time.Second)
		}
		if tries := store.sees.Load(); tries != 1 {
			t.Errorf("a failing store was tried %d times", tries)
		}
		if _, err := c.History(t.Context(), cache.Query{}); !errors.Is(err, errFull) {
			t.Errorf("got %v", err)
		}
		store.full.Store(false)
		time.Sleep(5 * time.Second)
		if count := listed(t, store); count != 10 {
			t.Errorf("%d of 10 were saved", count)
		}
	})
}

func TestOnlySoManySightingsAreHeld(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, _ := watched(t)
		c := newCache(t, store, quiet)
		store.full.Store(true)
		view := c.View(t.Context())
		for n := range cache.MaxSightings + 1 {
			view.See(cache.Sighting{ID: imageID(n), Seen: at(n)})
		}
		if !must(c.Unlist(t.Context(), imageID(0))) || must(c.Unlist(t.Context(), imageID(cache.MaxSightings))) {
			t.Error("the first must be held, and the last dropped")
		}
	})
}
