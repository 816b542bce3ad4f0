package daemon

import (
	"context"
	"time"
)

// keeperWait is how long a running agent gets to start the server again. Its
// keeper looks each second.
const keeperWait = 5 * time.Second

// Upgrade replaces a server that runs in the background, once Command is a new
// program, and reports whether there was one. The old server finishes its replies,
// and agents send a request again if it comes between the two.
func (d Daemon) Upgrade(ctx context.Context) (bool, error) {
	last, retired, err := d.retire(ctx)
	if err != nil || !retired {
		return false, err
	}
	// An agent has keys that this shell lacks, so it is the better one to start the server.
	if !last.coveredBy(d.Env) {
		for deadline := time.Now().Add(keeperWait); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(pollEvery) {
			if _, err := d.Find(ctx); err == nil {
				return true, nil
			}
		}
	}
	return true, d.Revive(ctx)
}

// retire ends the server of the last launch, without keeping it down as Stop does.
func (d Daemon) retire(ctx context.Context) (last launchRecord, retired bool, err error) {
	unlock, err := d.lock(ctx)
	if err != nil {
		return last, false, err
	}
	defer unlock()
	if last = d.lastLaunch(); last.Listen != d.Listen {
		return last, false, nil // the next Start moves it
	}
	retired, err = d.stopFormer(ctx, last)
	return last, retired, err
}
