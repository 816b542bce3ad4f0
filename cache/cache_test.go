package cache_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

func newCache(t *testing.T, store cache.Store, log *slog.Logger) *cache.Cache {
	c := cache.New(store, log)
	t.Cleanup(func() { c.Close() })
	return c
}

// body returns the oldest text of an id, as a new request would find it.
func body(c *cache.Cache, id string) string {
	ctx := context.Background()
	return append(c.View(ctx).Texts(ctx, id), cache.Text{})[0].Body
}

// remembered waits until memory has taken in an id's texts, which ristretto does in the background.
func remembered(c *cache.Cache, id string) string {
	body(c, id)
	c.Settle()
	return body(c, id)
}

func logTo(log *testenv.Output) *slog.Logger { return slog.New(slog.NewTextHandler(log, nil)) }

func TestOneProcessHoldsAClaimAtATime(t *testing.T) {
	eachStore(t, func(t *testing.T, open func() cache.Store) {
		caches := []*cache.Cache{newCache(t, open(), quiet), newCache(t, open(), quiet), newCache(t, open(), quiet)}
		var holders atomic.Int32
		var group sync.WaitGroup
		for i := range 9 {
			group.Go(func() {
				claim, err := caches[i%3].Claim(t.Context(), cache.Fence{}, "a", "")
				if err != nil || holders.Add(1) != 1 {
					t.Errorf("%d holders, %v", holders.Load(), err)
				}
				time.Sleep(20 * time.Millisecond)
				holders.Add(-1)
				claim.Release()
			})
		}
		group.Wait()
	})
}

func TestAClaimEndsWhenAnotherProcessForgetsItsImage(t *testing.T) {
	eachStore(t, func(t *testing.T, open func() cache.Store) {
		ctx, c := t.Context(), newCache(t, open(), quiet)
		claim, err := c.Claim(ctx, c.View(ctx).Fence("a"), "a", "")
		check(t, err)
		defer claim.Release()
		must(open().Bury(ctx, "a"))
		testenv.Eventually(t, "it ends", func() bool { return errors.Is(context.Cause(claim.Context), cache.ErrForgotten) })
	})
}

func TestMemoryNeverRepeatsWhatAnotherProcessReplaced(t *testing.T) {
	eachStore(t, func(t *testing.T, open func() cache.Store) {
		c, other := newCache(t, open(), quiet), newCache(t, open(), quiet)
		for round := range 5 {
			check(t, other.Replace(t.Context(), cache.Fence{}, text("a", "m", fmt.Sprint(round))))
			if got := remembered(c, "a"); got != fmt.Sprint(round) {
				t.Fatalf("round %d: %v", round, got)
			}
		}
	})
}

func TestABucketDropsWhatIsNearestToExpiry(t *testing.T) {
	eachStore(t, func(t *testing.T, open func() cache.Store) {
		ctx, c := t.Context(), newCache(t, open(), quiet)
		bucket := c.Bucket("s", 350)
		for i, name := range []string{"a", "b", "c", "d"} {
			if name == "d" {
				bucket.Extend(ctx, "a", time.Now().Add(24*time.Hour))
			}
			check(t, bucket.Put(ctx, cache.Fence{}, cache.BlobInfo{Name: name, Expires: time.Now().Add(time.Duration(i+1) * time.Hour)}, make([]byte, 100)))
			must(bucket.Stat(ctx, c.View(ctx), name))
		}
		if _, err := bucket.Stat(ctx, c.View(ctx), "b"); !errors.Is(err, cache.ErrNotFound) || len(must(bucket.List(ctx, ""))) != 3 {
			t.Errorf("b: %v; left: %v", err, must(bucket.List(ctx, "")))
		}
	})
}
