package app

import (
	"sync"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/describe/chain"
)

// Totals counts work since the process started.
type Totals struct {
	Images   int `json:"images"`
	Hits     int `json:"hits"`
	Calls    int `json:"calls"`
	Failures int `json:"failures"`
	Tokens   int `json:"tokens"`
	// What the hits would have cost again.
	TokensSaved int   `json:"tokensSaved"`
	MsSaved     int64 `json:"msSaved"`
}

// counter is Totals for concurrent use.
type counter struct {
	mu     sync.Mutex
	totals Totals
}

// Totals returns the counts so far.
func (a *App) Totals() Totals {
	a.counter.mu.Lock()
	defer a.counter.mu.Unlock()
	return a.counter.totals
}

func (c *counter) addCall(call chain.Call) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.totals.Calls++
	c.totals.Tokens += call.Reply.InputTokens + call.Reply.OutputTokens
	if call.Failure != nil {
		c.totals.Failures++
	}
}

func (c *counter) addServed(outcomes []describe.Outcome) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, outcome := range outcomes {
		if outcome.ID == "" {
			continue
		}
		c.totals.Images++
		if outcome.Cached && !outcome.IsNote() {
			c.totals.Hits++
			c.totals.TokensSaved += outcome.Tokens
			c.totals.MsSaved += outcome.Took.Milliseconds()
		}
	}
}
