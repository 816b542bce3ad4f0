package sqlite

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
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

const (
	nextGeneration = "UPDATE generation SET value = max(value + 1, ?1)"
	selectTexts    = "SELECT json FROM texts "
	textsOfID      = "WHERE id = ? ORDER BY seq"
	namesBetween   = "name BETWEEN ? AND ?"
)

// transaction runs statements until one of them fails.
type transaction struct {
	ctx context.Context
	tx  *sql.Tx
	err error
	// Parsing a statement costs more than running it, and a batch runs the same few many times.
	prepared map[string]*sql.Stmt
}

func (s *Store) write(ctx context.Context, level durability, statements func(*transaction)) error {
	return s.use(func(db *database) error {
		if db.unmigrated.Load() {
			if err := db.migrate(); err != nil {
				return err
			}
			db.unmigrated.Store(false)
		}
		return db.write(ctx, level, statements)
	})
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
	return run(ctx, tx, statements)
}

// read runs queries on the file as it is at one moment. Its context never ends, since one
// that can costs a goroutine for each query.
func (db *database) read(queries func(*transaction)) error {
	ctx := context.Background()
	tx, err := db.reader.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return err
	}
	return run(ctx, tx, queries)
}

func run(ctx context.Context, tx *sql.Tx, statements func(*transaction)) error {
	defer tx.Rollback() //nolint:errcheck // it does nothing after a commit
	t := &transaction{ctx: ctx, tx: tx, prepared: map[string]*sql.Stmt{}}
	statements(t)
	if t.err != nil {
		return t.err
	}
	return tx.Commit()
}

// fail keeps the first error.
func (t *transaction) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

// prepare returns a statement, which is of use only if the transaction has not failed.
func (t *transaction) prepare(query string) *sql.Stmt {
	if t.err == nil && t.prepared[query] == nil {
		t.prepared[query], t.err = t.tx.PrepareContext(t.ctx, query)
	}
	return t.prepared[query]
}

// exec runs a statement, and returns how many rows it changed.
func (t *transaction) exec(query string, args ...any) int64 {
	statement := t.prepare(query)
	if t.err != nil {
		return 0
	}
	result, err := statement.ExecContext(t.ctx, args...)
	if err != nil {
		t.err = err
		return 0
	}
	changed, _ := result.RowsAffected() // this driver always knows
	return changed
}

// errEnough is how a scan ends a query early without failing it.
var errEnough = errors.New("no more rows are needed")

// each calls scan for the rows of a query.
func (t *transaction) each(scan func(*sql.Rows) error, query string, args ...any) {
	statement := t.prepare(query)
	if t.err != nil {
		return
	}
	rows, err := statement.QueryContext(t.ctx, args...)
	if err == nil {
		err = scanRows(rows, scan)
	}
	if !errors.Is(err, errEnough) {
		t.fail(err)
	}
}

// scan reads the one value of a query.
func (t *transaction) scan(value any, query string, args ...any) {
	t.each(func(row *sql.Rows) error { return row.Scan(value) }, query, args...)
}

// column returns the values of a query with one column.
func column[T any](t *transaction, query string, args ...any) (values []T) {
	t.each(func(row *sql.Rows) error {
		var value T
		err := row.Scan(&value)
		values = append(values, value)
		return err
	}, query, args...)
	return values
}

func (t *transaction) texts(id string) (texts []cache.Text) {
	t.each(collectTexts(&texts, nil), selectTexts+textsOfID, id)
	return texts
}

// forgotten reports whether any of a fence's images has been.
func (t *transaction) forgotten(fence cache.Fence) (forgotten bool) {
	for _, name := range fence.Tombstones() {
		if !forgotten {
			t.scan(&forgotten, "SELECT count(*) FROM blobs WHERE name = ? AND CAST(meta AS INTEGER) > ?", name, fence.Generation)
		}
	}
	return forgotten
}

// check fails the transaction if the fence's images have been forgotten.
func (t *transaction) check(fence cache.Fence) {
	if t.forgotten(fence) {
		t.fail(cache.ErrForgotten)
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
	return scanRows(rows, scan)
}

func scanRows(rows *sql.Rows, scan func(*sql.Rows) error) error {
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
	err = eachRow(ctx, db, collectTexts(&texts, match), selectTexts+clause, args...)
	return texts, err
}

// collectTexts returns a scan that appends the texts that match, or with nil, all of them.
func collectTexts(texts *[]cache.Text, match func(cache.Text) bool) func(*sql.Rows) error {
	return func(row *sql.Rows) error {
		var encoded sql.RawBytes
		var text cache.Text
		if err := row.Scan(&encoded); err != nil {
			return err
		}
		err := json.Unmarshal(encoded, &text)
		if err == nil && (match == nil || match(text)) {
			*texts = append(*texts, text)
		}
		return err
	}
}

// queryBlobs describes the blobs of a condition that have not expired.
func (s *Store) queryBlobs(ctx context.Context, condition string, args ...any) (blobs []cache.BlobInfo, err error) {
	err = s.use(func(db *database) error {
		blobs, err = db.blobs(ctx, condition, args...)
		return err
	})
	return blobs, err
}

func (db *database) blobs(ctx context.Context, condition string, args ...any) (blobs []cache.BlobInfo, err error) {
	err = eachRow(ctx, db.reader, func(row *sql.Rows) error {
		var info cache.BlobInfo
		var expires int64
		err := row.Scan(&info.Name, &info.Meta, &info.Size, &expires)
		info.Expires = time.UnixMilli(expires)
		blobs = append(blobs, info)
		return err
	}, "SELECT * FROM blobs WHERE "+condition+" AND expires > ?", append(args, now())...)
	return blobs, err
}

func now() int64 {
	return time.Now().UnixMilli()
}
