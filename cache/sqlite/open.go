// Package sqlite is the embedded store: one file that the server and the
// commands can use at once.
package sqlite

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/dsh-vision/dsh-vision/cache"
)

const format = 1

//go:embed schema.sql
var schema string

// Store implements cache.Store.
type Store struct {
	path string
	// With one connection, writers queue in Go and not in SQLite's sleeping busy handler.
	writer *sql.DB
	reader *sql.DB
	// Every request with an image runs this.
	generation *sql.Stmt
}

// Open opens the store at path, or creates it. A damaged one is set aside.
func Open(ctx context.Context, path string, log *slog.Logger) (*Store, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, fmt.Errorf("open the store: %w", err)
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return nil, fmt.Errorf("open the store: %w", err)
	}
	defer lock.Close()

	if _, err := os.Stat(damageMark(path)); err != nil {
		if store, err := open(ctx, path); !isDamage(err) {
			return store, err
		}
	}
	aside, err := setAside(path)
	if err != nil {
		return nil, fmt.Errorf("set the damaged store aside: %w", err)
	}
	store, err := open(ctx, path)
	if err == nil {
		log.Error("the store was damaged; a new one has begun", "keptAs", aside, "textsRecovered", store.salvage(ctx, aside))
	}
	return store, err
}

func open(ctx context.Context, path string) (_ *Store, err error) {
	// SQLite would create the file readable by all. Its journal copies this mode.
	// A file that exists must not be opened here: closing it would drop SQLite's locks.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		file.Close()
	}
	s := &Store{path: path, writer: connect(path, 1), reader: connect(path, 4)}
	defer func() {
		if err != nil {
			s.Close()
			err = fmt.Errorf("open the store %s: %w", path, err)
		}
	}()

	var found int
	if err := s.writer.QueryRowContext(ctx, "PRAGMA user_version").Scan(&found); err != nil {
		return nil, err
	}
	if found > format {
		return nil, cache.ErrNewerFormat
	}
	if found == 0 {
		if _, err := s.writer.ExecContext(ctx, "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; BEGIN;"+schema+"COMMIT"); err != nil {
			return nil, err
		}
	}
	s.generation, err = s.reader.PrepareContext(ctx, "SELECT value FROM generation")
	return s, err
}

func connect(path string, connections int) *sql.DB {
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: url.Values{
		"_txlock": {"immediate"},
		"_pragma": {"busy_timeout(10000)", "synchronous(NORMAL)", "foreign_keys(ON)", "secure_delete(ON)", "journal_size_limit(8388608)", "cache_size(-1024)"},
	}.Encode()}
	db, _ := sql.Open("sqlite", address.String()) // fails only for an unknown driver
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db
}

// Close closes the store.
func (s *Store) Close() error {
	return errors.Join(s.reader.Close(), s.writer.Close())
}

func isDamage(err error) bool {
	failure, ok := errors.AsType[*driver.Error](err)
	return ok && (failure.Code()&0xff == codes.SQLITE_CORRUPT || failure.Code()&0xff == codes.SQLITE_NOTADB)
}

func damageMark(path string) string {
	return path + ".is-damaged"
}

// checked passes an error on, and marks the store if it shows damage. Checking
// every page at start would take seconds, so damage is found when it is met.
func (s *Store) checked(err error) error {
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return cache.ErrNotFound
	case isDamage(err):
		return errors.Join(fmt.Errorf("%s is damaged; restart dsh-vision to set it aside: %w", s.path, err), os.WriteFile(damageMark(s.path), nil, 0o600))
	}
	return err
}

func setAside(path string) (string, error) {
	aside := path + ".damaged-" + time.Now().Format("20060102-150405.000")
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if err := os.Rename(path+suffix, aside+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return aside, os.RemoveAll(damageMark(path))
}

// salvage copies the texts that can still be read from a damaged store.
func (s *Store) salvage(ctx context.Context, path string) (recovered int) {
	damaged := connect(path, 1)
	defer damaged.Close()
	// A scan stops at the first bad page, so come at it from both ends.
	texts, err := queryAll(ctx, damaged, scanText, "SELECT json FROM texts ORDER BY seq")
	if err != nil {
		tail, _ := queryAll(ctx, damaged, scanText, "SELECT json FROM texts ORDER BY seq DESC")
		slices.Reverse(tail)
		texts = append(texts, tail...)
	}
	if s.AddAll(ctx, texts) != nil {
		return 0
	}
	return len(texts)
}
