package worker

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"io"
	"os/exec"
)

// Process is a program that stays running, and answers each request with a
// line. It must end when its input does, so that it never outlives this one.
type Process struct {
	cmd     *exec.Cmd
	input   *bufio.Writer
	output  *bufio.Reader
	ended   chan struct{}
	failure error // set before ended is closed
}

// Start starts a program at low priority.
func Start(program string, args ...string) (*Process, error) {
	cmd := exec.Command(program, args...)
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	var complaints bytes.Buffer
	cmd.Stderr, cmd.WaitDelay = &complaints, gracePeriod
	if err := startLowered(cmd); err != nil {
		return nil, err
	}
	p := &Process{cmd: cmd, input: bufio.NewWriterSize(input, 1<<16), output: bufio.NewReader(output), ended: make(chan struct{})}
	go func() {
		defer close(p.ended)
		p.failure = failure(program, cmp.Or(cmd.Wait(), io.ErrUnexpectedEOF), complaints.String())
	}()
	return p, nil
}

// Ask writes a request, on a worker, and returns the reply. Calls must not
// overlap. A failure ends the program, and so does cancelling ctx meanwhile.
func (p *Process) Ask(ctx context.Context, write func(*bufio.Writer) error) ([]byte, error) {
	return Do(ctx, func(ctx context.Context) (reply []byte, err error) {
		stopWatching := context.AfterFunc(ctx, p.Stop)
		if err = cmp.Or(write(p.input), p.input.Flush()); err == nil {
			reply, err = p.output.ReadBytes('\n')
		}
		if !stopWatching() || err != nil {
			p.Stop()
			return nil, p.failure
		}
		return reply, nil
	})
}

// Stop ends the program and waits for it.
func (p *Process) Stop() {
	_ = p.cmd.Process.Kill() // fails if it has ended
	<-p.ended
}

// HasEnded reports whether the program is gone.
func (p *Process) HasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}
