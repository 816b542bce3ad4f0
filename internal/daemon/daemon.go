package daemon

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	startWait = 15 * time.Second
	stopWait  = 10 * time.Second
	pollEvery = 10 * time.Millisecond
)

// ErrOtherHome is wrapped when the server on the address serves another DSH home.
var ErrOtherHome = errors.New("a dsh-vision of another DSH home is listening")

// Daemon is the background server of one DSH home. Any number of processes may
// manage it at once.
type Daemon struct {
	Listen string
	Home   string
	// Dir holds the daemon's files.
	Dir string
	// Version is that of Command.
	Version string
	// Command runs the server in the foreground, and Env is its environment.
	Command, Env []string
	// Needs lists the entries of Env that the server must have, such as keys.
	Needs func() []string
}

// LogFile is where the server in the background is to write its log.
func LogFile(dir string) string { return filepath.Join(dir, "server.log") }

// Find returns the health of this home's server. An error other than ErrDown
// says how to free the address.
func (d Daemon) Find(ctx context.Context) (Health, error) {
	const remedy = `set another port under "listen" in dsh-vision's settings, such as "listen: 127.0.0.1:3082"`
	health, err := Probe(ctx, d.Listen)
	switch {
	case errors.Is(err, ErrForeign):
		return Health{}, fmt.Errorf("%w; close it, or %s", err, remedy)
	case err == nil && !sameFolder(health.Home, d.Home):
		return Health{}, fmt.Errorf(`%w on %s; run "dsh-vision stop" with DSH_HOME=%s, or %s`, ErrOtherHome, d.Listen, health.Home, remedy)
	}
	return health, err
}

// Start is for when an agent starts. It lifts a Stop and makes sure of a server. One
// that was started in the background is replaced if it is of another version,
// or lacks something of Needs. One that the user runs by hand is left to them.
func (d Daemon) Start(ctx context.Context) (Health, error) {
	unlock, err := d.lock(ctx)
	if err != nil {
		return Health{}, err
	}
	defer unlock()
	if err := os.Remove(d.stopFile()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Health{}, err
	}
	last := d.lastLaunch()
	health, err := d.Find(ctx)
	if err == nil && health.PID == last.PID && (health.Version != d.Version || !last.had(d.Needs())) {
		if err := d.shutDown(ctx, health); err != nil {
			return Health{}, err
		}
	} else if !errors.Is(err, ErrDown) {
		return health, err
	}
	if health, err = d.launch(ctx); err != nil || last.Listen == d.Listen {
		return health, err
	}
	_, err = d.stopFormer(ctx, last)
	return health, err
}

// Revive starts the server if it has died. It does nothing after a Stop.
func (d Daemon) Revive(ctx context.Context) error {
	unlock, err := d.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if d.Stopped() {
		return nil
	}
	if _, err = d.Find(ctx); errors.Is(err, ErrDown) {
		_, err = d.launch(ctx)
	}
	return err
}

// Stop ends this home's server, and keeps it down until the next Start. It
// reports whether one was running.
func (d Daemon) Stop(ctx context.Context) (bool, error) {
	unlock, err := d.lock(ctx)
	if err != nil {
		return false, err
	}
	defer unlock()
	if err := os.WriteFile(d.stopFile(), nil, 0o600); err != nil {
		return false, err
	}
	former, err := d.stopFormer(ctx, d.lastLaunch())
	if err != nil {
		return false, err
	}
	health, err := d.Find(ctx)
	if err == nil {
		return true, d.shutDown(ctx, health)
	}
	if former || errors.Is(err, ErrDown) {
		return former, nil
	}
	return false, err
}

// Stopped reports whether Stop has been called since the last Start.
func (d Daemon) Stopped() bool {
	_, err := os.Stat(d.stopFile())
	return err == nil
}

// LastListen is the address of the last server started in the background, or "".
func (d Daemon) LastListen() string { return d.lastLaunch().Listen }

// stopFormer ends the server of a launch, which may be on an earlier address.
func (d Daemon) stopFormer(ctx context.Context, last launchRecord) (bool, error) {
	if d.Listen = last.Listen; d.Listen == "" {
		return false, nil
	}
	if health, err := d.Find(ctx); err == nil && health.PID == last.PID {
		return true, d.shutDown(ctx, health)
	}
	return false, nil
}

// shutDown returns once the server has let go of its address. It may still be
// finishing replies.
func (d Daemon) shutDown(ctx context.Context, server Health) error {
	_, refusal := call(ctx, http.MethodPost, d.Listen, StopPath)
	for deadline := time.Now().Add(stopWait); ctx.Err() == nil && time.Now().Before(deadline); time.Sleep(pollEvery) {
		health, err := Probe(ctx, d.Listen)
		if errors.Is(err, ErrDown) || err == nil && health.PID != server.PID {
			return nil
		}
		if err == nil && refusal != nil {
			break
		}
	}
	return errors.Join(fmt.Errorf("the server on %s did not stop; end process %d yourself", d.Listen, server.PID), refusal)
}

// lock keeps two processes from starting or stopping the server at once.
func (d Daemon) lock(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(d.Dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(d.Dir, "server.lock"))
	if _, err := lock.TryLockContext(ctx, pollEvery); err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}

func (d Daemon) stopFile() string { return filepath.Join(d.Dir, "server.stopped") }

func sameFolder(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return a == b || errFirst == nil && errSecond == nil && os.SameFile(first, second)
}
