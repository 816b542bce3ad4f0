//go:build unix

package worker

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestOneWorkerACore(t *testing.T) {
	var busy, done sync.WaitGroup
	release := make(chan struct{})
	for range Count {
		busy.Add(1)
		done.Go(func() { _ = Do(t.Context(), func() error { busy.Done(); <-release; return nil }) })
	}
	busy.Wait()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if err := Do(ctx, func() error { return nil }); !errors.Is(err, context.DeadlineExceeded) {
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
