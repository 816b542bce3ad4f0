// Package doctor checks the whole path of an image, from the agent to the describers,
// and gives a remedy for each fault. The command and the console both show it.
package doctor

import (
	"context"
	"slices"
	"sync"

	"github.com/dsh-vision/dsh-vision/internal/app"
	"github.com/dsh-vision/dsh-vision/internal/setup"
	"github.com/dsh-vision/dsh-vision/ocr"
)

// Doctor checks one running App. It is safe for concurrent use.
type Doctor struct {
	app *app.App

	// What takes a process or a call to find out is kept for the next Look.
	dshVersion memo[string, string]
	ocrStatus  memo[*ocr.Reader, []Check]
}

// New returns the doctor of an app.
func New(a *app.App) *Doctor {
	return &Doctor{app: a}
}

// Look reports how things stand. It calls no model, and is cheap to repeat.
func (d *Doctor) Look(ctx context.Context) Report {
	return d.report(ctx, false)
}

// Examine is Look with nothing taken on trust: it asks DSH for its version and its
// provider for its models, and has OCR and each describer that the mode allows
// read a generated image.
func (d *Doctor) Examine(ctx context.Context) Report {
	_ = d.app.Reload() // Problem has any error
	return d.report(ctx, true)
}

func (d *Doctor) report(ctx context.Context, thorough bool) Report {
	snapshot := d.app.Current()
	var ofAgents, ofOCR []Check
	var slow sync.WaitGroup
	slow.Go(func() {
		ofAgents = d.checkAgents(ctx, snapshot, thorough)
	})
	slow.Go(func() { ofOCR = d.checkOCR(ctx, snapshot, thorough) })
	if thorough {
		testDescribers(ctx, snapshot)
	}
	slow.Wait()
	routes := d.app.Outlooks(ctx)
	return Report{
		Checks:  slices.Concat(d.checkSettings(snapshot), ofAgents, checkKeys(snapshot), checkDescribers(snapshot, routes), ofOCR, []Check{d.checkStore(ctx, snapshot)}),
		Routes:  routes,
		Origins: originsOf(snapshot.Settings),
	}
}

func (d *Doctor) checkAgents(ctx context.Context, snapshot *app.Snapshot, thorough bool) []Check {
	sources, s := d.app.Sources, snapshot.Settings
	checks, providers := checkDSH(ctx, sources, s, d.versionOfDSH(ctx, thorough))
	if thorough {
		checks = append(checks, checkListings(ctx, snapshot, providers)...)
	}
	return append(checks, checkOthers(ctx, setup.Others(sources.Home), sources, s)...)
}

// versionOfDSH runs DSH only if asked to, or once if it has left no trace.
func (d *Doctor) versionOfDSH(ctx context.Context, thorough bool) string {
	home := d.app.Sources.Home
	last := home.Version()
	return d.dshVersion.get(last, thorough, func() string {
		if last != "" && !thorough {
			return last
		}
		version, _ := home.InstalledVersion(context.WithoutCancel(ctx)) // empty if there is no DSH
		return version
	})
}

// memo keeps one value for as long as its key stays the same.
type memo[K comparable, V any] struct {
	mu    sync.Mutex
	key   *K
	value V
}

func (m *memo[K, V]) get(key K, anew bool, find func() V) V {
	m.mu.Lock()
	defer m.mu.Unlock()
	if anew || m.key == nil || *m.key != key {
		m.key, m.value = &key, find()
	}
	return m.value
}
