package app

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/time/rate"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/daemon"
	"github.com/dsh-vision/dsh-vision/internal/document"
	"github.com/dsh-vision/dsh-vision/internal/picture"
	"github.com/dsh-vision/dsh-vision/internal/setup"
	"github.com/dsh-vision/dsh-vision/ocr"
	"github.com/dsh-vision/dsh-vision/proxy"
	"github.com/dsh-vision/dsh-vision/proxy/fetch"
	"github.com/dsh-vision/dsh-vision/proxy/files"
	"github.com/dsh-vision/dsh-vision/proxy/guard"
	"github.com/dsh-vision/dsh-vision/settings"
)

// Snapshot is the product under one set of settings. It never changes.
type Snapshot struct {
	Settings *settings.Settings
	Keys     settings.Keys
	// DSH is how DSH is connected, unless DSHProblem says why that is not known.
	DSH        setup.Connection
	DSHProblem error
	// NeedsRestart names the settings that have changed since they took effect.
	NeedsRestart []string

	OCR    *ocr.Reader
	Engine *describe.Engine
	Files  *files.Store
	Proxy  *proxy.Proxy
	Guard  *guard.Policy

	app *App
	// fingerprint is equal for snapshots that behave alike.
	fingerprint [sha256.Size]byte
}

func (a *App) build(s *settings.Settings, keys settings.Keys) (_ *Snapshot, err error) {
	snapshot := &Snapshot{Settings: s, Keys: keys, app: a}
	// Without DSH's files the proxy still works; it only has fewer describers.
	snapshot.DSH, snapshot.DSHProblem = setup.Connected(a.Sources.Home, s.Listen)
	if snapshot.OCR, err = NewOCR(s); err != nil {
		return nil, err
	}
	if snapshot.Guard, err = snapshot.policy(); err != nil {
		return nil, err
	}
	routes, chainOptions := snapshot.routes(), snapshot.chainOptions()
	snapshot.fingerprint = snapshot.fingerprintWith(chainOptions)
	snapshot.Files = files.NewStore(a.Cache, int64(s.Limits.Uploads), int64(s.Limits.File))

	originals := describe.NewOriginals(a.Cache, int64(s.Originals.MaxSize))
	originals.Keep, originals.MaxIdle, originals.Uploaded = s.Originals.Keep, s.Originals.MaxIdle, snapshot.Files.ByDigest
	snapshot.Engine = describe.New(describe.Options{
		Cache: a.Cache, Chain: chain.New(chainOptions), OCR: snapshot.OCR, Originals: originals, Journal: a.Journal, Log: a.Log,
		Language: s.Language, Depth: describe.Depth(s.Depth), Hint: snapshot.hint(),
		Limits: PictureLimits(s), MaxLoad: int64(s.Limits.Body),
		Documents: document.Options{MaxPages: s.Limits.Pages, CacheDir: filepath.Join(settings.StateDir(a.Sources.Home), "pdf-engine")},
	})

	options := proxy.Options{
		Routes: routes, Cache: a.Cache, Engine: snapshot.Engine, Files: snapshot.Files, Log: a.Log,
		Limits: proxy.Limits{
			Body: int64(s.Limits.Body), Buffered: int64(s.Limits.Buffered), Images: s.Limits.Images,
			JSONDepth: s.Limits.JSONDepth, Describing: s.Limits.Describing, Stall: s.Limits.Stall,
		},
		Fetcher: fetch.New(fetch.Options{
			AllowHosts: s.Fetch.AllowHosts, MaxFile: int64(s.Limits.File), MaxBatch: int64(s.Limits.Body),
			Cache: a.Cache, Originals: originals, Log: a.Log,
		}),
	}
	if a.Observer != nil {
		options.Observe = a.Observer.Request
	}
	snapshot.Proxy = proxy.New(options)
	return snapshot, nil
}

// NewOCR returns the OCR engine that the settings choose.
func NewOCR(s *settings.Settings) (*ocr.Reader, error) {
	reader, err := ocr.New(ocr.Options{Engine: s.OCR.Engine, Languages: s.OCR.Languages})
	if err != nil {
		return nil, s.Fault("ocr", err.Error())
	}
	return reader, nil
}

// PictureLimits returns the settings' limits on one image.
func PictureLimits(s *settings.Settings) picture.Limits {
	return picture.Limits{Bytes: int64(s.Limits.File), Pixels: s.Limits.Pixels}
}

func (s *Snapshot) routes() map[string]proxy.Route {
	routes := map[string]proxy.Route{}
	for name, route := range s.Settings.Routes {
		upstream, _ := url.Parse(route.Upstream) // the settings have been checked
		built := proxy.Route{Upstream: upstream, Sees: route.Sees, RequestLimit: int64(route.RequestLimit)}
		if route.IsDeepSeek() && upstream.Path == "" {
			built.MessagesPrefix = "/anthropic"
		}
		routes[name] = built
	}
	return routes
}

const (
	shortestToken           = 16
	usualNewImagesPerMinute = 300
)

func (s *Snapshot) policy() (*guard.Policy, error) {
	policy, seen := &guard.Policy{Loopback: s.Settings.ListensOnLoopback()}, map[string]bool{}
	for i, token := range s.Settings.Tokens {
		secret, _ := s.Keys.Lookup(token.TokenEnv)
		path := fmt.Sprintf("tokens[%d].tokenEnv", i)
		switch {
		case len(secret) < shortestToken || strings.ContainsAny(secret, "/?#% "):
			return nil, s.Settings.Fault(path, fmt.Sprintf("%s must be set to at least %d characters that are safe in a URL; `openssl rand -hex 24` makes one", token.TokenEnv, shortestToken))
		case seen[secret]:
			return nil, s.Settings.Fault(path, "another token has the same value; give each its own")
		}
		seen[secret] = true
		perMinute := cmp.Or(token.NewImagesPerMinute, usualNewImagesPerMinute)
		policy.Allow(secret, guard.Holder{Name: token.Name, Allowance: rate.NewLimiter(rate.Limit(perMinute)/60, perMinute)})
	}
	return policy, nil
}

// hint tells a model that has no tool how to look again. DSH hides its home
// from the shell, so the command must need no file.
func (s *Snapshot) hint() string {
	if !s.Settings.Tool.Minimal {
		return ""
	}
	program := "'" + strings.ReplaceAll(s.app.Sources.Home.Path("bin", "dsh-vision"), "'", `'\''`) + "'"
	if runtime.GOOS == "windows" {
		program = "& '" + strings.ReplaceAll(s.app.Sources.Home.Path("bin", "dsh-vision.exe"), "'", "''") + "'"
	}
	return fmt.Sprintf("To ask about an image or a document, run: %s analyze --server %s --instructions 'QUESTION' -- ID_OR_PATH",
		program, strings.TrimPrefix(daemon.URL(s.Settings.Listen), "http://"))
}

func (s *Snapshot) fingerprintWith(options chain.Options) [sha256.Size]byte {
	values := *s.Settings
	values.Origins, values.Ignored = nil, nil
	inputs := []any{values, options.Listed, options.OfDSH, options.OfDefaultRoute, s.DSH, fmt.Sprint(s.DSHProblem)}
	for _, token := range values.Tokens {
		secret, _ := s.Keys.Lookup(token.TokenEnv)
		inputs = append(inputs, secret)
	}
	encoded, err := json.Marshal(inputs)
	if err != nil {
		encoded = fmt.Appendf(nil, "%p", s) // then it is like no other
	}
	return sha256.Sum256(encoded)
}

// Forget removes an image, its uploads and all that was said of it. With an
// empty id it removes every image.
func (s *Snapshot) Forget(ctx context.Context, id string) error {
	return cmp.Or(s.Engine.Forget(ctx, id), s.Files.Forget(ctx, id), s.app.Cache.Sweep(ctx))
}

// Tidy frees what has expired, and brings the originals within the settings.
func (s *Snapshot) Tidy(ctx context.Context) {
	if err := cmp.Or(s.Engine.Originals.Trim(ctx), s.app.Cache.Sweep(ctx)); err != nil && ctx.Err() == nil && !s.app.Cache.Degraded() {
		s.app.Log.Warn("the store could not be tidied", "error", err)
	}
}
