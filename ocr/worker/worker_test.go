//go:build unix

package worker

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

func TestOneWorkerACore(t *testing.T) {
	var busy, done sync.WaitGroup
	release := make(chan struct{})
	for range Count {
		busy.Add(1)
		done.Go(func() {
			_, _ = Do(t.Context(), func(context.Context) (any, error) { busy.Done(); <-release; return nil, nil })
		})
	}
	busy.Wait()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := Do(ctx, func(context.Context) (any, error) { return nil, nil }); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("with every worker busy: %v", err)
	}
	close(release)
	done.Wait()
}

func TestProgramsRunAtLowPriority(t *testing.T) {
	// The loop waits out the moment between the start and the lowering.
	const script = `for i in 1 2 3 4 5 6 7 8 9; do n=$(ps -o nice= -p $$); [ "$n" -ge 10 ] && break; sleep 1; done; echo $n`
	output, err := Run(t.Context(), Job{Program: "sh", Args: []string{"-c", script}})
	if nice, _ := strconv.Atoi(strings.TrimSpace(string(output))); err != nil || nice < niceness {
		t.Errorf("got %q, %v", output, err)
	}
}

func TestCancellingEndsTheProgram(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := Run(ctx, Job{Program: "sleep", Args: []string{"3600"}}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestWorkThatHangsGivesUpItsWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		never := make(chan struct{})
		defer close(never)
		for range Count + 1 {
			_, err := Do(t.Context(), func(context.Context) (any, error) { <-never; return nil, nil })
			if err == nil || !strings.Contains(err.Error(), "did not finish within 1m0s") {
				t.Errorf("got %v", err)
			}
		}
	})
}

func TestAProgramThatHangsIsEnded(t *testing.T) {
	defer func(usual time.Duration) { timeout = usual }(timeout)
	timeout = 200 * time.Millisecond
	pidFile := filepath.Join(t.TempDir(), "pid")
	_, err := Run(t.Context(), Job{Program: "sh", Args: []string{"-c", `echo $$ >"$0"; exec sleep 3600`, pidFile}})
	written, _ := os.ReadFile(pidFile)
	pid, _ := strconv.Atoi(strings.TrimSpace(string(written)))
	if !errors.Is(err, context.DeadlineExceeded) || pid > 0 && syscall.Kill(pid, 0) == nil {
		t.Errorf("got %v, and process %d may live on", err, pid)
	}
}
