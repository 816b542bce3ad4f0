package describe

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe/chain"
)

const maxSightings = 200

// Journal remembers, in memory, the recent images and what they cost. It
// outlives a change of settings. The zero value is ready to use.
type Journal struct {
	mu      sync.Mutex
	recent  map[string]*Sighting
	totals  Totals
	version uint64
}

// Sighting is an image that was in a request, with the text that the model got.
type Sighting struct {
	Outcome
	Route string
	// First is when this process first met the image.
	First time.Time
}

// Totals counts work since the process started.
type Totals struct {
	Images, Hits    int
	Calls, Failures int
	Tokens          int
	// What the hits would have cost again.
	TokensSaved int
	TimeSaved   time.Duration
}

// Recent returns the latest images, newest first, and a number that changes whenever they do.
func (j *Journal) Recent() (recent []Sighting, version uint64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, sighting := range j.newestFirst() {
		recent = append(recent, *sighting)
	}
	return recent, j.version
}

func (j *Journal) newestFirst() []*Sighting {
	return slices.SortedFunc(maps.Values(j.recent), func(a, b *Sighting) int { return b.First.Compare(a.First) })
}

// Totals returns the counts so far.
func (j *Journal) Totals() Totals {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.totals
}

// CountCall adds a call to the totals.
func (j *Journal) CountCall(call chain.Call) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.totals.Calls++
	j.totals.Tokens += call.Reply.InputTokens + call.Reply.OutputTokens
	if call.Failure != nil {
		j.totals.Failures++
	}
}

// record notes the images of one request, given newest first.
func (j *Journal) record(route string, images []Image, outcomes map[string]Outcome) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.recent == nil {
		j.recent = map[string]*Sighting{}
	}
	now := time.Now()
	for age, image := range images {
		outcome := outcomes[image.Digest]
		j.totals.Images++
		if outcome.Cached && !outcome.IsNote() {
			j.totals.Hits++
			j.totals.TokensSaved += outcome.Tokens
			j.totals.TimeSaved += outcome.Took
		}
		// Only a request's newest images are listed, or a long history would churn the list on every turn.
		if !j.change(outcome) && age < maxSightings/4 {
			j.recent[outcome.ID] = &Sighting{outcome, route, now.Add(-time.Duration(age))}
			j.version++
		}
	}
	if len(j.recent) > maxSightings {
		for _, old := range j.newestFirst()[maxSightings:] {
			delete(j.recent, old.ID)
		}
	}
}

// update shows the new text of an image that is listed.
func (j *Journal) update(outcome Outcome) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.change(outcome)
}

func (j *Journal) change(outcome Outcome) (listed bool) {
	sighting, listed := j.recent[outcome.ID]
	if listed && (sighting.Body != outcome.Body || outcome.Body == "") {
		sighting.Outcome = outcome
		j.version++
	}
	return listed
}

// DropForgotten unlists the images that another process has forgotten.
func (j *Journal) DropForgotten(ctx context.Context, view cache.View) {
	recent, _ := j.Recent()
	for _, sighting := range recent {
		if sighting.Kind != "" && len(view.Texts(ctx, sighting.ID)) == 0 {
			j.forget(sighting.ID)
		}
	}
}

func (j *Journal) forget(id string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	maps.DeleteFunc(j.recent, func(listed string, _ *Sighting) bool { return id == "" || listed == id })
	j.version++
}
