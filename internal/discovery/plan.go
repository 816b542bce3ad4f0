package discovery

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/describe/chain"
)

// Explain says where a plan sends images, a line for each describer in order.
func (s Sources) Explain(ctx context.Context, plan chain.Plan, ocrEngine string) []string {
	var lines, ollama []string
	for _, d := range plan.Models(ctx) {
		line := explain(d)
		switch {
		case d.Unusable != nil:
			lines = append(lines, line)
		case d.Origin == chain.FromRoute: // the routes are listed below
		case d.Origin == chain.FromOllama:
			ollama = append(ollama, line)
		case plan.Discovers:
			lines = append(lines, line+", for DSH's own requests")
		default:
			lines = append(lines, line)
		}
	}
	if plan.Discovers {
		for route, d := range s.ofRoutes() {
			lines = append(lines, fmt.Sprintf("%s at %s, with the caller's key, for the route %q", d.Name, d.Address(), route))
		}
	}
	lines = append(lines, ollama...)
	if plan.OCR {
		lines = append(lines, explainOCR(ocrEngine))
	}
	return lines
}

// ExplainRoute is Explain for the requests on one route. It also reports whether
// no vision model was found for them, where one was looked for.
func ExplainRoute(ctx context.Context, describers *chain.Chain, name, ocrEngine string) (lines []string, noneFound bool) {
	plan := describers.RoutePlan(name)
	models := plan.Models(ctx)
	for i, d := range models {
		switch {
		case d.Origin != chain.FromRoute:
			lines = append(lines, explain(d))
		case !slices.ContainsFunc(models[:i], func(earlier chain.Describer) bool { return earlier.Source() == d.Source() }):
			lines = append(lines, explain(d)+", with the agent's own key")
		}
	}
	if plan.OCR {
		lines = append(lines, explainOCR(ocrEngine))
	}
	return lines, plan.Discovers && len(models) == 0
}

func explain(d chain.Describer) string {
	if d.Unusable != nil {
		return fmt.Sprintf("%s, which will fail: %s. %s.", d.Name, d.Unusable.Cause, d.Unusable.Remedy)
	}
	return d.Name + " at " + d.Place()
}

func explainOCR(engine string) string { return engine + " OCR, on this machine" }

// ofRoutes yields each route's name with the models that only its requests can reach.
func (s Sources) ofRoutes() iter.Seq2[string, chain.Describer] {
	return func(yield func(string, chain.Describer) bool) {
		for _, name := range slices.Sorted(maps.Keys(s.Settings.Routes)) {
			route := s.Settings.Routes[name]
			for _, d := range chain.OfRoute(route, backend.Config{BaseURL: route.Upstream}) {
				if !yield(name, d) {
					return
				}
			}
		}
	}
}

// DSHDescribers lists the models of DSH's that can describe, whatever the mode allows.
func (s Sources) DSHDescribers() []chain.Describer {
	return slices.DeleteFunc(s.ChainOptions().OfDSH, func(d chain.Describer) bool { return d.Unusable != nil })
}

// Discoverable lists the models that auto mode would use if no describers were listed.
func (s Sources) Discoverable(ctx context.Context) []chain.Describer {
	options := s.ChainOptions()
	options.Specified, options.Listed = "", nil
	return chain.New(options).Plan(chain.Caller{}).Models(ctx)
}
