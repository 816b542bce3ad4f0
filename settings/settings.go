// Package settings loads the product's settings from their layers, checks
// them, and resolves the keys that they name.
package settings

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/match"

	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

// The values of Settings.Mode.
const (
	ModeAuto      = "auto"
	ModeSpecified = "specified"
)

const (
	// DefaultRoute names the route that is served at the root path.
	DefaultRoute = "default"
	// OCRModel is the value of Settings.Model that specifies OCR.
	OCRModel = "ocr"
)

// Settings is every setting, after its layers have been merged.
// docs/settings.md is the reference for each of them.
type Settings struct {
	Listen           string           `yaml:"listen"`
	Mode             string           `yaml:"mode"`
	Model            string           `yaml:"model"`
	Depth            string           `yaml:"depth"`
	Language         string           `yaml:"language"`
	Differences      bool             `yaml:"differences"`
	Routes           map[string]Route `yaml:"routes"`
	Describers       []Describer      `yaml:"describers"`    // nil: discover them; empty: OCR alone
	DescribersOff    []Describer      `yaml:"describersOff"` // never used: where the console keeps a list that is switched off
	WinCurlPath      string           `yaml:"winCurlPath"`
	OCR              OCR              `yaml:"ocr"`
	Fetch            Fetch            `yaml:"fetch"`
	Tool             Tool             `yaml:"tool"`
	AllowedImageDirs []string         `yaml:"allowedImageDirs"`
	Originals        Originals        `yaml:"originals"`
	Store            string           `yaml:"store"` // empty: embedded
	StorePasswordEnv string           `yaml:"storePasswordEnv"`
	Tokens           []Token          `yaml:"tokens"`
	Limits           Limits           `yaml:"limits"`
	Log              Log              `yaml:"log"`

	// Origins says where each value that is not a default was set, by its
	// path, such as "routes.default.upstream" or "describers[0].model".
	Origins map[string]Origin `yaml:"-"`
	// Ignored lists the unknown keys of our section in DSH's file.
	Ignored []string `yaml:"-"`
}

// Route is one provider behind the proxy.
type Route struct {
	Upstream string `yaml:"upstream"`
	// Sees lists the models that take images. "*" matches any run of characters, and "?" any one.
	Sees []string `yaml:"sees"`
	// RequestLimit is the largest body that the provider accepts.
	RequestLimit Size `yaml:"requestLimit"`

	// URL is Upstream, parsed.
	URL *url.URL `yaml:"-"`
	// MessagesPrefix is where the provider serves Anthropic's API, if not at
	// Upstream. Newer versions of DSH change protocol without changing address.
	MessagesPrefix string `yaml:"-"`
}

// IsDeepSeek reports whether the route leads to DeepSeek's own API.
func (r Route) IsDeepSeek() bool {
	upstream, err := url.Parse(r.Upstream)
	return err == nil && strings.EqualFold(upstream.Hostname(), deepSeekHost)
}

// IsSeeing reports whether a model keeps its images.
func (r Route) IsSeeing(model string) bool {
	return slices.ContainsFunc(r.Sees, func(pattern string) bool { return match.Match(model, pattern) })
}

// Describer is a vision model, given by DSH's name for it, by a preset, or in full.
type Describer struct {
	Name           string            `yaml:"name"`
	DSH            string            `yaml:"dsh"`
	Preset         string            `yaml:"preset"`
	API            string            `yaml:"api"`
	BaseURL        string            `yaml:"baseURL"`
	Model          string            `yaml:"model"`
	APIKeyEnv      string            `yaml:"apiKeyEnv"`
	MaxTokens      int               `yaml:"maxTokens"`
	MaxTokensField string            `yaml:"maxTokensField"`
	Timeout        time.Duration     `yaml:"timeout"`
	Concurrency    int               `yaml:"concurrency"`
	LongEdge       int               `yaml:"longEdge"`
	ImageSize      Size              `yaml:"imageSize"`
	Headers        map[string]string `yaml:"headers"`
	Body           map[string]any    `yaml:"body"`
	Antigravity    Antigravity       `yaml:"antigravity"`
}

// Antigravity overrides what is otherwise found from the running IDE.
// Under WSL a path may be written either way: /mnt/c/Users/me or C:\Users\me.
type Antigravity struct {
	WindowsHome string `yaml:"windowsHome,omitempty"` // empty: the Windows user's profile folder
	Executable  string `yaml:"executable,omitempty"`  // empty: the running language_server.exe
	Workspace   string `yaml:"workspace,omitempty"`   // the agent may write here; empty: a folder of its own
	ProjectID   string `yaml:"projectId,omitempty"`   // empty: a project that holds only the workspace
	BrainDir    string `yaml:"brainDir,omitempty"`    // empty: .gemini/antigravity/brain in WindowsHome
}

// OCR chooses the engine and its languages.
type OCR struct {
	Engine    string   `yaml:"engine"`
	Languages []string `yaml:"languages"`
}

// Fetch governs image URLs.
type Fetch struct {
	AllowHosts []string `yaml:"allowHosts"`
}

// Tool governs how a model looks at an image again.
type Tool struct {
	Minimal bool `yaml:"minimal"`
}

// Originals bounds the images that are kept for looking again.
type Originals struct {
	Keep    bool          `yaml:"keep"`
	MaxSize Size          `yaml:"maxSize"`
	MaxIdle time.Duration `yaml:"maxIdle"`
}

// Token admits one caller, or one team, to a shared server.
type Token struct {
	Name               string `yaml:"name"`
	TokenEnv           string `yaml:"tokenEnv"`
	NewImagesPerMinute int    `yaml:"newImagesPerMinute"`
}

// Limits bounds what a request may cost.
type Limits struct {
	Body       Size          `yaml:"body"`
	Buffered   Size          `yaml:"buffered"`
	Images     int           `yaml:"images"`
	File       Size          `yaml:"file"`
	Pixels     int64         `yaml:"pixels"`
	Pages      int           `yaml:"pages"`
	JSONDepth  int           `yaml:"jsonDepth"`
	Uploads    Size          `yaml:"uploads"`
	Describing time.Duration `yaml:"describing"`
	Stall      time.Duration `yaml:"stall"`
}

// Log shapes the server's log.
type Log struct {
	Format string `yaml:"format"`
	Level  string `yaml:"level"`
}

// Size is a number of bytes, written as in "32MiB".
type Size int64

// Defaults returns the settings of a user who has configured nothing.
func Defaults() *Settings {
	return &Settings{
		Listen:      "127.0.0.1:3081",
		Mode:        ModeAuto,
		Depth:       "auto",
		Language:    "English",
		Differences: true,
		Routes:      map[string]Route{DefaultRoute: {Upstream: "https://" + deepSeekHost}},
		OCR:         OCR{Engine: "auto"},
		Originals:   Originals{Keep: true, MaxSize: 1 << 30, MaxIdle: 30 * 24 * time.Hour},
		Limits: Limits{
			Body:       128 << 20,
			Buffered:   1 << 30,
			Images:     1000,
			File:       32 << 20,
			Pixels:     100_000_000,
			Pages:      200,
			JSONDepth:  1000,
			Uploads:    4 << 30,
			Describing: 240 * time.Second,
			Stall:      60 * time.Second,
		},
		Log:     Log{Format: "text", Level: "info"},
		Origins: map[string]Origin{},
	}
}

const (
	deepSeekHost         = "api.deepseek.com"
	deepSeekRequestLimit = 48 << 20
	usualRequestLimit    = 32_000_000 // Anthropic's, the lowest of the providers with a Files API
)

var deepSeekImageModels = []string{"deepseek-flash", "deepseek-v4-flash-vision-exp"}

// StateDir is the folder that holds everything the product writes.
func StateDir(home dsh.Home) string {
	return filepath.Join(string(home), "dsh-vision")
}

// RapidOCRDir is the folder that RapidOCR is installed in.
func RapidOCRDir(home dsh.Home) string {
	return filepath.Join(StateDir(home), "rapidocr")
}

// OwnFile is the product's settings file, unless another is named.
func OwnFile(home dsh.Home) string {
	return filepath.Join(StateDir(home), "settings.yaml")
}
