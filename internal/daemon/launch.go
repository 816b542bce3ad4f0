package daemon

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/natefinch/atomic"
)

// maxOutput bounds the file that holds what the server prints outside its log.
const maxOutput = 256 << 10

// launchRecord describes the last server that was started in the background.
type launchRecord struct {
	PID    int    `json:"pid"`
	Listen string `json:"listen"`
	// Needs holds a hash of each entry, since the entries hold keys.
	Needs []string `json:"needs"`
}

func (r launchRecord) had(needs []string) bool { return containsAll(r.Needs, hashes(needs)) }

// coveredBy reports whether an environment has all that the server needed.
func (r launchRecord) coveredBy(env []string) bool { return containsAll(hashes(env), r.Needs) }

func containsAll(all, some []string) bool {
	return !slices.ContainsFunc(some, func(one string) bool { return !slices.Contains(all, one) })
}

func hashes(entries []string) []string {
	hashed := make([]string, len(entries))
	for i, entry := range entries {
		hashed[i] = hash(entry)
	}
	return hashed
}

func hash(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func (d Daemon) launchFile() string { return filepath.Join(d.Dir, "server.json") }

// lastLaunch is empty if there was none.
func (d Daemon) lastLaunch() (record launchRecord) {
	if text, err := os.ReadFile(d.launchFile()); err != nil || json.Unmarshal(text, &record) != nil {
		return launchRecord{}
	}
	return record
}

// OutputFile holds what a server could not log: why it did not start, or a crash.
func (d Daemon) OutputFile() string { return filepath.Join(d.Dir, "server.out") }

// launch starts a server that outlives this process, and waits until it answers.
func (d Daemon) launch(ctx context.Context) (Health, error) {
	flags, earlier := os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0
	if info, err := os.Stat(d.OutputFile()); err == nil && info.Size() > maxOutput {
		flags = os.O_WRONLY | os.O_TRUNC
	} else if err == nil {
		earlier = int(info.Size())
	}
	output, err := os.OpenFile(d.OutputFile(), flags, 0o600)
	if err != nil {
		return Health{}, err
	}
	defer output.Close()

	if _, err := exec.LookPath(d.Command[0]); err != nil {
		return Health{}, fmt.Errorf(`start the server: %w; run "dsh-vision setup" again`, err)
	}
	server := detached(d.Command)
	server.Env, server.Dir = d.Env, d.Dir
	server.Stdout, server.Stderr = output, output
	if err := server.Start(); err != nil {
		return Health{}, fmt.Errorf("start the server: %w", err)
	}
	exited := make(chan error, 1)
	go func() { exited <- server.Wait() }()

	deadline := time.After(startWait)
	for {
		// A server that has started is recorded even if the caller has left.
		if health, err := d.Find(context.WithoutCancel(ctx)); err == nil {
			if !release(server.Process, health.PID) {
				return health, nil // the user has started one by hand meanwhile
			}
			record, _ := json.Marshal(launchRecord{health.PID, d.Listen, hashes(d.Needs())})
			return health, atomic.WriteFile(d.launchFile(), bytes.NewReader(record))
		}
		select {
		case <-exited:
			said, _ := os.ReadFile(d.OutputFile())
			return Health{}, fmt.Errorf("the server did not start (%s): %s", server.ProcessState, bytes.TrimSpace(said[min(earlier, len(said)):]))
		case <-deadline:
			abort(server.Process) // or each attempt would leave one behind
			return Health{}, fmt.Errorf(`the server did not answer on %s within %s; run "dsh-vision serve" to see why`, d.Listen, startWait)
		case <-time.After(pollEvery):
		}
	}
}
