package app

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/describe/chain"
)

// Plan says where images will go as things stand, a line for each describer in order.
func (s *Snapshot) Plan(ctx context.Context) []string {
	plan, _ := s.Engine.Chain.Plan(chain.Caller{}, "") // naming no describer, it cannot fail
	discovers := !plan.Specified && s.Settings.Describers == nil
	var lines, ollama []string
	for _, d := range plan.Models(ctx) {
		line := d.Name + " at " + cmp.Or(d.Address(), d.Config.API)
		switch {
		case d.Unusable != nil:
			line = fmt.Sprintf("%s, which will fail: %s. %s.", d.Name, d.Unusable.Cause, d.Unusable.Remedy)
		case d.Origin == chain.FromRoute:
			continue // the routes are listed below
		case d.Origin == chain.FromOllama:
			ollama = append(ollama, line)
			continue
		case discovers:
			line += ", for DSH's own requests"
		}
		lines = append(lines, line)
	}
	if discovers {
		for _, name := range slices.Sorted(maps.Keys(s.Proxy.Routes)) {
			route := s.Proxy.Routes[name]
			for _, d := range route.Describers(backend.Config{BaseURL: route.Upstream.String()}) {
				lines = append(lines, fmt.Sprintf("%s at %s, with the caller's key, for the route %q", d.Name, d.Address(), name))
			}
		}
	}
	if lines = append(lines, ollama...); plan.OCR {
		lines = append(lines, s.OCR.Name()+" OCR, on this machine")
	}
	return lines
}

// DSHDescribers lists the models of DSH's that can describe, whatever the mode allows.
func (s *Snapshot) DSHDescribers() []chain.Describer {
	return slices.DeleteFunc(s.chainOptions().OfDSH, func(d chain.Describer) bool { return d.Unusable != nil })
}

// Discoverable lists the models that auto mode would use if no describers were listed.
func (s *Snapshot) Discoverable(ctx context.Context) []chain.Describer {
	options := s.chainOptions()
	options.Specified, options.Listed = "", nil
	plan, _ := chain.New(options).Plan(chain.Caller{}, "") // naming no describer, it cannot fail
	return plan.Models(ctx)
}
