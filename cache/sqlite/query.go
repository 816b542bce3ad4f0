package sqlite

import (
	"context"
	"database/sql"
)

type statement struct {
	query string
	args  []any
}

// write runs statements as one transaction, which survives a crash but perhaps not a power cut.
func (s *Store) write(ctx context.Context, statements ...statement) error {
	return s.checked(transact(ctx, s.writer, statements))
}

// writeToDisk is write with a sync, for texts: one that is lost would come
// back in other words. Claims and blobs are not worth that wait.
func (s *Store) writeToDisk(ctx context.Context, statements ...statement) error {
	conn, err := s.writer.Conn(ctx)
	if err != nil {
		return s.checked(err)
	}
	defer conn.Close()
	if _, err := conn.ExecContext(ctx, "PRAGMA synchronous = FULL"); err != nil {
		return s.checked(err)
	}
	defer conn.ExecContext(context.WithoutCancel(ctx), "PRAGMA synchronous = NORMAL") //nolint:errcheck // FULL is only slower
	return s.checked(transact(ctx, conn, statements))
}

type beginner interface {
	BeginTx(ctx context.Context, options *sql.TxOptions) (*sql.Tx, error)
}

func transact(ctx context.Context, db beginner, statements []statement) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after a commit
	for _, next := range statements {
		if _, err := tx.ExecContext(ctx, next.query, next.args...); err != nil {
			return err
		}
	}
	return tx.Commit()
}

type row interface{ Scan(into ...any) error }

// queryAll returns the rows of a query; on an error, those before it.
func queryAll[T any](ctx context.Context, db *sql.DB, scan func(row) (T, error), query string, args ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		next, err := scan(rows)
		if err != nil {
			return all, err
		}
		all = append(all, next)
	}
	return all, rows.Err()
}
