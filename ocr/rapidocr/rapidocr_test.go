//go:build unix

package rapidocr

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dsh-vision/dsh-vision/internal/testenv"
	"github.com/dsh-vision/dsh-vision/ocr/worker"
)

// installed returns the engine that scripts/need installs, under a name of its own.
func installed(t *testing.T) Engine {
	t.Helper()
	shared, e := Engine{testenv.Path(".tools/rapidocr/dsh-vision/rapidocr")}, Engine{filepath.Join(t.TempDir(), "rapidocr")}
	if !shared.IsInstalled() {
		testenv.Missing(t, "RapidOCR is not installed; run scripts/need rapidocr")
	}
	if err := os.Symlink(shared.Folder, e.Folder); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	return e
}

// answering returns the process that has just answered a request.
func answering(t *testing.T, e Engine) *worker.Process {
	t.Helper()
	if _, err := e.Version(t.Context()); err != nil {
		t.Fatal(err)
	}
	return serverFor(e.python()).process
}

func TestOneProcessServesUntilItIsIdle(t *testing.T) {
	e := installed(t)
	first := answering(t, e)
	if answering(t, e) != first {
		t.Error("the second request started another process")
	}
	serverFor(e.python()).idleTimeout = time.Millisecond
	testenv.Eventually(t, "the process ends", answering(t, e).HasEnded)
	if answering(t, e) == first {
		t.Error("an ended process answered")
	}
}

func TestCancellingEndsTheProcessAndSpoilsNoLaterReply(t *testing.T) {
	e := installed(t)
	process := answering(t, e)
	ctx, cancel := context.WithCancel(t.Context())
	_, err := process.Ask(ctx, func(input *bufio.Writer) error {
		cancel()
		_, err := input.WriteString(`{"task": "detect", "sizes": [[32, 32]]}` + "\n") // and no pixels
		return err
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	testenv.Eventually(t, "the process ends", process.HasEnded)
	answering(t, e)
}

func TestTheWorkingDirectoryIsNotImported(t *testing.T) {
	e := installed(t)
	t.Chdir(t.TempDir())
	testenv.Write(t, "rapidocr.py", "raise SystemExit('imported from the project')")
	answering(t, e)
}

func TestAFailedInstallLeavesWhatWasThere(t *testing.T) {
	e := installed(t)
	t.Setenv("PIP_NO_INDEX", "1")
	t.Setenv("PIP_FIND_LINKS", t.TempDir())
	if err := e.Install(t.Context(), io.Discard); err == nil || !strings.Contains(err.Error(), "PIP_INDEX_URL") {
		t.Errorf("got %v", err)
	}
	if left, _ := os.ReadDir(filepath.Dir(e.Folder)); len(left) != 1 || !e.IsInstalled() {
		t.Errorf("left %v", left)
	}
}

func TestTidy(t *testing.T) {
	for read, want := range map[string]string{"2020–08–07": "2020-08-07", "wait – then go": "wait – then go", "２３  ms": "23 ms", "错误：２": "错误：２"} {
		if got := tidy(read); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
