package app

import (
	"context"
	"slices"

	"github.com/dsh-vision/dsh-vision/internal/describe/chain"
)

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
