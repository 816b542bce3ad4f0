package setup

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/natefinch/atomic"

	"github.com/dsh-vision/dsh-vision/internal/agents"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

// lockWait is as long as DSH waits for the same lock.
const lockWait = 2 * time.Second

// Apply makes the changes: all of them or, on an error, none.
func (p *Plan) Apply(ctx context.Context) error {
	if err := p.write(ctx); err != nil {
		return err
	}
	if p.program.path != "" && p.program.source == "" {
		if err := p.program.uninstall(); err != nil {
			return err
		}
		p.pruneAbove(p.program.path)
	}
	// Only now are the locks gone that would keep a folder from being empty.
	for _, e := range p.Edits {
		if e.After == nil {
			p.pruneAbove(e.File)
		}
	}
	return nil
}

// pruneAbove deletes the empty folders between a file and DSH's home.
func (p *Plan) pruneAbove(file string) {
	inHome := string(p.home) + string(filepath.Separator)
	for folder := filepath.Dir(file); strings.HasPrefix(folder, inHome); folder = filepath.Dir(folder) {
		if info, err := os.Lstat(folder); err != nil || !info.IsDir() || os.Remove(folder) != nil {
			return
		}
	}
}

func (p *Plan) write(ctx context.Context) error {
	for _, e := range p.Edits {
		path := cmp.Or(e.Lock, e.File+".lock")
		if err := lock(ctx, path); err != nil {
			return err
		}
		defer os.Remove(path)
		text, err := dsh.ReadFile(e.File)
		if err != nil {
			return err
		}
		if !agents.SameFile(text, e.Before) {
			return fmt.Errorf("%s has changed since it was read; nothing was written, so run the command again", e.File)
		}
	}
	if p.InstallsProgram() {
		if err := p.program.install(); err != nil {
			return fmt.Errorf("install %s: %w", p.program.path, err)
		}
	}
	for i, e := range p.Edits {
		if err := replace(e.File, e.After); err != nil {
			for _, done := range slices.Backward(p.Edits[:i]) {
				err = errors.Join(err, replace(done.File, done.Before))
			}
			return fmt.Errorf("write %s: %w", e.File, err)
		}
	}
	return nil
}

// lock takes a lock in the way of DSH and Claude Code: whoever creates the file holds it.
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
			return fmt.Errorf("%s says that another program is writing the settings; if the agent is not running, delete it and try again", path)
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
