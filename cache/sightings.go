package cache

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	// saveDelay lets the sightings of several turns share a write.
	saveDelay = time.Second
	// maxSightings bounds memory. Any more are dropped, which costs only their place in the history.
	maxSightings = 50_000
	// sightingsPerWrite bounds how long a new text waits behind them.
	sightingsPerWrite = 250
)

// Sighting is the last time that an image was met.
type Sighting struct {
	ID string
	// Seen is kept to the microsecond, and never moves backwards.
	Seen time.Time
	// Served is what became of it. A sighting with the zero value leaves the earlier one's in place.
	Served Served
}

// Served is what a request got for an image. Its JSON form is stored.
type Served struct {
	At     time.Time `json:"at,omitzero"`
	Route  string    `json:"route,omitempty"`
	Source string    `json:"source,omitempty"` // of the text that was served
	Cached bool      `json:"cached,omitempty"`
	// Note is what was served in the place of a text, if anything.
	Note     string `json:"note,omitempty"`
	Failures string `json:"failures,omitempty"` // JSON, the writer's own
}

// FencedSighting is a sighting on its way to the store.
type FencedSighting struct {
	Sighting
	Generation int64
}

// Fence stops the sighting if its image has been forgotten since.
func (s FencedSighting) Fence() Fence {
	return Fence{Generation: s.Generation, IDs: []string{s.ID}}
}

// Times returns, in Unix microseconds, when the image was seen and when it was served. The
// second is 0 without a Served. A store keeps the latest of each, whichever arrives first.
func (s Sighting) Times() (seen, served int64) {
	seen = max(s.Seen.UnixMicro(), 1)
	if s.Served == (Served{}) {
		return seen, 0
	}
	return seen, seen
}

// sightingKey is equal for two sightings if the later one makes the earlier needless.
type sightingKey struct {
	id         string
	generation int64
	served     bool
}

// sightings holds those that the store does not have yet.
type sightings struct {
	mu      sync.Mutex
	unsaved map[sightingKey]Sighting
	// saving is held from when they are taken until they are written.
	saving sync.Mutex
}

// See notes that images were met. It never waits for the store, which has them about a second later.
func (v View) See(sightings ...Sighting) {
	if len(sightings) > 0 {
		v.cache.sightings.hold(v.began, sightings...)
		v.cache.behind.schedule()
	}
}

func (s *sightings) hold(generation int64, sightings ...Sighting) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.unsaved == nil {
		s.unsaved = make(map[sightingKey]Sighting, min(len(sightings), maxSightings))
	}
	for _, sighting := range sightings {
		key := sightingKey{sighting.ID, generation, sighting.Served != Served{}}
		earlier, held := s.unsaved[key]
		if (held || len(s.unsaved) < maxSightings) && !sighting.Seen.Before(earlier.Seen) {
			s.unsaved[key] = sighting
		}
	}
}

// take empties the buffer. Of two sightings with one time, that of the later view comes last and wins.
func (s *sightings) take() (taken []FencedSighting) {
	s.mu.Lock()
	unsaved := s.unsaved
	s.unsaved = nil
	s.mu.Unlock()
	for key, sighting := range unsaved {
		taken = append(taken, FencedSighting{sighting, key.generation})
	}
	slices.SortFunc(taken, func(a, b FencedSighting) int { return cmp.Compare(a.Generation, b.Generation) })
	return taken
}

// drop removes the sightings of the ids that match, and reports whether there were any.
func (s *sightings) drop(match func(id string) bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := len(s.unsaved)
	maps.DeleteFunc(s.unsaved, func(key sightingKey, _ Sighting) bool { return match(key.id) })
	return len(s.unsaved) < before
}

// saveSightings keeps those that the store does not take for the next try.
func (c *Cache) saveSightings(ctx context.Context) error {
	c.sightings.saving.Lock()
	defer c.sightings.saving.Unlock()
	for left := c.sightings.take(); len(left) > 0; {
		batch := left[:min(len(left), sightingsPerWrite)]
		err := c.store.See(context.WithoutCancel(ctx), batch...)
		if c.failed(ctx, err) {
			for _, sighting := range left {
				c.sightings.hold(sighting.Generation, sighting.Sighting)
			}
			return err
		}
		left = left[len(batch):]
	}
	return nil
}
