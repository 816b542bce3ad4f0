package sqlite

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"github.com/dsh-vision/dsh-vision/cache"
)

// durability is a value of SQLite's synchronous setting.
type durability string

const (
	// unsynced survives a crash, but perhaps not a power cut. Claims and blobs are not worth the wait for more.
	unsynced durability = "NORMAL"
	// synced is for texts and for forgetting: a lost text would come back in other words.
	synced durability = "FULL"
)

const nextGeneration = "UPDATE generation SET value = max(value + 1, ?1)"

// transaction runs statements until one of them fails.
type transaction struct {
	ctx context.Context
	tx  *sql.Tx
	err error
}

func (s *Store) write(ctx context.Context, level durability, statements func(*transaction)) error {
	return s.use(func(db *database) error { return db.write(ctx, level, statements) })
}

func (db *database) write(ctx context.Context, level durability, statements func(*transaction)) error {
	conn, err := db.writer.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := conn.ExecContext(ctx, "PRAGMA synchronous = "+string(level)); err != nil {
		return err
	}
	tx, err := conn.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after a commit
	t := &transaction{ctx: ctx, tx: tx}
	statements(t)
	if t.err != nil {
		return t.err
	}
	return tx.Commit()
}

// exec runs a statement, and returns how many rows it changed.
func (t *transaction) exec(query string, args ...any) int64 {
	if t.err != nil {
		return 0
	}
	result, err := t.tx.ExecContext(t.ctx, query, args...)
	if err != nil {
		t.err = err
		return 0
	}
	changed, _ := result.RowsAffected() // this driver always knows
	return changed
}

// check fails the transaction if the fence's images have been forgotten.
func (t *transaction) check(fence cache.Fence) {
	for _, name := range fence.Tombstones() {
		var forgotten bool
		if t.err == nil {
			t.err = t.tx.QueryRowContext(t.ctx, "SELECT count(*) FROM blobs WHERE name = ? AND CAST(meta AS INTEGER) > ?", name, fence.Generation).Scan(&forgotten)
		}
		if forgotten {
			t.err = cache.ErrForgotten
		}
	}
}

func (t *transaction) add(texts ...cache.Text) {
	for _, text := range texts {
		encoded, _ := json.Marshal(text) // its fields are all plain
		t.exec("INSERT INTO texts (id, slot, json) VALUES (?, ?, ?) ON CONFLICT DO NOTHING", text.ID, text.Slot(), string(encoded))
	}
}

func (t *transaction) nextGeneration() {
	t.exec(nextGeneration, time.Now().UnixMicro())
}

func (t *transaction) bury(ids ...string) {
	t.nextGeneration()
	for _, id := range ids {
		t.exec("REPLACE INTO blobs SELECT ?, value, 0, ? FROM generation", cache.Tombstone(id), time.Now().Add(cache.TombstoneLife).UnixMilli())
	}
}

// eachRow calls scan for the rows of a query, until one of them fails.
func eachRow(ctx context.Context, db *sql.DB, scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// queryTexts returns the texts of a clause that match, or with nil, all of them.
// On an error it returns those before it.
func queryTexts(ctx context.Context, db *sql.DB, match func(cache.Text) bool, clause string, args ...any) (texts []cache.Text, err error) {
	err = eachRow(ctx, db, func(row *sql.Rows) error {
		var encoded sql.RawBytes
		var text cache.Text
		if err := row.Scan(&encoded); err != nil {
			return err
		}
		err := json.Unmarshal(encoded, &text)
		if err == nil && (match == nil || match(text)) {
			texts = append(texts, text)
		}
		return err
	}, "SELECT json FROM texts "+clause, args...)
	return texts, err
}

// queryBlobs describes the blobs of a condition that have not expired.
func (s *Store) queryBlobs(ctx context.Context, condition string, args ...any) (blobs []cache.BlobInfo, err error) {
	err = s.use(func(db *database) error {
		return eachRow(ctx, db.reader, func(row *sql.Rows) error {
			var info cache.BlobInfo
			var expires int64
			err := row.Scan(&info.Name, &info.Meta, &info.Size, &expires)
			info.Expires = time.UnixMilli(expires)
			blobs = append(blobs, info)
			return err
		}, "SELECT * FROM blobs WHERE "+condition+" AND expires > ?", append(args, now())...)
	})
	return blobs, err
}

func now() int64 {
	return time.Now().UnixMilli()
}
