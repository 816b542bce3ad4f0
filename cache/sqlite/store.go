package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/dsh-vision/dsh-vision/cache"
)

var _ cache.Store = (*Store)(nil)

// lastRune ends the range of the names that begin with a prefix.
const lastRune = "\U0010ffff"

// Texts implements cache.Store.
func (s *Store) Texts(ctx context.Context, id string) (texts []cache.Text, err error) {
	err = s.use(func(db *database) error {
		texts, err = queryTexts(ctx, db.reader, nil, textsOfID, id)
		return err
	})
	return texts, err
}

// FindTexts implements cache.Store.
func (s *Store) FindTexts(ctx context.Context, match func(cache.Text) bool) (texts []cache.Text, err error) {
	err = s.use(func(db *database) error {
		texts, err = queryTexts(ctx, db.reader, match, "")
		return err
	})
	return texts, err
}

// Add implements cache.Store.
func (s *Store) Add(ctx context.Context, fence cache.Fence, text cache.Text, replace bool) error {
	return s.write(ctx, synced, func(tx *transaction) {
		tx.check(fence)
		if text.Topic == "" {
			tx.exec(nextGeneration+" WHERE EXISTS (SELECT 1 FROM texts WHERE id = ?2)", time.Now().UnixMicro(), text.ID)
		}
		if replace {
			tx.exec("DELETE FROM texts WHERE id = ? AND instr(slot, ?) = 1", text.ID, text.TopicSlots())
		}
		tx.add(text)
	})
}

// DeleteTexts implements cache.Store.
func (s *Store) DeleteTexts(ctx context.Context, texts ...cache.Text) error {
	return s.write(ctx, synced, func(tx *transaction) {
		tx.nextGeneration()
		for _, text := range texts {
			tx.exec("DELETE FROM texts WHERE id = ? AND slot = ?", text.ID, text.Slot())
		}
	})
}

// CountTexts implements cache.Store.
func (s *Store) CountTexts(ctx context.Context) (count int, err error) {
	err = s.use(func(db *database) error {
		return db.reader.QueryRowContext(ctx, "SELECT count(DISTINCT id) FROM texts").Scan(&count)
	})
	return count, err
}

// Generation implements cache.Store.
func (s *Store) Generation(context.Context) (generation int64, err error) {
	// A context that can end costs a goroutine in the driver, more than this read does.
	err = s.use(func(db *database) error { return db.generation.QueryRow().Scan(&generation) })
	return generation, err
}

// Claim implements cache.Store.
func (s *Store) Claim(ctx context.Context, fence cache.Fence, name, holder string, lease time.Duration) (taken bool, err error) {
	err = s.write(ctx, unsynced, func(tx *transaction) {
		tx.check(fence)
		now := time.Now() // under the write lock, so that no other claim is later
		taken = tx.exec(`
			INSERT INTO claims VALUES (?1, ?2, ?3)
			ON CONFLICT DO UPDATE SET holder = ?2, expires = ?3 WHERE holder = ?2 OR expires <= ?4 OR expires > ?3`,
			name, holder, now.Add(lease).UnixMilli(), now.UnixMilli()) == 1
	})
	return taken && err == nil, err
}

// Release implements cache.Store.
func (s *Store) Release(ctx context.Context, name, holder string) error {
	return s.write(ctx, unsynced, func(tx *transaction) {
		tx.exec("DELETE FROM claims WHERE name = ? AND holder = ?", name, holder)
	})
}

// Bury implements cache.Store.
func (s *Store) Bury(ctx context.Context, ids ...string) (claimed bool, err error) {
	err = s.write(ctx, synced, func(tx *transaction) {
		tx.bury(ids...)
		for _, id := range ids {
			claimed = tx.exec("DELETE FROM claims WHERE name BETWEEN ? AND ?", id, id+lastRune) > 0 || claimed
		}
	})
	return claimed, err
}

// Clear implements cache.Store.
func (s *Store) Clear(ctx context.Context) error {
	return s.write(ctx, synced, func(tx *transaction) {
		tx.exec("DELETE FROM history; DELETE FROM unlisted; DELETE FROM shards; DELETE FROM vacated")
		tx.exec("DELETE FROM texts; DELETE FROM claims; DELETE FROM blobs")
		tx.bury(cache.EveryImage)
	})
}

// Purge implements cache.Store. SQLite zeroes a row that it deletes, but not
// the copies that it left when it moved the row, so the file is written anew.
func (s *Store) Purge(ctx context.Context) (remains string, err error) {
	if err := errors.Join(s.Sweep(ctx), s.removeDamaged()); err != nil {
		return "", err
	}
	err = s.use(func(db *database) error {
		if err := repeat(ctx, db.dropSegment); err != nil {
			return err
		}
		if _, err := db.writer.ExecContext(ctx, "VACUUM"); err != nil {
			remains = fmt.Sprintf("A fragment may remain in %s, which could not be written anew: %v.", s.path, err)
		}
		return db.emptyJournal(ctx)
	})
	return remains, err
}

// PutBlob implements cache.Store.
func (s *Store) PutBlob(ctx context.Context, fence cache.Fence, info cache.BlobInfo, data []byte) error {
	return s.write(ctx, unsynced, func(tx *transaction) {
		tx.check(fence)
		tx.exec("REPLACE INTO blobs VALUES (?, ?, ?, ?)", info.Name, info.Meta, len(data), info.Expires.UnixMilli())
		tx.exec("REPLACE INTO blob_data VALUES (?, ?)", info.Name, data)
	})
}

// Blob implements cache.Store.
func (s *Store) Blob(ctx context.Context, name string) (data []byte, err error) {
	err = s.use(func(db *database) error {
		return db.reader.QueryRowContext(ctx, "SELECT data FROM blobs JOIN blob_data USING (name) WHERE name = ? AND expires > ?", name, now()).Scan(&data)
	})
	return data, err
}

// StatBlob implements cache.Store.
func (s *Store) StatBlob(ctx context.Context, name string) (cache.BlobInfo, error) {
	return cache.FirstBlob(s.queryBlobs(ctx, "name = ?", name))
}

// ExtendBlob implements cache.Store.
func (s *Store) ExtendBlob(ctx context.Context, name string, expires time.Time) error {
	return s.write(ctx, unsynced, func(tx *transaction) {
		tx.exec("UPDATE blobs SET expires = ? WHERE name = ? AND expires > ?", expires.UnixMilli(), name, now())
	})
}

// Blobs implements cache.Store.
func (s *Store) Blobs(ctx context.Context, prefix string) ([]cache.BlobInfo, error) {
	return s.queryBlobs(ctx, namesBetween, prefix, prefix+lastRune)
}

// DeleteBlobs implements cache.Store.
func (s *Store) DeleteBlobs(ctx context.Context, names ...string) error {
	return s.write(ctx, unsynced, func(tx *transaction) {
		tx.nextGeneration()
		for _, name := range names {
			tx.exec("DELETE FROM blobs WHERE name = ?", name)
		}
	})
}

// Sweep implements cache.Store. It also empties the journal.
func (s *Store) Sweep(ctx context.Context) error {
	err := s.write(ctx, unsynced, func(tx *transaction) {
		tx.exec("DELETE FROM blobs WHERE expires <= ?", now())
		tx.exec("DELETE FROM claims WHERE expires <= ?", now())
	})
	if err != nil {
		return err
	}
	return s.use(func(db *database) error {
		// The vacuum frees one page for each row that is read from it.
		if err := eachRow(ctx, db.writer, func(*sql.Rows) error { return nil }, "PRAGMA incremental_vacuum"); err != nil {
			return err
		}
		return db.emptyJournal(ctx)
	})
}

func (db *database) emptyJournal(ctx context.Context) error {
	// SQLite waits for readers and writers, but gives up at once on another process's checkpoint.
	for giveUp := time.Now().Add(10 * time.Second); time.Now().Before(giveUp); time.Sleep(20 * time.Millisecond) {
		var busy bool
		err := db.writer.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, new(int), new(int))
		if err != nil || !busy {
			return err
		}
	}
	return errors.New("another program is using the store, so its journal still holds what was deleted; end that program and try again")
}
