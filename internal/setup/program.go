package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// programChange is a planned change to the installed program: none without a
// path, and its removal without a source. It is a copy and not a link, since a
// download may be moved, and npx and "go run" delete theirs.
type programChange struct{ path, source string }

func (c programChange) String() string {
	switch {
	case c.source != "":
		return fmt.Sprintf("copy %s to %s\n", c.source, c.path)
	case c.path != "":
		return fmt.Sprintf("remove %s\n", c.path)
	}
	return ""
}

func isCopy(path, executable string) bool {
	if _, err := os.Readlink(path); err == nil {
		return false
	}
	copied, errCopy := os.ReadFile(path)
	program, errProgram := os.ReadFile(executable)
	return errCopy == nil && errProgram == nil && bytes.Equal(copied, program)
}

func (c programChange) install() error {
	program, err := os.ReadFile(c.source)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(c.path), 0o700); err != nil {
		return err
	}
	staged := c.path + ".new"
	_ = os.Remove(staged) // left by a run that was killed
	if err := os.WriteFile(staged, program, 0o755); err != nil {
		return err
	}
	c.clearAside()
	if atomic.ReplaceFile(staged, c.path) == nil {
		return nil
	}
	if err := c.moveAside(); err != nil {
		return err
	}
	return os.Rename(staged, c.path)
}

func (c programChange) uninstall() error {
	c.clearAside()
	if err := os.Remove(c.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return c.moveAside()
	}
	return nil
}

// moveAside is for Windows, where a running program can be renamed, but neither
// replaced nor deleted.
func (c programChange) moveAside() error {
	return os.Rename(c.path, fmt.Sprintf("%s.old-%d", c.path, os.Getpid()))
}

// clearAside deletes the earlier copies that are no longer running.
func (c programChange) clearAside() {
	folder, name := filepath.Split(c.path)
	earlier, _ := fs.Glob(os.DirFS(folder), name+".old-*") // the pattern is sound
	for _, old := range earlier {
		_ = os.Remove(filepath.Join(folder, old))
	}
}
