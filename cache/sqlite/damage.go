package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/dsh-vision/dsh-vision/cache"
)

const damagedSuffix = ".damaged-"

func hasCode(err error, code int) bool {
	failure, ok := errors.AsType[*driver.Error](err)
	return ok && failure.Code()&0xff == code
}

func isDamage(err error) bool {
	return hasCode(err, codes.SQLITE_CORRUPT) || hasCode(err, codes.SQLITE_NOTADB)
}

func (s *Store) damageMark() string {
	return s.path + ".is-damaged"
}

// use runs work on the file, and has it set aside if that shows damage. Checking
// every page at start would take seconds, so damage is found when it is met.
func (s *Store) use(work func(*database) error) error {
	db, err := s.database()
	if err != nil {
		return err
	}
	err = work(db)
	if errors.Is(err, sql.ErrNoRows) {
		return cache.ErrNotFound
	}
	// A connection that was opened read-only stays so, even once the file can be written.
	if !isDamage(err) && !hasCode(err, codes.SQLITE_READONLY) {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open == db {
		s.disconnect()
		if isDamage(err) {
			err = errors.Join(err, os.WriteFile(s.damageMark(), nil, 0o600))
		}
	}
	return fmt.Errorf("%s: %w", s.path, err)
}

// replaceDamaged renames the file, and begins a new one with the texts that can still be read.
func (s *Store) replaceDamaged() (*database, error) {
	aside := s.path + damagedSuffix + time.Now().Format("20060102-150405.000")
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if err := os.Rename(s.path+suffix, aside+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("set the damaged file aside: %w", err)
		}
	}
	if err := os.RemoveAll(s.damageMark()); err != nil {
		return nil, err
	}
	db, err := openFile(s.path)
	if err != nil {
		return nil, err
	}
	texts := salvage(aside)
	if db.write(context.Background(), synced, func(tx *transaction) { tx.add(texts...) }) != nil {
		texts = nil
	}
	s.log.Error("the store was damaged; a new one has begun", "keptAs", aside, "textsRecovered", len(texts))
	return db, nil
}

func salvage(path string) []cache.Text {
	damaged := connect(path, 1)
	defer damaged.Close()
	// A scan stops at the first bad page, so come at it from both ends.
	texts, err := queryTexts(context.Background(), damaged, nil, "ORDER BY seq")
	if err != nil {
		tail, _ := queryTexts(context.Background(), damaged, nil, "ORDER BY seq DESC")
		slices.Reverse(tail)
		texts = append(texts, tail...)
	}
	return texts
}

// removeDamaged deletes the files that were set aside. Nothing can be deleted from one.
func (s *Store) removeDamaged() error {
	folder, name := filepath.Split(s.path)
	files, err := os.ReadDir(folder)
	for _, file := range files {
		if strings.HasPrefix(file.Name(), name+damagedSuffix) {
			err = errors.Join(err, os.Remove(folder+file.Name()))
		}
	}
	return err
}
