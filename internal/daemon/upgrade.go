package daemon

import "context"

// Upgrade retires a server that runs in the background, once Command is a new
// program, and reports whether there was one. The old server finishes its replies,
// and agents send a request again if it comes before the new one is up.
func (d Daemon) Upgrade(ctx context.Context) (bool, error) {
	unlock, err := d.lock(ctx)
	if err != nil {
		return false, err
	}
	defer unlock()
	last := d.lastLaunch()
	if last.Listen != d.Listen {
		return false, nil // there is none, or the next Start moves it
	}
	retired, err := d.stopFormer(ctx, last)
	// If this shell lacks a key that the server had, an agent's keeper starts it instead.
	if retired && err == nil && last.coveredBy(d.Env) {
		_, err = d.launch(ctx)
	}
	return retired, err
}
