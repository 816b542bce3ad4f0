package app

import (
	"slices"

	"github.com/dsh-vision/dsh-vision/internal/describe/chain"
)

// DSHDescribers lists the models of DSH's that can describe, whatever the mode allows.
func (s *Snapshot) DSHDescribers() []chain.Describer {
	return slices.DeleteFunc(s.chainOptions().OfDSH, func(d chain.Describer) bool { return d.Unusable != nil })
}
