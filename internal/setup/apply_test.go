package setup

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dsh-vision/dsh-vision/internal/agents"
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
	plan.program = programChange{}
	// Its lock's name fits in a folder, and its temporary file's does not.
	plan.Edits = append(plan.Edits, agents.Edit{File: h.Path(strings.Repeat("n", 250)), After: []byte("x")})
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
	installed := files{filepath.ToSlash(agents.ProgramPath("")): "theirs"}
	h := newHome(t, "0.1.1-rc.2", installed)
	h.setUp()
	h.undo()
	h.same(installed, h.all())
}

func TestTheProgramIsACopyThatALaterSetupReplaces(t *testing.T) {
	h := newHome(t, "0.1.1-rc.2", nil)
	program := h.name(agents.ProgramPath(h.Home))
	h.setUp()
	h.must(os.Remove(h.options.Executable))
	h.same("program", h.read(program))

	h.must(os.WriteFile(h.options.Executable, []byte("upgraded"), 0o700))
	h.same(true, h.setUp().InstallsProgram())
	h.same("upgraded", h.read(program))
}

func TestTheLinkOfAnEarlierReleaseBecomesACopy(t *testing.T) {
	h := newHome(t, "0.1.1-rc.2", nil)
	program := agents.ProgramPath(h.Home)
	h.setUp()
	h.must(errors.Join(os.Remove(program), os.Symlink(h.options.Executable, program)))
	h.setUp()
	h.must(os.Remove(h.options.Executable))
	h.same("program", h.read(h.name(program)))
}
