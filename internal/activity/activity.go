// Package activity remembers, in memory, the recent images and what they cost.
package activity

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/describe/chain"
)

const maxEntries = 200

// List is the engine's observer. The zero value is ready to use.
type List struct {
	mu      sync.Mutex
	recent  map[string]*Entry
	totals  Totals
	version uint64
}

// Entry is an image that was in a request, with the text that the model got.
type Entry struct {
	describe.Outcome
	Route string
	// First is when this process first met the image.
	First time.Time
}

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

// Recent returns the latest images, newest first, and a number that changes whenever they do.
func (l *List) Recent() (recent []Entry, version uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, entry := range l.newestFirst() {
		recent = append(recent, *entry)
	}
	return recent, l.version
}

func (l *List) newestFirst() []*Entry {
	return slices.SortedFunc(maps.Values(l.recent), func(a, b *Entry) int { return b.First.Compare(a.First) })
}

// Totals returns the counts so far.
func (l *List) Totals() Totals {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.totals
}

// CountCall adds a call to the totals.
func (l *List) CountCall(call chain.Call) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.totals.Calls++
	l.totals.Tokens += call.Reply.InputTokens + call.Reply.OutputTokens
	if call.Failure != nil {
		l.totals.Failures++
	}
}

// Served implements describe.Observer.
func (l *List) Served(route string, outcomes []describe.Outcome) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.recent == nil {
		l.recent = map[string]*Entry{}
	}
	now := time.Now()
	for age, outcome := range outcomes {
		if outcome.ID == "" || errors.Is(outcome.Err, cache.ErrForgotten) {
			continue
		}
		l.totals.Images++
		if outcome.Cached && !outcome.IsNote() {
			l.totals.Hits++
			l.totals.TokensSaved += outcome.Tokens
			l.totals.MsSaved += outcome.Took.Milliseconds()
		}
		// Only a request's newest images are listed, or a long history would churn the list on every turn.
		if !l.change(outcome) && age < maxEntries/4 {
			l.recent[outcome.ID] = &Entry{outcome, route, now.Add(-time.Duration(age))}
			l.version++
		}
	}
	if len(l.recent) > maxEntries {
		for _, old := range l.newestFirst()[maxEntries:] {
			delete(l.recent, old.ID)
		}
	}
}

// Changed implements describe.Observer.
func (l *List) Changed(outcome describe.Outcome) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.change(outcome)
}

func (l *List) change(outcome describe.Outcome) (listed bool) {
	entry, listed := l.recent[outcome.ID]
	if listed && (entry.Body != outcome.Body || outcome.Body == "") {
		entry.Outcome = outcome
		l.version++
	}
	return listed
}

// Forgot implements describe.Observer.
func (l *List) Forgot(id string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.recent, func(listed string, _ *Entry) bool { return id == cache.EveryImage || listed == id })
	l.version++
}

// DropForgotten unlists the images whose texts another process has removed, or that went with another image.
func (l *List) DropForgotten(ctx context.Context, view cache.View) {
	recent, _ := l.Recent()
	for _, entry := range recent {
		isDescription := func(text cache.Text) bool { return text.Topic == "" }
		if entry.Kind != "" && !slices.ContainsFunc(view.Texts(ctx, entry.ID), isDescription) {
			l.Forgot(entry.ID)
		}
	}
}
