// Package server serves the proxy, the console and the tool on one address.
package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/dsh-vision/dsh-vision/internal/app"
	"github.com/dsh-vision/dsh-vision/internal/console"
	"github.com/dsh-vision/dsh-vision/internal/daemon"
	"github.com/dsh-vision/dsh-vision/internal/tool"
	"github.com/dsh-vision/dsh-vision/proxy"
	"github.com/dsh-vision/dsh-vision/proxy/guard"
	"github.com/dsh-vision/dsh-vision/proxy/wire"
)

const (
	ownPrefix = "/_vision"
	// drainTime is how long a stopping server lets replies finish.
	drainTime = 10 * time.Minute
)

// Server is one running proxy.
type Server struct {
	app     *app.App
	metrics *Metrics
	health  daemon.Health
	own     http.Handler

	stopped chan struct{}
	stop    func()
}

// New returns a server. The app's Observer must be metrics.
func New(a *app.App, metrics *Metrics, version string) *Server {
	s := &Server{
		app: a, metrics: metrics, stopped: make(chan struct{}),
		health: daemon.Health{Name: daemon.Name, Version: version, PID: os.Getpid(), Started: time.Now(), Home: string(a.Sources.Home)},
	}
	s.stop = sync.OnceFunc(func() { close(s.stopped) })
	s.own = s.ownRoutes()
	return s
}

// Listen opens the address that the settings give.
func Listen(ctx context.Context, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err == nil {
		return listener, nil
	}
	switch running, probed := daemon.Probe(ctx, address); {
	case probed == nil:
		return nil, fmt.Errorf("dsh-vision %s is already serving on %s; use that one, or end it with `dsh-vision stop`", running.Version, address)
	case errors.Is(probed, daemon.ErrForeign):
		return nil, fmt.Errorf("another program has taken %s; end it, or choose another port with --listen or the listen setting", address)
	}
	return nil, fmt.Errorf("%w; choose another address with --listen or the listen setting", err)
}

// Serve serves until ctx ends or `dsh-vision stop` asks, and then lets the
// replies under way finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	defer context.AfterFunc(ctx, s.stop)()
	web := &http.Server{
		Handler:           s,
		ReadHeaderTimeout: s.app.Current().Settings.Limits.Stall,
		IdleTimeout:       10 * time.Minute, // longer than any client's, so that the client is the one to close
		MaxHeaderBytes:    256 << 10,
		ErrorLog:          slog.NewLogLogger(s.app.Log.Handler(), slog.LevelWarn),
	}
	ended := make(chan error, 1)
	go func() { ended <- web.Serve(listener) }()

	maintaining, stopMaintaining := context.WithCancel(context.WithoutCancel(ctx))
	var maintenance sync.WaitGroup
	maintenance.Go(func() { s.app.Maintain(maintaining) })
	defer maintenance.Wait()
	defer stopMaintaining()

	select {
	case err := <-ended:
		return err
	case <-s.stopped:
	}
	s.app.Log.Info("stopping; replies under way will finish")
	draining, cancel := context.WithTimeout(maintaining, drainTime)
	defer cancel()
	if web.Shutdown(draining) != nil {
		s.app.Log.Error("replies that were still under way are cut off", "after", drainTime)
		return web.Close()
	}
	return nil
}

// ServeHTTP guards every path, and hands all but the product's own to the proxy.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	snapshot := s.app.Current()
	if r.ContentLength != 0 {
		// net/http waits even for the body of a request that is refused. It lifts this at the body's end.
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(snapshot.Settings.Limits.Stall))
	}
	r, problem := snapshot.Guard.Enter(r)
	switch path := r.URL.Path; {
	case problem != nil:
		proxy.Refuse(w, r, problem)
	case path == ownPrefix, path == "/" && r.Method == http.MethodGet && strings.Contains(r.Header.Get("Accept"), "text/html"):
		http.Redirect(w, r, ownPrefix+"/", http.StatusFound)
	case strings.HasPrefix(path, ownPrefix+"/"):
		s.own.ServeHTTP(w, r)
	case strings.HasPrefix(path, "/.well-known/"):
		// Codex looks here for the MCP server's sign-in, and must not find the provider's.
		http.NotFound(w, r)
	default:
		snapshot.Proxy.ServeHTTP(w, r)
	}
}

func (s *Server) ownRoutes() http.Handler {
	router := chi.NewRouter()
	router.Get(daemon.HealthPath, s.serveHealth)
	router.Get(ownPrefix+"/ready", s.serveReadiness)
	router.With(admitting(localOrHolder)).Handle(ownPrefix+"/metrics", onFirstUse(s.metrics.handler))
	router.With(admitting(hasToken)).Handle(ownPrefix+"/mcp", onFirstUse(func() http.Handler { return tool.Handler(s.app, s.health.Version) }))

	local := router.With(admitting(guard.Local))
	local.Post(daemon.StopPath, func(w http.ResponseWriter, _ *http.Request) {
		s.stop()
		w.WriteHeader(http.StatusAccepted)
	})
	local.Handle(ownPrefix+"/*", onFirstUse(func() http.Handler {
		return console.New(console.Options{App: s.app, Health: s.health, Stopping: s.stopped})
	}))
	return router
}

// onFirstUse keeps what most servers never serve out of their start and their memory.
func onFirstUse(build func() http.Handler) http.Handler {
	build = sync.OnceValue(build)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { build().ServeHTTP(w, r) })
}

func admitting(check func(*http.Request) *wire.Problem) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if problem := check(r); problem != nil {
				proxy.Refuse(w, r, problem)
				return
			}
			next.ServeHTTP(w, r)
		})
	}
}

func hasToken(r *http.Request) *wire.Problem {
	_, problem := guard.Identify(r)
	return problem
}

func localOrHolder(r *http.Request) *wire.Problem {
	if guard.Local(r) == nil {
		return nil
	}
	return hasToken(r)
}

func (s *Server) serveHealth(w http.ResponseWriter, r *http.Request) {
	var health any = s.health
	if guard.Local(r) != nil {
		health = map[string]string{"name": s.health.Name}
	}
	writeJSON(w, health)
}

// serveReadiness stays ready while the store is down. Every replica would fail
// the check together, though each can go on from memory. A server that is
// stopping fails it by refusing the connection.
func (s *Server) serveReadiness(w http.ResponseWriter, r *http.Request) {
	store := "ok"
	if s.app.Cache.Check(r.Context()) != nil {
		store = "down"
	}
	writeJSON(w, map[string]any{"ready": true, "store": store})
}

func writeJSON(w http.ResponseWriter, body any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body) // only a client that has left makes it fail
}
