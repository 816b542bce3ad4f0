package setup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/natefinch/atomic"

	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

// lockWait is as long as DSH waits for the same lock.
const lockWait = 2 * time.Second

// Apply makes the changes: all of them or, on an error, none.
func (p *Plan) Apply(ctx context.Context) error {
	if err := p.write(ctx); err != nil {
		return err
	}
	// Only now are the locks gone that would keep a folder from being empty.
	for _, e := range p.edits {
		if e.after == nil && filepath.Dir(e.file) != string(p.home) {
			_ = remove(e.file)
		}
	}
	if p.link.path != "" && p.link.target == "" {
		return remove(p.link.path)
	}
	return nil
}

func (p *Plan) write(ctx context.Context) error {
	for _, e := range p.edits {
		path := p.lockFile(e.file)
		if err := lock(ctx, path); err != nil {
			return err
		}
		defer os.Remove(path)
		text, err := dsh.ReadFile(e.file)
		if err != nil {
			return err
		}
		if !sameFile(text, e.before) {
			return fmt.Errorf("%s has changed since it was read; nothing was written, so run the command again", e.file)
		}
	}
	if p.link.target != "" {
		if err := p.link.make(); err != nil {
			return fmt.Errorf("link %s: %w", p.link.path, err)
		}
	}
	for i, e := range p.edits {
		if err := replace(e.file, e.after); err != nil {
			for _, done := range slices.Backward(p.edits[:i]) {
				err = errors.Join(err, replace(done.file, done.before))
			}
			return fmt.Errorf("write %s: %w", e.file, err)
		}
	}
	return nil
}

// lockFile names the file that DSH creates while it writes file.
func (p *Plan) lockFile(file string) string {
	if dsh.IsPatchFile(file) && file != p.home.PatchFile() {
		file = filepath.Join(filepath.Dir(file), "package.json") // one lock for a whole profile
	}
	return file + ".lock"
}

// lock takes a lock in DSH's way: whoever creates the file holds it.
func lock(ctx context.Context, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	for {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			fmt.Fprintln(file, os.Getpid())
			return file.Close()
		}
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%s says that another program is writing the settings; if DSH is not running, delete that file and try again", path)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// replace writes a file atomically, or removes it. A link, as from a folder of
// dotfiles, stays a link.
func replace(file string, text []byte) error {
	if text == nil {
		return os.Remove(file)
	}
	if target, err := filepath.EvalSymlinks(file); err == nil {
		file = target
	}
	return atomic.WriteFile(file, bytes.NewReader(text))
}
