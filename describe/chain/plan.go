package chain

import (
	"context"
	"fmt"
	"slices"

	"github.com/dsh-vision/dsh-vision/internal/message"
)

// Plan is who may be asked for one caller, in order.
type Plan struct {
	// Specified means one attempt by one describer, and no fallback.
	Specified bool
	// OCR is true if the OCR engine may be used: last, or alone if Specified.
	OCR bool
	// Discovers is true if the models were found and not chosen. A local Ollama is then among them.
	Discovers bool
	// Forced ignores breakers and earlier refusals, for when the user has asked to try again.
	Forced bool

	chain  *Chain
	caller Caller
	only   string
	models []Describer
}

// Under returns the plan that the same caller has under other settings. If they
// forbid what the caller asked for, it is empty.
func (p Plan) Under(c *Chain) Plan {
	next, _ := c.PlanWith(p.caller, p.only)
	next.Forced = p.Forced
	return next
}

// Key is equal for plans that ask the same describers in the same way, whichever chain made them.
func (p Plan) Key() string {
	key := fmt.Append(nil, p.Specified, p.OCR, p.Discovers, p.Forced, " ", p.caller.Owner)
	for _, d := range p.models {
		key = fmt.Append(key, " ", d.identity())
	}
	return string(key)
}

// Models lists the plan's models in order, looking for a local Ollama if it may be used.
func (p Plan) Models(ctx context.Context) []Describer {
	if !p.Discovers {
		return p.models
	}
	return slices.Concat(p.models, p.chain.ollama.find(ctx))
}

// Keyless returns why a plan outside a request lacks the default route's model, or nil.
func (p Plan) Keyless() *Failure {
	if p.Discovers && p.caller.Route == "" {
		for _, d := range p.chain.options.OfDefaultRoute {
			if d.Unusable != nil {
				return d.Unusable
			}
		}
	}
	return nil
}

// NoModel returns ErrNoModel, with the way to get one if that is only a matter of a key.
func (p Plan) NoModel() error {
	if f := p.Keyless(); f != nil {
		return message.Errorf("model_not_asked", "%w: %s is not asked, since %s. %s", ErrNoModel, f.Describer, f.Cause, f.Remedy)
	}
	return ErrNoModel
}

// knownModels is Models without waiting for Ollama.
func (p Plan) knownModels() []Describer {
	if !p.Discovers {
		return p.models
	}
	return slices.Concat(p.models, p.chain.ollama.known())
}

// Includes reports whether one of the plan's models has a cache source.
func (p Plan) Includes(source string) bool {
	return slices.ContainsFunc(p.knownModels(), func(d Describer) bool { return d.Source() == source })
}

// Available reports, without waiting, whether a background Try would call any model.
func (p Plan) Available(earlier Failures) bool {
	return slices.ContainsFunc(p.knownModels(), func(d Describer) bool {
		return p.model(d, &Attempt{Background: true, Failures: earlier}).skipped() == nil
	})
}

// Concurrency is how many images are worth working on at once. Work in the
// background gets less, so that it leaves no line in front of any of the models.
func (p Plan) Concurrency(background bool) int {
	most := defaultConcurrency
	if len(p.models) > 0 {
		most = p.models[0].concurrency()
	}
	if background {
		for _, d := range p.knownModels() {
			most = min(most, d.concurrency())
		}
	}
	return most
}
