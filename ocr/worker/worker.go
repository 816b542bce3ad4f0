// Package worker runs OCR jobs: at most one a core in the whole process, and
// at low priority, so that replies which are streaming are not held up.
package worker

import (
	"bytes"
	"cmp"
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

// timeout is how long a worker is lent for. The longest pages take a few seconds.
var timeout = time.Minute

// Do calls work when a worker is free. The work must not wait for another
// worker. Work that cannot be interrupted, such as a call into a library, is
// left behind when its context ends, so that it does not hold the worker.
func Do[T any](ctx context.Context, work func(context.Context) (T, error)) (none T, _ error) {
	if err := slots.Acquire(ctx, 1); err != nil {
		return none, err
	}
	defer slots.Release(1)
	keepOneSpare()
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the OCR engine did not finish within %s: %w", timeout, context.DeadlineExceeded))
	defer cancel()

	var result T
	ended := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil { // nothing above this goroutine could
				ended <- fmt.Errorf("internal error: %v", cause)
			}
		}()
		var err error
		result, err = work(ctx)
		ended <- err
	}()
	select {
	case err := <-ended:
		return result, cmp.Or(context.Cause(ctx), err)
	case <-ctx.Done():
	}
	select {
	case <-ended:
	case <-time.After(gracePeriod):
	}
	return none, context.Cause(ctx)
}

// gracePeriod lets work that has been interrupted end its program.
const gracePeriod = time.Second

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
	return Do(ctx, func(ctx context.Context) ([]byte, error) {
		var output, complaints bytes.Buffer
		cmd := exec.CommandContext(ctx, job.Program, job.Args...)
		cmd.Env = append(os.Environ(), job.Env...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = job.Input, &output, &complaints
		cmd.WaitDelay = gracePeriod
		err := startLowered(cmd)
		if err == nil {
			err = cmd.Wait()
		}
		if err != nil {
			return nil, failure(job.Program, err, complaints.String())
		}
		return output.Bytes(), nil
	})
}

// failure adds the last of what a program said to its error.
func failure(program string, err error, complaints string) error {
	const tail = 300
	said := strings.Join(strings.Fields(complaints), " ")
	return fmt.Errorf("%s: %w: %s", program, err, strings.ToValidUTF8(said[max(len(said)-tail, 0):], ""))
}

// IsMissing reports whether a job failed because its program is not installed.
func IsMissing(err error) bool { return errors.Is(err, exec.ErrNotFound) }
