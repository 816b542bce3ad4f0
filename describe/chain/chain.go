// Package chain decides who is asked about an image: the modes, the order,
// each describer's time budget, and its breaker.
package chain

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/dsh-vision/dsh-vision/describe/backend"
)

// OCRName stands for the OCR engine where a describer is named.
const OCRName = "ocr"

// maxPerService bounds the models that are discovered at one address. A catalog
// such as OpenRouter's has hundreds, and they tend to fail together.
const maxPerService = 3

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
	// OfDefaultRoute stands in for a caller's own models outside a request.
	OfDefaultRoute []Describer
	// Ollama is the pattern of a local Ollama's describers, less their model.
	// Without a BaseURL none is looked for.
	Ollama backend.Config

	// OnCall, if set, is told of every call to a model.
	OnCall func(Call)
	// Now is the clock of the breakers. Nil: time.Now.
	Now func() time.Time
}

// Call is one finished request to a model.
type Call struct {
	Describer string
	Took      time.Duration
	Reply     backend.Reply
	Failure   *Failure
}

// Caller is who wants an image described.
type Caller struct {
	// Owner is the name of the caller's access token, if any.
	Owner string
	// Route is empty outside a proxied request.
	Route string
	// Own holds the models that the route lists as seeing, with the caller's key.
	Own []Describer
}

// Chain remembers how describers have fared. New settings get a new Chain,
// which is how they clear every breaker.
type Chain struct {
	options Options
	ollama  *ollama

	mu     sync.Mutex
	health map[string]*health             // by owner and identity
	slots  map[string]*semaphore.Weighted // by source
}

// New returns a chain that knows of no failure.
func New(options Options) *Chain {
	if options.Now == nil {
		options.Now = time.Now
	}
	options.Listed = slices.Clone(options.Listed)
	for i, d := range options.Listed {
		options.Listed[i].kept = sync.OnceValues(d.backend)
	}
	return &Chain{
		options: options,
		ollama:  &ollama{pattern: options.Ollama, now: options.Now},
		health:  map[string]*health{},
		slots:   map[string]*semaphore.Weighted{},
	}
}

// Plan is who may be asked for one caller, in order.
type Plan struct {
	// Specified means one attempt by one describer, and no fallback.
	Specified bool
	// OCR is true if the OCR engine may be used: last, or alone if Specified.
	OCR bool

	chain      *Chain
	owner      string
	models     []Describer
	findOllama bool
	insistent  bool
}

// Insistent returns the plan without its breakers, for when the user has asked
// in so many words to try again.
func (p Plan) Insistent() Plan {
	p.insistent = true
	return p
}

// Plan applies the mode for a caller. A describer named by only, if any, is
// used alone. In specified mode it can only be the specified one.
func (c *Chain) Plan(caller Caller, only string) (Plan, error) {
	o := c.options
	plan := Plan{chain: c, owner: caller.Owner}
	if o.Specified != "" && only != "" && only != o.Specified {
		return plan, fmt.Errorf("the mode is specified, so only %q may be asked; leave the describer out, or set mode: auto", o.Specified)
	}
	if o.Specified != "" {
		only = o.Specified
	}
	switch {
	case only == OCRName:
		plan.Specified, plan.OCR = true, true
	case only != "":
		plan.Specified, plan.models = true, []Describer{c.named(only)}
	case o.Listed != nil:
		plan.OCR, plan.models = true, o.Listed
	default:
		plan.OCR, plan.findOllama, plan.models = true, true, c.discovered(caller)
	}
	return plan, nil
}

func (c *Chain) discovered(caller Caller) []Describer {
	o := c.options
	if caller.Route == "" {
		caller.Own = o.OfDefaultRoute
	} else if !slices.Contains(o.DSHRoutes, caller.Route) {
		o.OfDSH = nil
	}
	var models []Describer
	perService := map[string]int{}
	for _, d := range slices.Concat(o.OfDSH, caller.Own) {
		service := string(d.Origin) + d.Config.BaseURL
		if d.Unusable == nil && perService[service] < maxPerService &&
			!slices.ContainsFunc(models, func(other Describer) bool { return other.identity() == d.identity() }) {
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
	if i := slices.IndexFunc(known, func(d Describer) bool { return d.Name == name }); i >= 0 {
		return known[i]
	}
	var names []string
	for _, d := range c.Choices() {
		names = append(names, d.Name)
	}
	return Describer{Name: name, Unusable: &Failure{
		Describer: name, Kind: backend.Misconfigured,
		Cause:  "there is no describer or DSH model of that name",
		Remedy: "Choose one of: " + strings.Join(append(names, OCRName), ", "),
	}}
}

// Models lists the plan's models in order, looking for a local Ollama if it may be used.
func (p Plan) Models(ctx context.Context) []Describer {
	if !p.findOllama {
		return p.models
	}
	return slices.Concat(p.models, p.chain.ollama.find(ctx))
}

// knownModels is Models without waiting for Ollama.
func (p Plan) knownModels() []Describer {
	if !p.findOllama {
		return p.models
	}
	return slices.Concat(p.models, p.chain.ollama.known())
}

// Includes reports whether one of the plan's models has a cache source.
func (p Plan) Includes(source string) bool {
	return slices.ContainsFunc(p.knownModels(), func(d Describer) bool { return d.Source() == source })
}

// Width is how many images are worth working on at once.
func (p Plan) Width() int {
	width := defaultConcurrency
	if len(p.models) > 0 {
		width = p.models[0].concurrency()
	}
	return width
}

// BackgroundWidth is Width for work that nobody waits for. It leaves no line in
// front of a model that takes few calls at once.
func (p Plan) BackgroundWidth() int {
	width := p.Width()
	for _, d := range p.knownModels() {
		width = min(width, d.concurrency())
	}
	return width
}

// Identity is equal for plans that would ask the same describers in the same way.
func (p Plan) Identity() string {
	identity := fmt.Appendf(nil, "%p %t %t %s", p.chain, p.Specified, p.OCR, p.owner)
	for _, d := range p.models {
		identity = fmt.Append(identity, " ", d.identity())
	}
	return string(identity)
}
