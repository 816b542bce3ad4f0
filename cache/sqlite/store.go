package sqlite

import (
	"context"
	"encoding/json"
	"time"

	"github.com/dsh-vision/dsh-vision/cache"
)

var _ cache.Store = (*Store)(nil)

const nextGeneration = "UPDATE generation SET value = value + 1"

// Texts implements cache.Store.
func (s *Store) Texts(ctx context.Context, id string) ([]cache.Text, error) {
	texts, err := queryAll(ctx, s.reader, scanText, "SELECT json FROM texts WHERE id = ? ORDER BY seq", id)
	return texts, s.checked(err)
}

// Add implements cache.Store.
func (s *Store) Add(ctx context.Context, text cache.Text) error {
	return s.AddAll(ctx, []cache.Text{text})
}

// AddAll is Add for many texts, in one transaction.
func (s *Store) AddAll(ctx context.Context, texts []cache.Text) error {
	var statements []statement
	for _, text := range texts {
		encoded, err := json.Marshal(text)
		if err != nil {
			return err
		}
		statements = append(statements,
			statement{nextGeneration + " WHERE ?1 = '' AND EXISTS (SELECT 1 FROM texts WHERE id = ?2)", []any{text.Topic, text.ID}},
			statement{"INSERT INTO texts (id, slot, json) VALUES (?, ?, ?) ON CONFLICT DO NOTHING", []any{text.ID, text.Slot(), string(encoded)}})
	}
	return s.writeToDisk(ctx, statements...)
}

// Forget implements cache.Store.
func (s *Store) Forget(ctx context.Context, id string) error {
	removal := statement{"DELETE FROM texts WHERE id = ?", []any{id}}
	if id == "" {
		removal = statement{query: "DELETE FROM texts"}
	}
	return s.writeToDisk(ctx, removal, statement{query: nextGeneration})
}

// CountTexts implements cache.Store.
func (s *Store) CountTexts(ctx context.Context) (count int, err error) {
	err = s.reader.QueryRowContext(ctx, "SELECT count(DISTINCT id) FROM texts").Scan(&count)
	return count, s.checked(err)
}

// Generation implements cache.Store.
func (s *Store) Generation(ctx context.Context) (generation int64, err error) {
	// A context that can end costs a goroutine in the driver, more than this read does.
	err = s.generation.QueryRowContext(context.WithoutCancel(ctx)).Scan(&generation)
	return generation, s.checked(err)
}

// Claim implements cache.Store.
func (s *Store) Claim(ctx context.Context, name, holder string, lease time.Duration) (bool, error) {
	now := time.Now()
	result, err := s.writer.ExecContext(ctx, `
		INSERT INTO claims VALUES (?1, ?2, ?3)
		ON CONFLICT DO UPDATE SET holder = ?2, expires = ?3 WHERE holder = ?2 OR expires <= ?4`,
		name, holder, now.Add(lease).UnixMilli(), now.UnixMilli())
	if err != nil {
		return false, s.checked(err)
	}
	changed, err := result.RowsAffected()
	return changed == 1, err
}

// Release implements cache.Store.
func (s *Store) Release(ctx context.Context, name, holder string) error {
	return s.write(ctx, statement{"DELETE FROM claims WHERE name = ? AND holder = ?", []any{name, holder}})
}

// PutBlob implements cache.Store.
func (s *Store) PutBlob(ctx context.Context, info cache.BlobInfo, data []byte) error {
	return s.write(ctx,
		statement{"REPLACE INTO blobs VALUES (?, ?, ?, ?)", []any{info.Name, info.Meta, len(data), info.Expires.UnixMilli()}},
		statement{"REPLACE INTO blob_data VALUES (?, ?)", []any{info.Name, data}})
}

// Blob implements cache.Store.
func (s *Store) Blob(ctx context.Context, name string) (data []byte, err error) {
	err = s.reader.QueryRowContext(ctx, "SELECT data FROM blobs JOIN blob_data USING (name) WHERE name = ? AND expires > ?", name, now()).Scan(&data)
	return data, s.checked(err)
}

// StatBlob implements cache.Store.
func (s *Store) StatBlob(ctx context.Context, name string) (cache.BlobInfo, error) {
	info, err := scanBlob(s.reader.QueryRowContext(ctx, "SELECT * FROM blobs WHERE name = ? AND expires > ?", name, now()))
	return info, s.checked(err)
}

// ExtendBlob implements cache.Store.
func (s *Store) ExtendBlob(ctx context.Context, name string, expires time.Time) error {
	return s.write(ctx, statement{"UPDATE blobs SET expires = ? WHERE name = ? AND expires > ?", []any{expires.UnixMilli(), name, now()}})
}

// Blobs implements cache.Store.
func (s *Store) Blobs(ctx context.Context, prefix string) ([]cache.BlobInfo, error) {
	blobs, err := queryAll(ctx, s.reader, scanBlob, "SELECT * FROM blobs WHERE name BETWEEN ? AND ? AND expires > ?", prefix, prefix+"\U0010ffff", now())
	return blobs, s.checked(err)
}

// DeleteBlobs implements cache.Store.
func (s *Store) DeleteBlobs(ctx context.Context, names ...string) error {
	statements := []statement{{query: nextGeneration}}
	for _, name := range names {
		statements = append(statements, statement{"DELETE FROM blobs WHERE name = ?", []any{name}})
	}
	return s.write(ctx, statements...)
}

// Sweep implements cache.Store.
func (s *Store) Sweep(ctx context.Context) error {
	if err := s.write(ctx,
		statement{"DELETE FROM blobs WHERE expires <= ?", []any{now()}},
		statement{"DELETE FROM claims WHERE expires <= ?", []any{now()}}); err != nil {
		return err
	}
	// The vacuum frees one page for each row that is read from it.
	for _, pragma := range []string{"PRAGMA incremental_vacuum", "PRAGMA wal_checkpoint(TRUNCATE)"} {
		if _, err := queryAll(ctx, s.writer, func(row) (any, error) { return nil, nil }, pragma); err != nil {
			return s.checked(err)
		}
	}
	return nil
}

func scanText(r row) (text cache.Text, err error) {
	var encoded []byte
	if err = r.Scan(&encoded); err == nil {
		err = json.Unmarshal(encoded, &text)
	}
	return text, err
}

func scanBlob(r row) (info cache.BlobInfo, err error) {
	var expires int64
	err = r.Scan(&info.Name, &info.Meta, &info.Size, &expires)
	info.Expires = time.UnixMilli(expires)
	return info, err
}

func now() int64 {
	return time.Now().UnixMilli()
}
