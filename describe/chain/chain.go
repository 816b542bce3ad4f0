// Package chain decides who is asked about an image: the modes, the order,
// each describer's time budget, and its breaker.
package chain

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/settings"
)

const (
	// maxPerService bounds the models that are discovered at one address. A catalog
	// such as OpenRouter's has hundreds, and they tend to fail together.
	maxPerService = 3
	// Callers choose their own keys and paths, so the describers that are remembered need a bound.
	maxRemembered = 10_000
)

// Options is the part of the settings that concerns the chain.
type Options struct {
	// Specified names the one describer of specified mode. Empty: auto mode.
	Specified string
	// Listed is the describers setting. Unless it is nil, auto mode asks no other model.
	Listed []Describer
	// OfDSH holds the models added to DSH; the text-only ones are Unusable.
	OfDSH []Describer
	// DSHRoutes names the routes that DSH points at.
	DSHRoutes []string
	Routes    map[string]settings.Route
	// OfDefaultRoute stands in for a caller's own models outside a request.
	OfDefaultRoute []Describer
	// Ollama is the pattern of a local Ollama's describers, less their model.
	// Without a BaseURL none is looked for.
	Ollama backend.Config

	// BeforeCall, if set, runs just before each call, and may still cancel its context.
	BeforeCall func() `json:"-"`
	// OnCall, if set, is told of every call to a model.
	OnCall func(Call) `json:"-"`
}

// Caller is who wants an image described.
type Caller struct {
	// Owner is the name of the caller's access token, if any.
	Owner string
	// Route is empty outside a proxied request. Upstream is where it led when the request began.
	Route, Upstream string
	// Provider is how the request reaches that upstream, with the caller's key.
	Provider backend.Config
}

// Chain remembers how describers have fared. New settings get a new Chain,
// which is how they clear every breaker.
type Chain struct {
	options  Options
	ollama   *ollama
	breakers *lru.Cache[string, *breaker] // by owner and identity
	limits   *lru.Cache[string, *limits]  // by identity
	records  *lru.Cache[string, *record]  // likewise
	// lastPlans has a Plan for each route that has had an image read.
	lastPlans sync.Map
	ocr       results
}

// New returns a chain that knows of no failure.
func New(options Options) *Chain {
	options.Listed = slices.Clone(options.Listed)
	for i := range options.Listed {
		options.Listed[i].keep()
	}
	if options.Listed != nil && len(options.Listed) == 0 {
		options.OfDSH = nil // with OCR alone, not even by name
	}
	c := &Chain{options: options, ollama: &ollama{pattern: options.Ollama}}
	c.breakers, _ = lru.New[string, *breaker](maxRemembered) // fails only for a size of zero
	c.limits, _ = lru.New[string, *limits](maxRemembered)
	c.records, _ = lru.New[string, *record](maxRemembered)
	return c
}

func getOrAdd[T any](values *lru.Cache[string, *T], key string, create func() *T) *T {
	if known, ok := values.Get(key); ok {
		return known
	}
	fresh := create()
	raced, _, _ := values.PeekOrAdd(key, fresh)
	return cmp.Or(raced, fresh)
}

// Plan applies the mode for a caller.
func (c *Chain) Plan(caller Caller) Plan {
	plan, _ := c.PlanWith(caller, "") // naming no describer, it cannot fail
	return plan
}

// PlanWith is Plan, but a describer named by only, if any, is used alone. In
// specified mode it can only be the specified one.
func (c *Chain) PlanWith(caller Caller, only string) (Plan, error) {
	o := c.options
	plan := Plan{chain: c, caller: caller, only: only}
	if o.Specified != "" {
		if only != "" && only != o.Specified {
			return plan, message.Errorf("only_specified", "the mode is specified, so only %q may be asked; leave the describer out, or set mode: auto", o.Specified)
		}
		only = o.Specified
	}
	switch {
	case only == settings.OCRModel:
		plan.Specified, plan.OCR = true, true
	case only != "":
		plan.Specified, plan.models = true, []Describer{c.named(only)}
	case o.Listed != nil:
		plan.OCR, plan.models = true, o.Listed
	default:
		plan.OCR, plan.Discovers, plan.models = true, true, c.discover(caller)
	}
	return plan, nil
}

func (c *Chain) discover(caller Caller) []Describer {
	o := c.options
	var candidates []Describer
	if caller.Route == "" || slices.Contains(o.DSHRoutes, caller.Route) {
		candidates = o.OfDSH
	}
	if caller.Route == "" {
		candidates = slices.Concat(candidates, o.OfDefaultRoute)
	} else if route := o.Routes[caller.Route]; route.Upstream == caller.Upstream {
		candidates = slices.Concat(candidates, OfRoute(route, caller.Provider))
	}

	var models []Describer
	perService := map[string]int{}
	for _, d := range candidates {
		service := string(d.Origin) + d.Config.BaseURL
		repeated := slices.ContainsFunc(models, func(other Describer) bool { return other.identity() == d.identity() })
		if d.Unusable == nil && !repeated && perService[service] < maxPerService {
			models = append(models, d)
			perService[service]++
		}
	}
	return models
}

// AwaitOllama waits until it is known whether there is a local Ollama, if one
// may be used. Until then a plan knows neither its name nor its stored answers.
func (c *Chain) AwaitOllama(ctx context.Context) {
	if c.options.Specified == "" && c.options.Listed == nil {
		c.ollama.find(ctx)
	}
}

// Choices lists the describers that specified mode can name, besides OCR.
func (c *Chain) Choices() []Describer {
	choices := slices.Clone(c.options.Listed)
	for _, d := range c.options.OfDSH {
		if d.Unusable == nil && !slices.ContainsFunc(choices, func(other Describer) bool { return other.Name == d.Name }) {
			choices = append(choices, d)
		}
	}
	return choices
}

func (c *Chain) named(name string) Describer {
	known := slices.Concat(c.options.Listed, c.options.OfDSH)
	if c.options.Specified == "" && c.options.Listed == nil {
		known = slices.Concat(known, c.options.OfDefaultRoute, c.ollama.known())
	}
	for _, d := range known {
		if d.Name == name {
			return d
		}
	}
	var names []string
	for _, d := range c.Choices() {
		names = append(names, d.Name)
	}
	remedy := message.New("choose_one_of", "Choose one of: %s", strings.Join(append(names, settings.OCRModel), ", "))
	return Describer{Name: name, Unusable: Misconfigured(name, message.New("describer_unknown", "there is no describer or DSH model of that name"), remedy)}
}
