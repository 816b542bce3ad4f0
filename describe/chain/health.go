package chain

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Result is how one call about an image has ended.
type Result struct {
	At   time.Time
	Took time.Duration
	// Test is true if the image was the generated one, which a user has had sent.
	Test    bool
	Failure *Failure
}

// Results is what a describer, or OCR, has done under the present settings.
type Results struct {
	// Last is the latest, and Fault the latest that failed. At is zero if there is none.
	Last, Fault Result
	// Answered is true once one has succeeded.
	Answered bool
}

// results is Results for concurrent use.
type results struct {
	mu sync.Mutex
	Results
}

func (r *results) add(result Result) {
	r.mu.Lock()
	defer r.mu.Unlock()
	result.At = time.Now()
	r.Last, r.Answered = result, r.Answered || result.Failure == nil
	if result.Failure != nil {
		r.Fault = result
	}
}

func (r *results) get() Results {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.Results
}

// RecordOCR notes how OCR has fared with an image.
func (c *Chain) RecordOCR(failure *Failure) { c.ocr.add(Result{Failure: failure}) }

// OCRResults returns what RecordOCR has noted.
func (c *Chain) OCRResults() Results { return c.ocr.get() }

// Health is one of a plan's models, and how it stands.
type Health struct {
	Describer
	Results
	// ID is equal for the same describer with the same key, in any plan.
	ID string
	// AgentsKey is true if it is asked with the key that a request brings.
	AgentsKey bool
	// Skipped, if set, is why a new image would pass it over. Unless it is Unusable, that ends at Until.
	Skipped *Failure
	Until   time.Time
}

// Health reports on the plan's models, in order, by the rules that Try follows.
func (p Plan) Health(ctx context.Context) (all []Health) {
	for _, d := range p.Models(ctx) {
		model := p.model(d, &Attempt{})
		all = append(all, Health{
			Describer: d, Results: model.breaker.results.get(), ID: d.identity(), AgentsKey: p.asksWithAgentsKey(d),
			Skipped: model.skipped(), Until: model.breaker.closesAt(),
		})
	}
	return all
}

func (p Plan) asksWithAgentsKey(d Describer) bool {
	return d.Origin == FromRoute && p.caller.Route != ""
}

// Sees returns the models that get their images unchanged on the plan's route.
func (p Plan) Sees() []string { return p.chain.options.Routes[p.caller.Route].Sees }

// RoutePlan returns the plan of the last request that had an image read on a route,
// or else of one whose key is not known. It has no caller's key, so it serves only to
// be shown. With no route it is the plan of the commands, the tool and the console.
func (c *Chain) RoutePlan(route string) Plan {
	if last, ok := c.lastPlans.Load(route); ok {
		return last.(Plan)
	}
	caller := Caller{Route: route, Upstream: c.options.Routes[route].Upstream}
	caller.Provider.BaseURL = caller.Upstream
	return c.Plan(caller)
}

// remember keeps the plan for RoutePlan. A key must not outlast its request.
func (p Plan) remember() {
	if p.caller.Route == "" || p.only != "" {
		return
	}
	p.caller = Caller{Owner: p.caller.Owner, Route: p.caller.Route, Upstream: p.caller.Upstream}
	p.models = slices.Clone(p.models)
	for i, d := range p.models {
		if p.asksWithAgentsKey(d) {
			kept := &p.models[i]
			kept.id, kept.Config.BaseURL, kept.Config.Key, kept.Config.Headers = d.identity(), d.Address(), "", nil
		}
	}
	p.chain.lastPlans.Store(p.caller.Route, p)
}
