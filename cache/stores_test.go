package cache_test

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/cache/redis"
	"github.com/dsh-vision/dsh-vision/cache/sqlite"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

var quiet = slog.New(slog.DiscardHandler)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// eachStore runs a test on each kind of store. Every call of open gives another
// connection to the same store, as another process would have.
func eachStore(t *testing.T, test func(t *testing.T, open func() cache.Store)) {
	closing := func(t *testing.T, store cache.Store) cache.Store {
		t.Cleanup(func() { store.Close() })
		return store
	}
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		path := filepath.Join(t.TempDir(), "a folder? #1", "store.db")
		test(t, func() cache.Store { return closing(t, must(sqlite.Open(path, quiet))) })
	})
	t.Run("redis", func(t *testing.T) {
		t.Parallel()
		server := testenv.StartRedis(t)
		test(t, func() cache.Store { return closing(t, must(redis.Open(t.Context(), server.URL, ""))) })
	})
}

func text(id, source, body string) cache.Text {
	return cache.Text{ID: id, Digest: id + "-digest", Source: source, Kind: cache.ByModel, Body: body, Created: time.Unix(1_800_000_000, 0).UTC(), Took: time.Second}
}

func add(store cache.Store, text cache.Text) error {
	return store.Add(context.Background(), cache.Fence{}, text, false)
}

func TestStoreKeepsTheFirstTextOfASlotInOrder(t *testing.T) {
	eachStore(t, func(t *testing.T, open func() cache.Store) {
		ctx, one, other := t.Context(), open(), open()
		want := []cache.Text{text("a", "z", "第一\x00 \"text\""), text("a", "b", "second"), text("a", "m", "third")}
		check(t, add(one, want[0]), add(other, text("a", "z", "late")), add(other, want[1]), add(one, want[2]), add(one, text("b", "z", "")))
		if diff := cmp.Diff(want, must(other.Texts(ctx, "a"))); diff != "" {
			t.Error(diff)
		}
		check(t, one.DeleteTexts(ctx, want[1]), add(other, want[1]))
		if diff := cmp.Diff([]cache.Text{want[0], want[2], want[1]}, must(other.Texts(ctx, "a"))); diff != "" {
			t.Error(diff)
		}
		found := must(other.FindTexts(ctx, func(text cache.Text) bool { return text.Source == "z" }))
		if count := must(other.CountTexts(ctx)); count != 2 || len(found) != 2 {
			t.Errorf("%d images, and found %v", count, found)
		}
		check(t, one.Clear(ctx))
		if count := must(other.CountTexts(ctx)); count != 0 {
			t.Errorf("%d images are left", count)
		}
	})
}

func TestStoreReplacesDescriptionsAndKeepsAnswers(t *testing.T) {
	eachStore(t, func(t *testing.T, open func() cache.Store) {
		ctx, store := t.Context(), open()
		answer, again := text("a", "m", "answer"), text("a", "m", "again")
		answer.Topic = "question"
		check(t, add(store, text("a", "m", "old")), add(store, answer), add(store, text("a", "other", "old")), store.Add(ctx, cache.Fence{}, again, true))
		if diff := cmp.Diff([]cache.Text{answer, again}, must(store.Texts(ctx, "a"))); diff != "" {
			t.Error(diff)
		}
	})
}

func TestStoreRefusesWorkThatBeganBeforeItsImageWasForgotten(t *testing.T) {
	eachStore(t, func(t *testing.T, open func() cache.Store) {
		ctx, one, other := t.Context(), open(), open()
		fence := func(ids ...string) cache.Fence { return cache.Fence{Generation: must(one.Generation(ctx)), IDs: ids} }
		want := func(fence cache.Fence, want error) {
			t.Helper()
			_, claimErr := one.Claim(ctx, fence, "a topic", "me", time.Hour)
			blob := cache.BlobInfo{Name: "s/a", Expires: time.Now().Add(time.Hour)}
			for _, err := range []error{claimErr, one.Add(ctx, fence, text("a", "m", ""), false), one.PutBlob(ctx, fence, blob, nil)} {
				if !errors.Is(err, want) {
					t.Errorf("%v: got %v, want %v", fence.IDs, err, want)
				}
			}
		}
		ofA, ofBoth, ofB := fence("a"), fence("b", "a"), fence("b")
		want(ofA, nil)
		if !must(other.Bury(ctx, "a")) || must(other.Bury(ctx, "a")) {
			t.Error("only the first burial has a claim to end")
		}
		want(ofA, cache.ErrForgotten)
		want(ofBoth, cache.ErrForgotten)
		want(ofB, nil)
		want(fence("a"), nil)
		check(t, other.Clear(ctx))
		want(ofB, cache.ErrForgotten)
		want(fence("a", "b"), nil)
	})
}

func TestStoreGenerationMovesOnlyWhenSomethingIsSuperseded(t *testing.T) {
	eachStore(t, func(t *testing.T, open func() cache.Store) {
		ctx, one, other := t.Context(), open(), open()
		answer := text("a", "m", "answer")
		answer.Topic = "question"
		for _, step := range []struct {
			name  string
			do    func() error
			moves bool
		}{
			{"a first text", func() error { return add(one, text("a", "ocr", "")) }, false},
			{"an answer", func() error { return add(one, answer) }, false},
			{"a second description", func() error { return add(one, text("a", "m", "")) }, true},
			{"deleting a text", func() error { return one.DeleteTexts(ctx, answer) }, true},
			{"clearing", func() error { return one.Clear(ctx) }, true},
			{"deleting a blob", func() error { return one.DeleteBlobs(ctx, "b") }, true},
		} {
			before := must(other.Generation(ctx))
			check(t, step.do())
			if moved := must(other.Generation(ctx)) != before; moved != step.moves {
				t.Errorf("%s: moved = %t", step.name, moved)
			}
		}
	})
}

func TestStoreClaims(t *testing.T) {
	eachStore(t, func(t *testing.T, open func() cache.Store) {
		ctx, one, other := t.Context(), open(), open()
		if !must(one.Claim(ctx, cache.Fence{}, "x", "one", time.Hour)) || must(other.Claim(ctx, cache.Fence{}, "x", "other", time.Hour)) {
			t.Fatal("the first claim must hold")
		}
		check(t, other.Release(ctx, "x", "other"))
		if must(other.Claim(ctx, cache.Fence{}, "x", "other", time.Hour)) || !must(one.Claim(ctx, cache.Fence{}, "x", "one", time.Millisecond)) {
			t.Fatal("only the holder may release or renew")
		}
		testenv.Eventually(t, "the lease runs out", func() bool { return must(other.Claim(ctx, cache.Fence{}, "x", "other", time.Hour)) })
		check(t, other.Release(ctx, "x", "other"))
		if !must(one.Claim(ctx, cache.Fence{}, "x", "one", time.Hour)) {
			t.Error("a released claim must be free")
		}
	})
}

func TestAClaimFromBeforeTheClockWasSetBackLapses(t *testing.T) {
	eachStore(t, func(t *testing.T, open func() cache.Store) {
		must(open().Claim(t.Context(), cache.Fence{}, "x", "dead", time.Hour))
		if !must(open().Claim(t.Context(), cache.Fence{}, "x", "alive", 4*time.Second)) {
			t.Error("a claim that ends an hour from now holds")
		}
	})
}

func TestStoreBlobs(t *testing.T) {
	eachStore(t, func(t *testing.T, open func() cache.Store) {
		ctx, one, other := t.Context(), open(), open()
		later := time.UnixMilli(time.Now().Add(time.Hour).UnixMilli())
		put := func(name, data string) error {
			return one.PutBlob(ctx, cache.Fence{}, cache.BlobInfo{Name: name, Meta: "of " + name, Expires: later}, []byte(data))
		}
		names := func(prefix string) (names []string) {
			for _, blob := range must(other.Blobs(ctx, prefix)) {
				names = append(names, blob.Name)
			}
			return slices.Sorted(slices.Values(names))
		}
		check(t, put("s/*", "old"), put("s/*", "\x00\xffnew"), put("s/b", ""), put("t/c", "c"), one.ExtendBlob(ctx, "s/absent", later))
		if got := must(other.Blob(ctx, "s/*")); string(got) != "\x00\xffnew" {
			t.Errorf("read %q", got)
		}
		if diff := cmp.Diff(cache.BlobInfo{Name: "s/*", Meta: "of s/*", Size: 5, Expires: later}, must(other.StatBlob(ctx, "s/*"))); diff != "" {
			t.Error(diff)
		}
		if all, literal := names("s/"), names("s/*"); strings.Join(all, " ") != "s/* s/b" || len(literal) != 1 {
			t.Errorf("listed %q and %q", all, literal)
		}

		check(t, one.DeleteBlobs(ctx, "s/*"), one.ExtendBlob(ctx, "s/b", time.Now().Add(-time.Second)))
		for _, name := range []string{"s/*", "s/b"} {
			_, readErr := other.Blob(ctx, name)
			if _, statErr := other.StatBlob(ctx, name); !errors.Is(readErr, cache.ErrNotFound) || !errors.Is(statErr, cache.ErrNotFound) {
				t.Errorf("%s: %v, %v", name, readErr, statErr)
			}
		}
		if check(t, one.Sweep(ctx)); !slices.Equal(names(""), []string{"t/c"}) {
			t.Errorf("left: %q", names(""))
		}
	})
}
