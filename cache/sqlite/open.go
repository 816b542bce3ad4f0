// Package sqlite is the embedded store: one file that the server and the
// commands can use at once.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/dsh-vision/dsh-vision/cache"
)

// reopenEvery is how soon a file that did not open is tried again.
const reopenEvery = time.Second

// Store implements cache.Store. It follows its path: if the file there is
// deleted, damaged or out of reach, it opens a new one as soon as it can.
type Store struct {
	path string
	log  *slog.Logger

	mu       sync.Mutex
	open     *database // nil: err says why
	err      error
	failedAt time.Time
}

// database is the connections to one file.
type database struct {
	file fs.FileInfo
	// With one connection, writers queue in Go and not in SQLite's sleeping busy handler.
	writer *sql.DB
	reader *sql.DB
	// Every request with an image runs this.
	generation *sql.Stmt
	// indexing keeps two goroutines from making the same segment.
	indexing sync.Mutex
	// unmigrated is true while the migration has failed. Each write tries it again.
	unmigrated atomic.Bool
}

// Open returns the store at path. A file that does not open is no error here,
// since requests can go on without it, unless a later release wrote it.
func Open(path string, log *slog.Logger) (*Store, error) {
	s := &Store{path: path, log: log}
	_, err := s.database()
	if errors.Is(err, cache.ErrNewerFormat) {
		return nil, err
	}
	return s, nil
}

// database returns the connections to the file that is at the path now.
func (s *Store) database() (*database, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open != nil {
		file, err := os.Stat(s.path)
		if err == nil && os.SameFile(file, s.open.file) {
			return s.open, nil
		}
		s.log.Warn("the store's file was deleted or replaced; opening it anew", "path", s.path)
		s.disconnect()
	}
	if time.Since(s.failedAt) < reopenEvery {
		return nil, s.err
	}
	s.open, s.err = s.openOrSetAside()
	if s.err != nil {
		s.err, s.failedAt = fmt.Errorf("open %s: %w", s.path, s.err), time.Now()
	}
	return s.open, s.err
}

func (s *Store) openOrSetAside() (*database, error) {
	if err := os.MkdirAll(filepath.Dir(s.path), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(s.path + ".lock")
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer lock.Close()

	if _, err := os.Stat(s.damageMark()); err != nil {
		db, err := openFile(s.path)
		if !isDamage(err) {
			return db, err
		}
	}
	return s.replaceDamaged()
}

func openFile(path string) (*database, error) {
	// SQLite would create the file readable by all. Its journal copies this mode.
	// A file that exists must not be opened here: closing it would drop SQLite's locks.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		// The journal of a deleted store may still be in use by another process.
		if err := errors.Join(file.Close(), os.RemoveAll(path+"-wal"), os.RemoveAll(path+"-shm")); err != nil {
			return nil, err
		}
	}
	file, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	db := &database{file: file, writer: connect(path, 1), reader: connect(path, 4)}
	if err := db.prepare(); err != nil {
		db.close()
		return nil, err
	}
	return db, nil
}

func (db *database) prepare() error {
	err := db.migrate()
	if errors.Is(err, cache.ErrNewerFormat) || isDamage(err) {
		return err
	}
	if err != nil {
		// A full or read-only file of format 1 still has texts that must be served.
		if db.reader.QueryRow("SELECT value FROM generation").Scan(new(int64)) != nil {
			return err
		}
		db.unmigrated.Store(true)
	}
	db.generation, err = db.reader.PrepareContext(context.Background(), "SELECT value FROM generation")
	return err
}

func connect(path string, connections int) *sql.DB {
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: url.Values{
		"mode":    {"rw"}, // only openFile creates
		"_txlock": {"immediate"},
		"_pragma": {"busy_timeout(10000)", "synchronous(NORMAL)", "foreign_keys(ON)", "secure_delete(ON)", "journal_size_limit(8388608)", "cache_size(-1024)"},
	}.Encode()}
	db, _ := sql.Open("sqlite", address.String()) // fails only for an unknown driver
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db
}

func (db *database) close() error {
	return errors.Join(db.reader.Close(), db.writer.Close())
}

func (s *Store) disconnect() {
	_ = s.open.close() // the file is of no more use
	s.open = nil
}

// Close closes the store.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open == nil {
		return nil
	}
	return s.open.close()
}
