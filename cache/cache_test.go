package cache_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/cache/redis"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

func newCache(t *testing.T, store cache.Store, log *slog.Logger) *cache.Cache {
	c := cache.New(store, log)
	t.Cleanup(func() { c.Close() })
	return c
}

func call(id string, body func(context.Context) (string, error)) cache.Call {
	return cache.Call{
		ID: id,
		Pick: func(texts []cache.Text) (cache.Text, bool) {
			return append(texts, cache.Text{})[0], len(texts) > 0
		},
		Make: func(ctx context.Context) (cache.Text, error) {
			made, err := body(ctx)
			return text(id, "m", made), err
		},
	}
}

func saying(body string) func(context.Context) (string, error) {
	return func(context.Context) (string, error) { return body, nil }
}

func TestProcessesShareOneCall(t *testing.T) {
	eachStore(t, func(t *testing.T, open func() cache.Store) {
		caches := []*cache.Cache{newCache(t, open(), quiet), newCache(t, open(), quiet), newCache(t, open(), quiet)}
		var calls atomic.Int32
		var group sync.WaitGroup
		for i := range 30 {
			group.Go(func() {
				got, err := caches[i%3].Share(call("a", func(context.Context) (string, error) {
					time.Sleep(100 * time.Millisecond)
					return fmt.Sprint("call ", calls.Add(1)), nil
				}))(t.Context())
				if got.Body != "call 1" || err != nil {
					t.Errorf("got %q, %v", got.Body, err)
				}
			})
		}
		if group.Wait(); calls.Load() != 1 {
			t.Errorf("%d calls", calls.Load())
		}
	})
}

func TestACallOutlivesItsCaller(t *testing.T) {
	eachStore(t, func(t *testing.T, open func() cache.Store) {
		c, left := newCache(t, open(), quiet), make(chan struct{})
		gone, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := c.Share(call("a", func(ctx context.Context) (string, error) { <-left; return "kept", ctx.Err() }))(gone); !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		close(left)
		if got := must(c.Share(call("a", saying("second")))(t.Context())); got.Body != "kept" {
			t.Errorf("got %q", got.Body)
		}
	})
}

func TestFailuresAndPanicsAreNotStored(t *testing.T) {
	eachStore(t, func(t *testing.T, open func() cache.Store) {
		c := newCache(t, open(), quiet)
		for _, fail := range []func(context.Context) (string, error){
			func(context.Context) (string, error) { return "bad", errors.New("down") },
			func(context.Context) (string, error) { panic("bug") },
		} {
			if _, err := c.Share(call("a", fail))(t.Context()); err == nil {
				t.Error("the failure was lost")
			}
		}
		if got := must(c.Share(call("a", saying("good")))(t.Context())); got.Body != "good" {
			t.Errorf("got %q", got.Body)
		}
	})
}

func TestTheFirstStoredTextWinsOverALateCall(t *testing.T) {
	eachStore(t, func(t *testing.T, open func() cache.Store) {
		other := open()
		got := must(newCache(t, open(), quiet).Share(call("a", func(ctx context.Context) (string, error) {
			return "late", other.Add(ctx, text("a", "m", "first"))
		}))(t.Context()))
		if got.Body != "first" {
			t.Errorf("got %q", got.Body)
		}
	})
}

func TestMemoryNeverRepeatsWhatAnotherProcessReplaced(t *testing.T) {
	eachStore(t, func(t *testing.T, open func() cache.Store) {
		ctx, c, other := t.Context(), newCache(t, open(), quiet), newCache(t, open(), quiet)
		for round := range 50 {
			check(t, other.Forget(ctx, "a"))
			other.Add(ctx, text("a", "m", fmt.Sprint(round)))
			for range 3 {
				if got := c.View(ctx).Texts(ctx, "a"); len(got) != 1 || got[0].Body != fmt.Sprint(round) {
					t.Fatalf("round %d: %v", round, got)
				}
			}
		}
	})
}

func TestAShelfDropsWhatIsNearestToExpiry(t *testing.T) {
	eachStore(t, func(t *testing.T, open func() cache.Store) {
		ctx, c := t.Context(), newCache(t, open(), quiet)
		shelf := c.Shelf("s", 350)
		for i, name := range []string{"a", "b", "c", "d"} {
			if name == "d" {
				shelf.Extend(ctx, "a", time.Now().Add(24*time.Hour))
			}
			check(t, shelf.Put(ctx, cache.BlobInfo{Name: name, Expires: time.Now().Add(time.Duration(i+1) * time.Hour)}, make([]byte, 100)))
			must(shelf.Stat(ctx, c.View(ctx), name))
		}
		if _, err := shelf.Stat(ctx, c.View(ctx), "b"); !errors.Is(err, cache.ErrNotFound) || len(must(shelf.List(ctx, ""))) != 3 {
			t.Errorf("b: %v; left: %v", err, must(shelf.List(ctx, "")))
		}
	})
}

func TestGoingOnWhileRedisIsDown(t *testing.T) {
	ctx, server := t.Context(), testenv.StartRedis(t)
	var log testenv.Output
	c := newCache(t, must(redis.Open(ctx, server.URL, "")), slog.New(slog.NewTextHandler(&log, nil)))
	must(c.Share(call("before", saying("from before")))(ctx))

	server.Kill()
	for attempt := range 3 {
		for id, want := range map[string]string{"before": "from before", "during": "attempt 0"} {
			c.View(ctx)
			if got := must(c.Share(call(id, saying(fmt.Sprint("attempt ", attempt))))(ctx)); got.Body != want {
				t.Errorf("%s: got %q", id, got.Body)
			}
		}
	}
	if said := strings.Count(log.String(), "the store is failing"); said != 1 {
		t.Errorf("the log says so %d times:\n%s", said, log.String())
	}

	server.Restart(t)
	other := must(redis.Open(ctx, server.URL, ""))
	defer other.Close()
	testenv.Eventually(t, "the text made meanwhile is saved", func() bool {
		c.View(ctx)
		texts, _ := other.Texts(ctx, "during")
		return len(texts) == 1 && texts[0].Body == "attempt 0"
	})
}
