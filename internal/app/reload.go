package app

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/dsh-vision/dsh-vision/internal/agents/editor"
	"github.com/dsh-vision/dsh-vision/settings"
)

// checkEvery is how stale a request's settings can be. Looking at the files is
// simpler than watching them, and works for editors that save by renaming.
const checkEvery = 100 * time.Millisecond

// Current returns the present snapshot. Keep it for the length of a request.
func (a *App) Current() *Snapshot {
	now, last := time.Now().UnixNano(), a.checked.Load()
	if time.Duration(now-last).Abs() > checkEvery && a.checked.CompareAndSwap(last, now) {
		a.reloadIfChanged()
	}
	return a.current.Load()
}

// reloadIfChanged also runs before each call to a model, so that none is made that the files forbid.
func (a *App) reloadIfChanged() {
	a.reloading.Lock()
	defer a.reloading.Unlock()
	if a.stampFiles() != a.stamp {
		a.reload()
	}
}

// Reload reads the settings and keys now. If it fails, the last good ones stay.
func (a *App) Reload() error {
	a.reloading.Lock()
	defer a.reloading.Unlock()
	a.reload()
	return a.problem
}

// Problem is why the files' latest contents are not in force, or nil.
func (a *App) Problem() error {
	a.reloading.Lock()
	defer a.reloading.Unlock()
	return a.problem
}

func (a *App) reload() {
	a.stamp = a.stampFiles()
	old := a.current.Load()
	next, err := a.rebuild(old)
	a.problem = err
	if err != nil {
		a.Log.Error("the new settings are not applied; the last good ones stay", "error", err)
		return
	}
	if next.fingerprint == old.fingerprint && slices.Equal(next.NeedsRestart, old.NeedsRestart) {
		// DSH rewrites its file for reasons of its own, which must not clear the breakers.
		same := *old
		same.Settings, same.Keys = next.Settings, next.Keys
		a.current.Store(&same)
		return
	}
	a.apply(next)
	a.Log.Info("new settings are in force")
	if len(next.NeedsRestart) > 0 {
		a.Log.Warn("some settings apply only after a restart", "settings", strings.Join(next.NeedsRestart, ", "))
	}
}

func (a *App) rebuild(old *Snapshot) (*Snapshot, error) {
	s, keys, err := load(a.Sources)
	if err != nil {
		return nil, err
	}
	var needsRestart []string
	if s.Listen != old.Settings.Listen {
		// The old address is still open, so the rules that depend on it must be checked against it.
		pinned := a.Sources
		pinned.Flags = append(slices.Clip(pinned.Flags), settings.Flag{Name: "the address in use", Path: "listen", Values: []string{old.Settings.Listen}})
		origin := s.Origins["listen"]
		s, err = settings.Load(pinned)
		if err != nil {
			return nil, err
		}
		s.Origins["listen"], needsRestart = origin, append(needsRestart, "listen")
	}
	if s.Store != old.Settings.Store {
		s.Store, needsRestart = old.Settings.Store, append(needsRestart, "store")
	}
	if s.Log != old.Settings.Log {
		s.Log, needsRestart = old.Settings.Log, append(needsRestart, "log")
	}
	next, err := a.build(s, keys)
	if err != nil {
		return nil, err
	}
	next.NeedsRestart = needsRestart
	return next, nil
}

func (a *App) stampFiles() string {
	var stamp []byte
	for _, path := range append(a.Sources.Files(), editor.RecordFiles(a.Sources.Home)...) {
		if info, err := os.Stat(path); err == nil {
			stamp = fmt.Append(stamp, path, info.Size(), info.ModTime().UnixNano(), "\n")
		}
	}
	return string(stamp)
}
