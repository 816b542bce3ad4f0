// Package app wires the product together: it turns settings into snapshots of
// ready parts, and makes a new snapshot when a file changes.
package app

import (
	"cmp"
	"context"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/cache/redis"
	"github.com/dsh-vision/dsh-vision/cache/sqlite"
	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/proxy"
	"github.com/dsh-vision/dsh-vision/settings"
)

// Options is what an App starts from.
type Options struct {
	Sources settings.Sources
	Log     *slog.Logger
	// Background is set for a server that an agent started.
	Background bool
	// Observer, if set, is told of each request and each call to a model.
	Observer Observer
	// OnSettings, if set, is told of the settings whenever new ones come into force.
	OnSettings func(*settings.Settings)
}

// Observer measures the product's work.
type Observer interface {
	Request(proxy.Summary)
	Call(chain.Call)
}

// App holds what outlives a change of settings.
type App struct {
	Options
	Cache  *cache.Cache
	Engine *describe.Engine

	counter counter
	proxy   *proxy.Shared
	current atomic.Pointer[Snapshot]
	checked atomic.Int64 // when the files were last looked at, in Unix nanoseconds

	reloading  sync.Mutex
	stamp      string // of the files that were last read
	problem    error
	allowances map[string]*rate.Limiter // by token name
}

// StoreError means that the settings are sound but their store must not be used.
type StoreError struct{ error }

func (e StoreError) Unwrap() error { return e.error }

// Open loads the settings and opens their store. A store that is merely failing is no error.
func Open(ctx context.Context, options Options) (*App, error) {
	a := &App{Options: options, allowances: map[string]*rate.Limiter{}}
	a.stamp = a.stampFiles()
	s, keys, err := load(options.Sources)
	if err != nil {
		return nil, err
	}
	store, err := a.openStore(ctx, s, keys)
	if err != nil {
		return nil, StoreError{err}
	}
	a.Cache = cache.New(store, a.Log)
	a.Engine = describe.New(a.Cache, a.counter.addServed, a.Log)
	a.proxy = &proxy.Shared{Engine: a.Engine, Log: a.Log}
	if a.Observer != nil {
		a.proxy.Observe = a.Observer.Request
	}
	snapshot, err := a.build(s, keys)
	if err != nil {
		a.Close()
		return nil, err
	}
	a.apply(snapshot)
	return a, nil
}

func load(sources settings.Sources) (*settings.Settings, settings.Keys, error) {
	s, err := settings.Load(sources)
	if err != nil {
		return nil, settings.Keys{}, err
	}
	keys, err := settings.LoadKeys(sources.Home)
	return s, keys, err
}

func (a *App) openStore(ctx context.Context, s *settings.Settings, keys settings.Keys) (cache.Store, error) {
	if s.Store == "" {
		return sqlite.Open(a.StorePath(), a.Log)
	}
	password, _ := keys.Lookup(s.StorePasswordEnv)
	if s.StorePasswordEnv != "" && password == "" {
		return nil, s.Fault("storePasswordEnv", message.New("variable_unset", "%s is not set", s.StorePasswordEnv))
	}
	return redis.Open(ctx, s.Store, password)
}

// StorePath is the file of the embedded store.
func (a *App) StorePath() string {
	return filepath.Join(settings.StateDir(a.Sources.Home), "store.db")
}

// Close cancels the calls in flight and closes the store.
func (a *App) Close() error {
	a.Engine.Close()
	return a.Cache.Close()
}

func (a *App) countCall(call chain.Call) {
	a.counter.addCall(call)
	if call.Failure != nil {
		a.Log.Warn("a describer failed", "describer", call.Describer, "cause", call.Failure.LastingCause().Text, "remedy", call.Failure.Remedy.Text)
	}
	if a.Observer != nil {
		a.Observer.Call(call)
	}
}

// Tidy frees what has expired, and brings the originals within the settings.
func (a *App) Tidy(ctx context.Context) {
	err := cmp.Or(a.Current().Originals.Trim(ctx), a.Cache.Sweep(ctx), a.Current().Crops().Sweep())
	if err != nil && ctx.Err() == nil && a.Cache.Outage() == nil {
		a.Log.Warn("the store could not be tidied", "error", err)
	}
}

// Maintain applies changed settings even while no request comes, and keeps the
// store within its bounds, until ctx ends.
func (a *App) Maintain(ctx context.Context) {
	const firstTidy, tidyEvery = 10 * time.Second, time.Hour
	_ = a.Cache.Check(ctx) // it logs a store that is failing from the start
	watch, tidy := time.Tick(time.Second), time.After(firstTidy)
	for {
		select {
		case <-watch:
			a.Current()
		case <-tidy:
			a.Tidy(ctx)
			tidy = time.After(tidyEvery)
		case <-ctx.Done():
			return
		}
	}
}
