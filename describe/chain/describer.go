package chain

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/internal/catalog"
	"github.com/dsh-vision/dsh-vision/internal/picture"
	"github.com/dsh-vision/dsh-vision/settings"
)

const (
	defaultConcurrency = 8
	defaultTimeout     = 90 * time.Second
	// A local model has to load first, and Antigravity runs a whole agent.
	slowTimeout = 180 * time.Second
)

// Origin says how a describer came to be known.
type Origin string

// The origins, in auto mode's order.
const (
	FromSettings Origin = "settings"
	FromDSH      Origin = "DSH"
	FromRoute    Origin = "route"
	FromOllama   Origin = "Ollama"
)

// Describer is a vision model and how to use it.
type Describer struct {
	Name   string
	Origin Origin
	Config backend.Config
	// KeyName is the variable that Config.Key came from; empty for a caller's own key.
	KeyName string
	// KeyIsNew is true for a key that has been typed in, and is not saved yet.
	KeyIsNew bool

	Fit           picture.Fit
	ImagesPerCall int           // zero: no known limit
	Timeout       time.Duration // for one call and its retry; zero: a default
	Concurrency   int           // zero: 8

	// Unusable is set for a describer that is known to fail without being asked.
	Unusable *Failure

	// Backend, if set, is asked in place of one made from Config for each call.
	Backend backend.Backend `json:"-"`

	id string // of a listed describer
}

// keep gives a listed describer one back end, which may hold a token between calls.
func (d *Describer) keep() {
	encoded, _ := json.Marshal(d) // two entries may differ in their parameters alone
	d.id = fmt.Sprintf("%s %.8x", d.Name, sha256.Sum256(encoded))
	if kept, err := d.backend(); err == nil { // or else each call reports it
		d.Backend = kept
	}
}

func (d Describer) backend() (backend.Backend, error) {
	if d.Backend != nil {
		return d.Backend, nil
	}
	return backend.New(d.Config)
}

// Azure names the model in the path, where it outranks the one in the body.
var deployment = regexp.MustCompile(`(?i)/deployments/[^/?]+`)

// OfRoute returns the models that a route names in full under Sees, reached as config says.
func OfRoute(route settings.Route, config backend.Config) []Describer {
	var describers []Describer
	for _, model := range route.Sees {
		if !strings.ContainsAny(model, "*?") {
			config := config
			config.Model, config.BaseURL = model, deployment.ReplaceAllLiteralString(config.BaseURL, "/deployments/"+url.PathEscape(model))
			service, _ := catalog.At(config.BaseURL)
			describers = append(describers, Describer{Name: model, Origin: FromRoute, Config: config}.At(service))
		}
	}
	return describers
}

// At fills in what the describer leaves open from what is known of its service.
func (d Describer) At(service catalog.Preset) Describer {
	d.Fit.MIMETypes = service.MIMETypes
	d.Fit.LongEdge = cmp.Or(d.Fit.LongEdge, service.LongEdge)
	d.Fit.Bytes = cmp.Or(d.Fit.Bytes, service.ImageBytes)
	d.ImagesPerCall = service.ImagesPerCall
	d.Concurrency = cmp.Or(d.Concurrency, catalog.Concurrency(service.Name, d.Config.Model))
	// DeepSeek's thinking switch is spelled the same on its Messages API.
	if d.Config.API == service.API || d.Config.API == "anthropic" {
		d.Config.MaxTokensField = cmp.Or(d.Config.MaxTokensField, service.MaxTokensField)
		if body := maps.Clone(service.Body); body != nil {
			maps.Copy(body, d.Config.Body)
			d.Config.Body = body
		}
	}
	return d
}

// Source identifies the endpoint and model in the cache. Keys and names can
// change without an image being paid for again.
func (d Describer) Source() string {
	return cmp.Or(strings.TrimSuffix(d.Address(), "/v1"), d.Config.API) + " " + d.Config.Model
}

// Address is the base URL without its query, which some gateways put a key in.
func (d Describer) Address() string {
	address, err := url.Parse(d.Config.BaseURL)
	if err != nil || address.Host == "" {
		return ""
	}
	return address.Scheme + "://" + address.Host + strings.TrimRight(address.Path, "/")
}

// Place is the address, or the API of a describer that finds its own.
func (d Describer) Place() string { return cmp.Or(d.Address(), d.Config.API) }

// identity tells apart describers that can fail apart.
func (d Describer) identity() string {
	if d.id != "" {
		return d.id
	}
	key := sha256.Sum256([]byte(d.Config.Key + " " + d.Config.Headers["Api-Key"]))
	return d.Config.API + " " + d.Source() + " " + hex.EncodeToString(key[:8])
}

func (d Describer) timeout() time.Duration {
	if d.Config.API == "ollama" || d.Config.API == "antigravity" {
		return cmp.Or(d.Timeout, slowTimeout)
	}
	return cmp.Or(d.Timeout, defaultTimeout)
}

func (d Describer) concurrency() int {
	if d.Config.API == "ollama" {
		// Ollama answers one at a time by default; the rest would spend their budget in its queue.
		return cmp.Or(d.Concurrency, 1)
	}
	return cmp.Or(d.Concurrency, defaultConcurrency)
}
