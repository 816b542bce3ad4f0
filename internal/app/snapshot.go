package app

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/time/rate"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/agents/dsh"
	"github.com/dsh-vision/dsh-vision/internal/agents/editor"
	"github.com/dsh-vision/dsh-vision/internal/daemon"
	"github.com/dsh-vision/dsh-vision/internal/discovery"
	"github.com/dsh-vision/dsh-vision/internal/document"
	"github.com/dsh-vision/dsh-vision/internal/message"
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
	discovery.Sources
	// DSHProblem, if set, is why it is not known how DSH is connected.
	DSHProblem error
	// NeedsRestart names the settings that have changed since they took effect.
	NeedsRestart []string

	Chain     *chain.Chain
	OCR       *ocr.Reader
	Originals *describe.Originals
	Files     *files.Store
	Proxy     *proxy.Proxy
	Guard     *guard.Policy

	// fingerprint is equal for snapshots that behave alike.
	fingerprint [sha256.Size]byte
}

func (a *App) build(s *settings.Settings, keys settings.Keys) (_ *Snapshot, err error) {
	next := &Snapshot{Sources: discovery.Sources{Home: a.Sources.Home, Settings: s, Keys: keys}}
	// Without DSH's files the proxy still works; it only has fewer describers.
	next.DSH, next.DSHProblem = dsh.Connected(next.Home, s.Listen)
	next.Agents = setup.Uses(next.Home)
	next.OCR, err = NewOCR(s, a.Sources)
	if err != nil {
		return nil, err
	}
	next.Guard, err = a.policy(s, keys)
	if err != nil {
		return nil, err
	}
	options := next.ChainOptions()
	options.BeforeCall, options.OnCall = a.reloadIfChanged, a.countCall
	next.Chain = chain.New(options)
	next.Files = files.NewStore(a.Cache, int64(s.Limits.Uploads), int64(s.Limits.File))
	next.Originals = describe.NewOriginals(a.Cache, s.Originals)
	next.Originals.Uploaded = next.Files.ByDigest
	next.Proxy = a.proxy.With(s, next.Files, fetch.New(fetch.Options{
		AllowHosts: s.Fetch.AllowHosts, MaxFile: int64(s.Limits.File), MaxBatch: int64(s.Limits.Body),
		Cache: a.Cache, Originals: next.Originals, Log: a.Log,
	}))
	next.Proxy.Rules = a.rules(next)
	next.fingerprint = next.fingerprintWith(options)
	return next, nil
}

// apply puts a snapshot in force.
func (a *App) apply(next *Snapshot) {
	s := next.Settings
	// Bodies get limits.buffered, and all else that a request makes the server hold shares about as much again.
	buffered := int64(s.Limits.Buffered)
	picture.Memory.Resize(buffered / 2)
	document.Memory.Resize(buffered / 4)
	a.Engine.Configure(describe.Config{
		Chain: next.Chain, OCR: next.OCR, Originals: next.Originals, Crops: next.Crops(),
		Language: s.Language, Depth: describe.Depth(s.Depth), Differences: s.Differences, Hint: next.hint(),
		Limits: PictureLimits(s), FileMemory: buffered / 4, PageMemory: buffered / 16,
		Documents: document.Options{MaxPages: s.Limits.Pages, CacheDir: filepath.Join(settings.StateDir(next.Home), "pdf-engine")},
	})
	for _, token := range s.Tokens {
		const usualPerMinute = 300
		perMinute := cmp.Or(token.NewImagesPerMinute, usualPerMinute)
		a.allowances[token.Name].SetLimit(rate.Limit(perMinute) / 60)
		a.allowances[token.Name].SetBurst(perMinute)
	}
	if a.OnSettings != nil {
		a.OnSettings(s)
	}
	a.current.Store(next)
}

// Crops returns the folder of the crops that are saved as files.
func (s *Snapshot) Crops() describe.Crops {
	return describe.Crops(filepath.Join(settings.StateDir(s.Home), "crops"))
}

// NewOCR returns the OCR engine that the settings choose.
func NewOCR(s *settings.Settings, sources settings.Sources) (*ocr.Reader, error) {
	reader, err := ocr.New(ocr.Options{Engine: s.OCR.Engine, Languages: s.OCR.Languages, RapidOCR: settings.RapidOCRDir(sources.Home)})
	if err != nil {
		return nil, s.Fault("ocr", message.Of(err))
	}
	return reader, nil
}

// PictureLimits returns the settings' limits on one image.
func PictureLimits(s *settings.Settings) picture.Limits {
	return picture.Limits{Bytes: int64(s.Limits.File), Pixels: s.Limits.Pixels}
}

// Plan says where images will go as things stand, a line for each describer in order.
func (s *Snapshot) Plan(ctx context.Context) []string {
	return s.Explain(ctx, s.Chain.Plan(chain.Caller{}), s.OCR.InUse(ctx))
}

func (a *App) policy(s *settings.Settings, keys settings.Keys) (*guard.Policy, error) {
	const shortestToken = 16
	policy, seen := &guard.Policy{Loopback: s.ListensOnLoopback()}, map[string]bool{}
	for i, token := range s.Tokens {
		secret, _ := keys.Lookup(token.TokenEnv)
		path := fmt.Sprintf("tokens[%d].tokenEnv", i)
		switch {
		case len(secret) < shortestToken || strings.ContainsAny(secret, "/?#% "):
			return nil, s.Fault(path, message.New("token_too_short", "%s must be set to at least %d characters that are safe in a URL; `openssl rand -hex 24` makes one", token.TokenEnv, shortestToken))
		case seen[secret]:
			return nil, s.Fault(path, message.New("token_repeated", "another token has the same value; give each its own"))
		}
		seen[secret] = true
		if a.allowances[token.Name] == nil {
			a.allowances[token.Name] = rate.NewLimiter(1, math.MaxInt32) // full, whatever size apply gives it
		}
		policy.Allow(secret, guard.Token{Name: token.Name, Allowance: a.allowances[token.Name]})
	}
	return policy, nil
}

// hint tells a model how to look again. Claude Code shows only a tool's name until it is
// searched for. DSH hides its home from the shell, so the command must need no file.
func (s *Snapshot) hint() string {
	if !s.Settings.Tool.Minimal && !slices.ContainsFunc(s.Agents, func(use editor.Use) bool { return use.Minimal }) {
		return "If you have the tool see_image, it can look again at this id: to ask, locate, measure, diff or crop."
	}
	program := "'" + strings.ReplaceAll(s.Home.Path("bin", "dsh-vision"), "'", `'\''`) + "'"
	if runtime.GOOS == "windows" {
		program = "& '" + strings.ReplaceAll(s.Home.Path("bin", "dsh-vision.exe"), "'", "''") + "'"
	}
	return fmt.Sprintf("To ask about an image or a document, run: %s analyze --server %s --instructions 'QUESTION' -- ID_OR_PATH",
		program, strings.TrimPrefix(daemon.URL(s.Settings.Listen), "http://"))
}

func (s *Snapshot) fingerprintWith(options chain.Options) [sha256.Size]byte {
	values := *s.Settings
	values.Origins, values.Ignored = nil, nil
	inputs := []any{values, options, s.DSH, s.Agents, s.Proxy.Rules, fmt.Sprint(s.DSHProblem)}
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
