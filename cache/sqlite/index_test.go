package sqlite

import (
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"testing"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

// The hashes are stored, so one that changes needs a new format.
func TestGramsKeepTheirHashes(t *testing.T) {
	var got []gram
	for g := range grams("a报错") {
		got = append(got, g)
	}
	if want := []gram{0x10ffb37, 0x10e8612, 0x1e60a3e, 0x1081137, 0x7c0fa0, 0xd6b7b0}; !slices.Equal(got, want) {
		t.Errorf("got %#v", got)
	}
}

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// nearlyASegment returns a store that lacks one image for its first segment.
func nearlyASegment(t *testing.T, dir string) *Store {
	store, err := Open(filepath.Join(dir, "store.db"), slog.Default())
	check(t, err)
	t.Cleanup(func() { store.Close() })
	check(t, store.write(t.Context(), unsynced, func(tx *transaction) {
		for n := range segmentSize - 1 {
			tx.add(cache.Text{ID: fmt.Sprint(n), Body: fmt.Sprint(uint64(n) * 0x9e3779b97f4a7c15)})
		}
	}))
	return store
}

func TestATextThatIsDeletedWhileItIsIndexedStaysOut(t *testing.T) {
	ctx, store, text := t.Context(), nearlyASegment(t, t.TempDir()), cache.Text{ID: "a", Body: "secret"}
	check(t, store.Add(ctx, cache.Fence{}, text, false), repeat(ctx, store.open.listSome))
	members, made, err := store.open.makeSegment()
	check(t, err, store.DeleteTexts(ctx, text))
	if err := store.open.storeSegment(ctx, members, made); !errors.Is(err, errChanged) {
		t.Errorf("got %v", err)
	}
}

func TestAPurgeLeavesNothingOfATextInTheIndex(t *testing.T) {
	const secret = "zqxj-口令"
	ctx, dir := t.Context(), t.TempDir()
	store := nearlyASegment(t, dir)
	// The index holds hashes, which a scan for the words would miss.
	shardsWithSecret := func() (shards []string) {
		check(t, store.open.read(func(tx *transaction) {
			for g := range grams(secret) {
				for _, shard := range column[[]byte](tx, "SELECT lists FROM shards WHERE key >> 32 = ?", g.shard()) {
					if placesIn(shard, g) != (places{}) {
						shards = append(shards, string(shard))
					}
				}
			}
		}))
		return shards
	}
	text := cache.Text{ID: "img_secret", Body: secret}

	for _, forget := range []func() error{
		func() error {
			deleteErr := store.DeleteTexts(ctx, text)
			_, err := store.Unlist(ctx, text.ID)
			return errors.Join(deleteErr, err)
		},
		func() error { return store.Clear(ctx) },
	} {
		check(t, store.Add(ctx, cache.Fence{}, text, false), repeat(ctx, store.Index))
		// A shard of a few bytes could be anywhere in a file by chance.
		traces := slices.DeleteFunc(shardsWithSecret(), func(shard string) bool { return len(shard) < 12 })
		if len(traces) == 0 || testenv.FileHolding(t, dir, traces...) == "" {
			t.Fatal("the text was not indexed")
		}
		check(t, forget())
		_, err := store.Purge(ctx)
		check(t, err)
		if file := testenv.FileHolding(t, dir, append(traces, "zqxj", "口令", text.ID)...); file != "" || shardsWithSecret() != nil {
			t.Errorf("%q or the index still has some of it", file)
		}
	}
}
