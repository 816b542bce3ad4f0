package sqlite

import (
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/dsh-vision/dsh-vision/cache"
)

func TestTextsAreSyncedAndClaimsAreNot(t *testing.T) {
	ctx := t.Context()
	store, err := Open(filepath.Join(t.TempDir(), "store.db"), slog.Default())
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	const full, normal = "2", "1"
	if _, err := store.open.writer.ExecContext(ctx, `
		CREATE TEMP TRIGGER synced AFTER INSERT ON texts WHEN (SELECT * FROM pragma_synchronous) <> `+full+`
			BEGIN SELECT RAISE(ABORT, 'a text was not synced'); END;
		CREATE TEMP TRIGGER quick AFTER INSERT ON claims WHEN (SELECT * FROM pragma_synchronous) <> `+normal+`
			BEGIN SELECT RAISE(ABORT, 'a claim waited for the disk'); END`); err != nil {
		t.Fatal(err)
	}
	if err := store.Add(ctx, cache.Fence{}, cache.Text{ID: "a"}, false); err != nil {
		t.Error(err)
	}
	if _, err := store.Claim(ctx, cache.Fence{}, "b", "me", time.Second); err != nil {
		t.Error(err)
	}
}
