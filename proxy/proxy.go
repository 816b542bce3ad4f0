// Package proxy is the reverse proxy: it swaps the images in a request for
// text, and passes everything else through.
package proxy

import (
	"crypto/rand"
	"log/slog"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/proxy/fetch"
	"github.com/dsh-vision/dsh-vision/proxy/files"
	"github.com/dsh-vision/dsh-vision/proxy/guard"
	"github.com/dsh-vision/dsh-vision/proxy/wire"
	"github.com/dsh-vision/dsh-vision/settings"
)

// Via marks what this process sends, so that it knows a request that has come
// back. It is a value of the Via header.
var Via = "1.1 dsh-vision-" + strings.ToLower(rand.Text()[:8])

// Shared is what outlives a change of settings.
type Shared struct {
	Engine *describe.Engine
	Log    *slog.Logger
	// Observe, if set, is told of each finished request.
	Observe func(Summary)

	// bodies is kept while its size stays, or each edit would let in as many bodies again.
	bodies   *semaphore.Weighted
	buffered settings.Size
}

// Proxy serves requests under one set of settings.
type Proxy struct {
	Shared
	Routes  map[string]settings.Route
	Limits  settings.Limits
	Rules   Rules
	files   *files.Store
	fetcher *fetch.Fetcher
	reverse *httputil.ReverseProxy
}

// With returns a proxy for some settings. It is not safe for concurrent use.
func (s *Shared) With(config *settings.Settings, files *files.Store, fetcher *fetch.Fetcher) *Proxy {
	if s.buffered != config.Limits.Buffered {
		s.buffered, s.bodies = config.Limits.Buffered, semaphore.NewWeighted(int64(config.Limits.Buffered))
	}
	return &Proxy{Shared: *s, Routes: config.Routes, Limits: config.Limits, files: files, fetcher: fetcher, reverse: newReverseProxy(s.Log)}
}

// exchange is one request on its way through.
type exchange struct {
	*Proxy
	Summary
	w       *clientWriter
	r       *http.Request
	token   guard.Token
	route   settings.Route
	target  *url.URL       // the request's address below the route
	dialect *wire.Protocol // for errors
	started time.Time

	body *body // nil: the client's body is streamed
	// watcher, if set, is what the streamed body is read through.
	watcher *imageWatcher
	// editReply, if set, changes a successful reply.
	editReply func(*http.Response) error
}

// ServeHTTP serves a request that has passed guard.Policy.Enter.
func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	x := &exchange{Proxy: p, w: newClientWriter(w, p.Limits.Stall), r: r, dialect: dialectOf(r), started: time.Now()}
	defer x.finish()
	if err := x.serve(); err != nil {
		x.fail(err)
	}
}

func (x *exchange) serve() error {
	token, problem := guard.Identify(x.r)
	if problem != nil {
		return problem
	}
	x.token = token
	if err := x.findRoute(); err != nil {
		return err
	}
	if x.r.ContentLength != 0 {
		x.r.Body = x.w.paced(x.r.Body)
	}

	protocol := wire.Detect(x.target.Path)
	switch {
	case protocol != nil && strings.EqualFold(x.r.Header.Get("Upgrade"), "websocket"):
		// Codex tries a WebSocket first, and falls back to POST on this status.
		return &wire.Problem{Status: http.StatusUpgradeRequired, Code: "websocket_unsupported", Message: "images in a WebSocket could not be described; send the request as a POST"}
	case protocol != nil && x.r.Method == http.MethodPost:
		if err := x.rewrite(protocol); err != nil {
			return err
		}
	case files.IsImageUpload(x.r):
		return x.keepUpload()
	case files.IDIn(x.target.Path) != "":
		return x.files.Serve(x.w, x.r, x.token.Name)
	case x.r.Method == http.MethodGet && isListing(x.target.Path):
		x.editReply = x.advertiseImages
	default:
		x.watchForImages()
	}
	x.forward()
	return nil
}

func (x *exchange) keepUpload() error {
	if err := x.readBody(); err != nil {
		return err
	}
	return x.files.Upload(x.w, x.r, x.body.bytes, x.token.Name)
}

// Summary is what is logged of a request. It holds no key, image or conversation text.
type Summary struct {
	Route, Model string
	Status       int
	Images, Hits int
	Describers   []string
	// Waited is how long the request was held for its images.
	Waited, Took time.Duration
	Problem      string
}

func (x *exchange) finish() {
	x.body.release()
	x.w.finish()
	x.Status, x.Took = x.w.status, time.Since(x.started)
	level, attributes := slog.LevelInfo, []slog.Attr{
		slog.String("route", x.Route), slog.String("model", x.Model[:min(len(x.Model), 100)]), slog.Int("status", x.Status),
		slog.Int("images", x.Images), slog.Int("hits", x.Hits), slog.String("describer", strings.Join(x.Describers, ",")),
		slog.Duration("waited", x.Waited.Round(time.Millisecond)), slog.Duration("took", x.Took.Round(time.Millisecond)),
	}
	if x.token.Name != "" {
		attributes = append(attributes, slog.String("caller", x.token.Name))
	}
	if x.Problem != "" {
		level, attributes = slog.LevelWarn, append(attributes, slog.String("problem", x.Problem))
	}
	x.Log.LogAttrs(x.r.Context(), level, "request", attributes...)
	if x.Observe != nil {
		x.Observe(x.Summary)
	}
}
