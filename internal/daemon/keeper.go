package daemon

import (
	"context"
	"fmt"
	"log/slog"
	"time"
)

const (
	checkEvery = time.Second
	// DSH retries a dead connection for 16 s, so a fix is seen within that.
	slowestCheck = 8 * time.Second
)

// Keeper keeps the server up for as long as one agent runs.
type Keeper struct {
	// Load returns the daemon as the settings now describe it.
	Load func() (Daemon, error)
	// Started is called when the server is first up, and when it has moved.
	Started func(ctx context.Context, listen string) error
	Log     *slog.Logger

	listen    string // where the server last started
	complaint string
}

// Check makes sure of the server once, and reports whether all is well. A fault
// is logged when it first appears.
func (k *Keeper) Check(ctx context.Context) bool {
	err := k.check(ctx)
	if complaint := fmt.Sprint(err); complaint != k.complaint && ctx.Err() == nil {
		if k.complaint = complaint; err != nil {
			k.Log.Error("dsh-vision: " + complaint)
		}
	}
	return err == nil
}

// Run checks on the server until ctx ends, and leaves it running.
func (k *Keeper) Run(ctx context.Context) {
	for wait := checkEvery; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		if wait = min(2*wait, slowestCheck); k.Check(ctx) {
			wait = checkEvery
		}
	}
}

func (k *Keeper) check(ctx context.Context) error {
	daemon, err := k.Load()
	if err != nil {
		return err
	}
	if first := k.listen == ""; daemon.Listen == k.listen || !first && daemon.Stopped() {
		return daemon.Revive(ctx)
	}
	health, err := daemon.Start(ctx)
	if err != nil {
		return err
	}
	if health.Version != daemon.Version {
		k.Log.Warn(fmt.Sprintf(`dsh-vision: the server on %s was started by hand and is version %s, not %s; `+
			`run "dsh-vision stop" and start the agent again`, daemon.Listen, health.Version, daemon.Version))
	}
	if err := k.Started(ctx, daemon.Listen); err != nil {
		return err
	}
	k.listen = daemon.Listen
	return nil
}
