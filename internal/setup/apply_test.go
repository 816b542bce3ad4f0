package setup

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestApplyWaitsForDSHsLock(t *testing.T) {
	for version, lock := range (files{"0.1.1-rc.2": "settings.yaml.lock", "0.1.7-rc.2": "profiles/web/package.json.lock"}) {
		h := newHome(t, version, files{lock: "1\n"})
		plan := h.plan()
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		if err := plan.Apply(ctx); err == nil || !strings.Contains(err.Error(), h.Path(lock)) {
			t.Errorf("got %v", err)
		}
		cancel()
		h.same(files{lock: "1\n"}, h.all())
		time.AfterFunc(30*time.Millisecond, func() { os.Remove(h.Path(lock)) })
		h.must(plan.Apply(t.Context()))
	}
}

func TestAnEditMadeWhileAskingIsNotOverwritten(t *testing.T) {
	h := newHome(t, "0.1.1-rc.2", nil)
	plan := h.plan()
	h.write(dshSettings, "theme: dark\n")
	if err := plan.Apply(t.Context()); err == nil || !strings.Contains(err.Error(), "has changed") {
		t.Errorf("got %v", err)
	}
	h.same(files{dshSettings: "theme: dark\n"}, h.all())
}

func TestAFailedWriteTakesBackTheOthers(t *testing.T) {
	h := newHome(t, "0.1.1-rc.2", files{homePatch: "[]\n"})
	plan := h.plan()
	plan.link = link{}
	// Its lock's name fits in a folder, and its temporary file's does not.
	plan.edits = append(plan.edits, edit{file: h.Path(strings.Repeat("n", 250)), after: []byte("x")})
	if err := plan.Apply(t.Context()); err == nil || !strings.HasPrefix(err.Error(), "write ") {
		t.Errorf("got %v", err)
	}
	h.same(files{homePatch: "[]\n"}, h.all())
}

func TestALinkedFileStaysLinkedAndKeepsItsMode(t *testing.T) {
	h := newHome(t, "0.1.1-rc.2", nil)
	target := filepath.Join(t.TempDir(), "dotfile")
	h.must(os.WriteFile(target, []byte(customised), 0o640))
	before, _ := os.Stat(target)
	h.must(os.Symlink(target, h.Path(dshSettings)))
	h.setUp()
	text, _ := os.ReadFile(target)
	h.same(h.read(dshSettings), string(text))
	after, _ := os.Stat(target)
	h.same(before.Mode(), after.Mode())
}

func TestAProgramThatTheUserInstalledStays(t *testing.T) {
	installed := files{filepath.ToSlash(LinkPath("")): "theirs"}
	h := newHome(t, "0.1.1-rc.2", installed)
	h.setUp()
	h.undo()
	h.same(installed, h.all())
}

func TestAProgramFromGoRunIsCopied(t *testing.T) {
	h := newHome(t, "0.1.1-rc.2", nil)
	h.options.Executable = filepath.Join(t.TempDir(), "go-build1")
	h.must(os.WriteFile(h.options.Executable, []byte("built"), 0o700))
	h.setUp()
	h.must(os.Remove(h.options.Executable))
	h.same("built", h.read(nameIn(h.Home, LinkPath(h.Home))))
}
