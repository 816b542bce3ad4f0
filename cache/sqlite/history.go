package sqlite

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/dsh-vision/dsh-vision/cache"
)

// listedPerWrite bounds how long a new text waits behind the listing of others.
const listedPerWrite = 200

// See implements cache.Store.
func (s *Store) See(ctx context.Context, sightings ...cache.FencedSighting) error {
	return s.write(ctx, unsynced, func(tx *transaction) {
		var generation int64
		tx.scan(&generation, "SELECT value FROM generation")
		for _, sighting := range sightings {
			// No tombstone is later than the store's generation.
			if sighting.Generation < generation && tx.forgotten(sighting.Fence()) {
				continue
			}
			seen, servedAt := sighting.Times()
			served, _ := json.Marshal(sighting.Served) // its fields are all plain
			tx.exec(`
				INSERT INTO history (id, seen, served, served_at) VALUES (?1, ?2, ?3, ?4)
				ON CONFLICT DO UPDATE SET seen = max(seen, ?2), served = iif(?4 >= served_at, ?3, served), served_at = max(served_at, ?4)`,
				sighting.ID, seen, string(served), servedAt)
		}
	})
}

// Unlist implements cache.Store.
func (s *Store) Unlist(ctx context.Context, ids ...string) (found bool, err error) {
	err = s.write(ctx, synced, func(tx *transaction) {
		for _, id := range ids {
			found = tx.exec("DELETE FROM history WHERE id = ?", id)+tx.exec("DELETE FROM unlisted WHERE id = ?", id) > 0 || found
		}
	})
	return found, err
}

// listSome brings the history up to date with some of the images that have new texts, and reports whether there were any.
func (db *database) listSome(ctx context.Context) (listed bool, err error) {
	err = db.reader.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM unlisted)").Scan(&listed)
	if err != nil || !listed {
		return false, err
	}
	return true, db.write(ctx, unsynced, func(tx *transaction) {
		for _, id := range column[string](tx, "SELECT id FROM unlisted LIMIT ?", listedPerWrite) {
			listing := cache.ListingOf(tx.texts(id)...)
			tx.add(listing.Links...)
			for _, link := range listing.Links {
				tx.exec("INSERT INTO history (id, page) VALUES (?, TRUE) ON CONFLICT DO UPDATE SET page = TRUE", link.Topic)
			}
			tx.exec(`
				INSERT INTO history (id, seen) VALUES (?1, iif(?2, ?2, ?3))
				ON CONFLICT DO UPDATE SET position = NULL, revision = random(),
					seen = CASE WHEN seen = 0 THEN excluded.seen WHEN served ISNULL THEN max(seen, ?2) ELSE seen END`,
				id, listing.Created, time.Now().UnixMicro())
			tx.exec("DELETE FROM unlisted WHERE id = ?", id)
		}
	})
}

// History implements cache.Store.
func (s *Store) History(ctx context.Context, words []cache.Word, after cache.Cursor, yield func(cache.Record) bool) error {
	return s.use(func(db *database) error {
		catchUp := db.listSome
		if len(words) > 0 {
			catchUp = db.indexSome
		}
		if err := repeat(ctx, catchUp); err != nil {
			return err
		}
		return db.read(func(tx *transaction) {
			query, filter := everyImage, any(nil)
			if len(words) > 0 {
				query, filter = tx.candidates(words).query()
			}
			tx.each(func(row *sql.Rows) error {
				var id string
				if err := errors.Join(row.Scan(&id), ctx.Err()); err != nil {
					return err
				}
				record := tx.record(id)
				if tx.err != nil || !yield(record) {
					return errEnough
				}
				return nil
			}, query+" ORDER BY seen DESC, id DESC", filter, after.Seen, after.ID)
		})
	})
}

// The queries for a walk down the history. Each takes a filter, and then a cursor.
const (
	selectAfter = "SELECT id FROM history INDEXED BY "
	whereAfter  = " WHERE (seen, id) < (?2, ?3) AND seen > 0 AND "

	everyImage = selectAfter + "history_by_seen" + whereAfter + "(NOT page OR served NOTNULL)"
	// The filter has a byte for each position.
	manyImages = selectAfter + "history_by_seen" + whereAfter + "substr(?1, position + 1, 1) IS NOT x'00'"
	// The filter is a JSON array of positions, with null for the images that have none.
	fewImages = "SELECT id FROM (SELECT value FROM json_each(?1)) CROSS JOIN history INDEXED BY history_by_position" + whereAfter + "position IS value"
)

func (t *transaction) record(id string) cache.Record {
	record := cache.Record{Sighting: cache.Sighting{ID: id}, Texts: t.texts(id)}
	t.each(func(row *sql.Rows) error {
		var seen int64
		var served []byte
		if err := row.Scan(&seen, &served); err != nil {
			return err
		}
		record.Seen = time.UnixMicro(seen)
		return json.Unmarshal(served, &record.Served)
	}, "SELECT seen, ifnull(served, '{}') FROM history WHERE id = ?", id)
	return record
}
