package sqlite

import (
	"context"
	_ "embed"
	"time"

	"github.com/dsh-vision/dsh-vision/cache"
)

const format = 2

var (
	//go:embed schema.sql
	firstSchema string
	//go:embed history.sql
	historySchema string
)

// migrate brings the file to the present format. Each step is one transaction, so a
// failed one can be tried again. No text is read: listSome does that later, a few at a time.
func (db *database) migrate() error {
	var found int
	if err := db.writer.QueryRow("PRAGMA user_version").Scan(&found); err != nil {
		return err
	}
	switch {
	case found > format:
		return cache.ErrNewerFormat
	case found == format:
		return nil
	case found == 0:
		_, err := db.writer.Exec("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; BEGIN;"+firstSchema+nextGeneration+"; COMMIT", time.Now().UnixMicro())
		if err != nil {
			return err
		}
	}

	ctx := context.Background()
	originals, err := db.blobs(ctx, namesBetween, cache.OriginalsPrefix, cache.OriginalsPrefix+lastRune)
	if err != nil {
		return err
	}
	return db.write(ctx, unsynced, func(tx *transaction) {
		tx.exec(historySchema)
		for _, original := range originals {
			place := cache.PlaceOfOriginal(original)
			tx.exec(`
				INSERT INTO history (id, seen) SELECT ?1, ?2
				WHERE NOT EXISTS (SELECT 1 FROM texts WHERE id = ?1) AND EXISTS (SELECT 1 FROM blobs WHERE name = ?3)
				ON CONFLICT DO UPDATE SET seen = max(seen, ?2)`, place.ID, place.Seen, original.Name)
		}
	})
}
