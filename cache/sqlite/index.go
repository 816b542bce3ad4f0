package sqlite

import (
	"context"
	"database/sql"
	"errors"

	"github.com/dsh-vision/dsh-vision/cache"
)

// Index implements cache.Store.
func (s *Store) Index(ctx context.Context) (more bool, err error) {
	err = s.use(func(db *database) error {
		more, err = db.indexSome(ctx)
		return err
	})
	return more, err
}

// repeat takes steps until none is left. When ctx ends, the step under way is still finished and kept.
func repeat(ctx context.Context, step func(context.Context) (stepped bool, err error)) error {
	for ctx.Err() == nil {
		stepped, err := step(context.WithoutCancel(ctx))
		if err != nil || !stepped {
			return err
		}
	}
	return ctx.Err()
}

// indexSome takes one short step towards a full index, and reports whether there was one to take.
// Images too few to fill a segment stay out of it, and every search reads them.
func (db *database) indexSome(ctx context.Context) (stepped bool, err error) {
	db.indexing.Lock()
	defer db.indexing.Unlock()
	for _, step := range []func(context.Context) (bool, error){db.listSome, db.dropSegment, db.addSegment} {
		stepped, err = step(ctx)
		if stepped || err != nil {
			break
		}
	}
	return stepped, err
}

// dropSegment deletes one that tells of texts that have changed, if there is one. Its other images are indexed anew.
func (db *database) dropSegment(ctx context.Context) (dropped bool, err error) {
	err = db.reader.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM vacated)").Scan(&dropped)
	if err != nil || !dropped {
		return false, err
	}
	return true, db.write(ctx, unsynced, func(tx *transaction) {
		for _, number := range column[int](tx, "SELECT position / ? FROM vacated LIMIT 1", segmentSize) {
			first, last := number*segmentSize, (number+1)*segmentSize-1
			tx.exec("UPDATE history SET position = NULL WHERE position BETWEEN ? AND ?", first, last)
			tx.exec("DELETE FROM vacated WHERE position BETWEEN ? AND ?", first, last)
			for shard := range shardCount {
				tx.exec("DELETE FROM shards WHERE key = ?", shardKey(shard, number))
			}
		}
	})
}

// errChanged undoes a segment whose texts changed while it was being made.
var errChanged = errors.New("the texts have changed")

// member is an image as it was when its texts were read for a segment.
type member struct {
	id       string
	revision int64
}

// addSegment makes one, if enough images wait for it. It holds the write lock only to store it.
func (db *database) addSegment(ctx context.Context) (stepped bool, err error) {
	members, made, err := db.makeSegment()
	if err != nil || made == nil {
		return false, err
	}
	err = db.storeSegment(ctx, members, made)
	if errors.Is(err, errChanged) {
		return true, nil
	}
	return true, err
}

// makeSegment reads the oldest images outside the index. The segment is nil if they are too few.
func (db *database) makeSegment() (members []member, made segment, err error) {
	err = db.read(func(tx *transaction) {
		tx.each(func(row *sql.Rows) error {
			var next member
			err := row.Scan(&next.id, &next.revision)
			members = append(members, next)
			return err
		}, "SELECT id, revision FROM history WHERE position ISNULL ORDER BY seen LIMIT ?", segmentSize)
		if len(members) < segmentSize {
			return
		}
		made = segment{}
		for place, image := range members {
			made.add(byte(place), cache.Searchable(tx.texts(image.id)))
		}
	})
	return members, made, err
}

// storeSegment fails with errChanged if a member has changed, or another process has indexed it.
func (db *database) storeSegment(ctx context.Context, members []member, made segment) error {
	shards := made.shards()
	return db.write(ctx, unsynced, func(tx *transaction) {
		number := tx.freeSegment()
		for place, image := range members {
			placed := tx.exec("UPDATE history SET position = ? WHERE id = ? AND revision = ? AND position ISNULL", number*segmentSize+place, image.id, image.revision)
			if placed == 0 {
				tx.fail(errChanged)
			}
		}
		for shard, lists := range shards {
			tx.exec("INSERT INTO shards VALUES (?, ?)", shardKey(shard, number), lists)
		}
	})
}

// segments returns the numbers of those that are stored, in order. They are the keys of shard 0.
func (t *transaction) segments() []int {
	return column[int](t, "SELECT key FROM shards WHERE key < ? ORDER BY key", shardKey(1, 0))
}

// freeSegment returns the lowest number that none has.
func (t *transaction) freeSegment() (free int) {
	for _, number := range t.segments() {
		if number == free {
			free++
		}
	}
	return free
}
