package settings

import (
	"errors"
	"maps"
	"net"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/dsh-vision/dsh-vision/internal/catalog"
	"github.com/dsh-vision/dsh-vision/internal/message"
)

var (
	plainName    = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9._-]*$`)
	variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
)

// checker collects every fault, so that one run shows them all.
type checker struct {
	*Settings
	faults []error
}

func (s *Settings) validate() error {
	c := &checker{Settings: s}
	c.checkListen()
	c.oneOf("mode", s.Mode, ModeAuto, ModeSpecified)
	c.oneOf("depth", s.Depth, "auto", "quick", "standard", "deep")
	c.oneOf("ocr.engine", s.OCR.Engine, "auto", "rapidocr", "tesseract", "gosseract", "macos", "windows")
	c.oneOf("log.format", s.Log.Format, "text", "json")
	c.oneOf("log.level", s.Log.Level, "debug", "info", "warn", "error")
	c.require(s.Mode != ModeSpecified || s.Model != "", "mode", "model_needed", `specified needs "model": a describer's name, a DSH provider/model, or ocr`)
	c.require(s.Mode != ModeSpecified || s.Model == "" || s.Model == OCRModel || s.Describers == nil || len(s.Describers) > 0, "describers",
		"specified_but_local", `is empty, which keeps images on this machine, but "mode: specified" would send them to %s; remove one of the two, or set "model: ocr"`, s.Model)
	c.require(s.Language != "", "language", "language_needed", "must name a language, such as English")
	c.require(s.Limits.Buffered >= s.Limits.Body, "limits.buffered", "buffered_too_small", "must be at least limits.body")
	c.require(s.Limits.JSONDepth <= 10_000, "limits.jsonDepth", "json_too_deep", "must be at most 10000")
	for _, name := range slices.Sorted(maps.Keys(s.Routes)) {
		path := join("routes", name)
		c.require(plainName.MatchString(name), path, "route_name_invalid", "a route's name goes into its address, so use only letters, digits, '.', '_' and '-'")
		c.checkAddress(path+".upstream", s.Routes[name].Upstream)
	}
	for i := range s.Describers {
		c.checkDescriber(i)
	}
	for i, dir := range s.AllowedImageDirs {
		c.require(filepath.IsAbs(dir) || dir == "~" || strings.HasPrefix(dir, "~/"), index("allowedImageDirs", i), "path_not_absolute", "must be an absolute path, or begin with ~/")
	}
	for i, token := range s.Tokens {
		path := index("tokens", i)
		c.require(plainName.MatchString(token.Name), path+".name", "token_name_invalid", "must be a name of letters, digits, '.', '_' and '-'")
		c.require(slices.IndexFunc(s.Tokens, func(t Token) bool { return t.Name == token.Name }) == i, path+".name", "token_name_taken", "another token has this name")
		c.require(token.TokenEnv != "", path+".tokenEnv", "token_missing", "is missing; name the variable that holds the token")
		c.checkVariable(path+".tokenEnv", token.TokenEnv)
	}
	if s.Store != "" {
		store, err := url.Parse(s.Store)
		c.require(err == nil && slices.Contains([]string{"redis", "rediss"}, store.Scheme), "store", "store_invalid", "must be a redis:// or rediss:// address; leave it out for the embedded store")
	}
	c.checkVariable("storePasswordEnv", s.StorePasswordEnv)
	return errors.Join(c.faults...)
}

func (c *checker) require(holds bool, path, code, format string, args ...any) bool {
	if !holds {
		c.faults = append(c.faults, c.Fault(path, message.New(code, format, args...)))
	}
	return holds
}

// Fault reports a problem with the setting at path, placed where that setting,
// or else the nearest section around it, was written.
func (s *Settings) Fault(path string, problem message.Message) error {
	around := path
	for s.Origins[around].Layer == FromDefault && around != "" {
		around = around[:max(0, strings.LastIndexAny(around, ".["))]
	}
	return &Error{s.Origins[around], path, problem}
}

func (c *checker) oneOf(path, value string, choices ...string) {
	c.require(slices.Contains(choices, value), path,
		"not_one_of", "must be one of %s; did you mean %q?", strings.Join(choices, ", "), nearest(value, choices))
}

func (c *checker) checkVariable(path, name string) {
	c.require(name == "" || variableName.MatchString(name), path, "not_a_variable", "must be the name of a variable, such as VISION_API_KEY, and not the key itself")
}

func (c *checker) checkListen() {
	_, port, err := net.SplitHostPort(c.Listen)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if c.require(err == nil, "listen", "listen_invalid", "must be a host and a port, such as 127.0.0.1:3081") {
		c.require(c.ListensOnLoopback() || len(c.Tokens) > 0, "listen",
			"tokens_needed", `other machines could reach this address, so it needs access tokens; add "tokens: [{name: team, tokenEnv: TEAM_TOKEN}]", or listen on 127.0.0.1`)
	}
}

func (c *checker) checkAddress(path, address string) {
	parsed, err := url.Parse(address)
	_ = c.require(err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Hostname() != "", path, "address_invalid", "must be an address that begins with https:// or http://") &&
		c.require(parsed.User == nil, path, "address_has_user", "must not hold a user name or a key") &&
		c.require(!c.IsOwnAddress(address), path, "address_loops", "is this proxy's own address, so requests would loop; give the provider's real address")
}

func (c *checker) checkDescriber(i int) {
	d, path := c.Describers[i], index("describers", i)
	c.require(d.Name != OCRModel, path+".name", "name_is_ocr", `"ocr" stands for the OCR engine; choose another name`)
	c.require(slices.IndexFunc(c.Describers, func(other Describer) bool { return other.Name == d.Name }) == i, path+".name", "name_taken", "another describer has this name; give each its own")
	c.checkVariable(path+".apiKeyEnv", d.APIKeyEnv)
	for name, value := range d.Headers {
		c.require(httpguts.ValidHeaderFieldName(name) && httpguts.ValidHeaderFieldValue(value), join(path+".headers", name), "header_invalid", "is not a valid HTTP header")
	}
	if d.MaxTokensField != "" {
		c.oneOf(path+".maxTokensField", d.MaxTokensField, "max_tokens", "max_completion_tokens")
	}
	if d.DSH != "" {
		c.require(strings.Contains(d.DSH, "/"), path+".dsh", "dsh_name_invalid", "must be provider/model, as DSH names them")
		c.require(d.Preset == "" && d.BaseURL == "" && d.Model == "", path+".dsh", "dsh_has_address", "takes its address and model from DSH; remove preset, baseURL and model")
		return
	}
	if _, known := catalog.Named(d.Preset); d.Preset != "" && !known {
		var names []string
		for _, preset := range catalog.Presets {
			names = append(names, preset.Name)
		}
		c.oneOf(path+".preset", d.Preset, names...)
		return
	}
	c.oneOf(path+".api", d.API, catalog.APIs...)
	findsAddress := slices.Contains([]string{"gemini", "ollama", "copilot", "antigravity"}, d.API)
	if d.BaseURL != "" || !findsAddress {
		c.checkAddress(path+".baseURL", d.BaseURL)
	}
	c.require(d.Model != "" || d.API == "ollama" || d.API == "antigravity", path+".model", "model_missing", "is missing; name the vision model")
}
