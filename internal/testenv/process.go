package testenv

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
	"time"
)

// Nowhere is a loopback address at which nothing listens.
const Nowhere = "http://127.0.0.1:1"

// Environ is the environment for a run of the product in a DSH home of its own.
// It has none of the user's keys, and finds no Ollama.
func Environ(home string) []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "DSH_HOME=" + home, "OLLAMA_HOST=" + Nowhere}
}

// Write writes a private file, and the folders above it.
func Write(t testing.TB, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

// Eventually waits until done, and fails the test if that takes three minutes.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

// Output collects what is written to it, from any goroutine.
type Output struct {
	mu      sync.Mutex
	written bytes.Buffer
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.written.Write(p)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.written.String()
}

// Process is a program that runs until the test ends, at the latest.
type Process struct {
	*os.Process
	// Output has its standard output and standard error.
	Output Output
	// URL is where it serves, if it was started by Serve.
	URL string

	ended chan struct{}
	err   error
}

// Start starts a program.
func Start(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{ended: make(chan struct{})}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &p.Output, &p.Output, time.Second
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	p.Process = cmd.Process
	go func() {
		p.err = cmd.Wait()
		close(p.ended)
	}()
	t.Cleanup(func() {
		if p.Kill(); t.Failed() {
			output := p.Output.String()
			t.Logf("%s said:\n%s", filepath.Base(cmd.Path), output[max(0, len(output)-8000):])
		}
	})
	return p
}

var servingAt = regexp.MustCompile(`"?url"?[=:]"?(http://[^\s"]+)`)

// Serve starts a `dsh-vision serve` command, and waits until it has logged its address.
func Serve(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := Start(t, cmd)
	Eventually(t, "the server is up", func() bool {
		if found := servingAt.FindStringSubmatch(p.Output.String()); found != nil {
			p.URL = found[1]
			return true
		}
		if p.Ended() {
			t.Fatalf("the server ended: %v", p.err)
		}
		return false
	})
	return p
}

// Kill ends the program as kill -9 does, and waits for that.
func (p *Process) Kill() {
	_ = p.Process.Kill() // it may have ended already
	<-p.ended
}

// Wait waits for the program to end by itself.
func (p *Process) Wait() error {
	<-p.ended
	return p.err
}

// Ended reports whether the program has ended.
func (p *Process) Ended() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}
