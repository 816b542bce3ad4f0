package setup

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/natefinch/atomic"

	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

// LinkPath is the path by which DSH starts the product.
func LinkPath(home dsh.Home) string {
	if runtime.GOOS == "windows" {
		return home.Path("bin", "dsh-vision.exe")
	}
	return home.Path("bin", "dsh-vision")
}

// link is a planned change to LinkPath: none without a path, and its removal
// without a target.
type link struct{ path, target string }

// planLink leaves alone a program that the user has installed at path.
func planLink(path, executable string, ours bool) link {
	present, err := os.Stat(path)
	if err != nil {
		return link{path, executable}
	}
	if running, err := os.Stat(executable); !ours || err == nil && os.SameFile(present, running) || isCopy(path, executable) {
		return link{}
	}
	return link{path, executable}
}

func isCopy(path, executable string) bool {
	if _, err := os.Readlink(path); err == nil {
		return false
	}
	copied, errCopy := os.ReadFile(path)
	program, errProgram := os.ReadFile(executable)
	return errCopy == nil && errProgram == nil && bytes.Equal(copied, program)
}

func (l link) make() error {
	if err := os.MkdirAll(filepath.Dir(l.path), 0o700); err != nil {
		return err
	}
	// "go run" deletes its binary, and Windows lets few users make links.
	staged := l.path + ".new"
	_ = os.Remove(staged) // left by a run that was killed
	if !strings.Contains(l.target, "go-build") && os.Symlink(l.target, staged) == nil {
		return atomic.ReplaceFile(staged, l.path)
	}
	program, err := os.ReadFile(l.target)
	if err != nil {
		return err
	}
	if err := os.WriteFile(staged, program, 0o755); err != nil {
		return err
	}
	return atomic.ReplaceFile(staged, l.path)
}

// remove deletes a file, and its folder if that leaves it empty.
func remove(path string) error {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if folder, err := os.Lstat(filepath.Dir(path)); err == nil && folder.IsDir() {
		_ = os.Remove(filepath.Dir(path)) // fails unless it is empty
	}
	return nil
}
