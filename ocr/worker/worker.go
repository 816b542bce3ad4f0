// Package worker runs OCR jobs: at most one a core in the whole process, and
// at low priority, so that replies which are streaming are not held up.
package worker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// Count is the number of workers.
var Count = runtime.GOMAXPROCS(0)

var slots = semaphore.NewWeighted(int64(Count))

// keepOneSpare gives Go's scheduler a processor more than there are workers.
// While all of them are busy, it looks at the network only every 10 ms.
var keepOneSpare = sync.OnceFunc(func() { runtime.GOMAXPROCS(Count + 1) })

// Do calls work when a worker is free. The work must not wait for another worker.
func Do(ctx context.Context, work func() error) error {
	if err := slots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer slots.Release(1)
	keepOneSpare()
	return work()
}

// Job is one run of a program.
type Job struct {
	Program string
	Args    []string
	Env     []string // added to the process's own
	Input   io.Reader
}

// Run runs a job on a worker and returns its standard output. Cancelling ctx
// ends the program.
func Run(ctx context.Context, job Job) ([]byte, error) {
	var output, complaints bytes.Buffer
	cmd := exec.CommandContext(ctx, job.Program, job.Args...)
	cmd.Env = append(os.Environ(), job.Env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = job.Input, &output, &complaints
	cmd.WaitDelay = time.Second
	err := Do(ctx, func() error {
		if err := startLowered(cmd); err != nil {
			return err
		}
		return cmd.Wait()
	})
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		const tail = 300
		said := strings.Join(strings.Fields(complaints.String()), " ")
		return nil, fmt.Errorf("%s: %w: %s", job.Program, err, strings.ToValidUTF8(said[max(len(said)-tail, 0):], ""))
	}
	return output.Bytes(), nil
}

// IsMissing reports whether a job failed because its program is not installed.
func IsMissing(err error) bool { return errors.Is(err, exec.ErrNotFound) }
