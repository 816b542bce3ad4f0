package describe

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/message"
)

// see moves images to the top of the history. A page is listed under its document.
func (s *Session) see(images ...Image) {
	if s.documents != nil {
		return
	}
	for _, image := range images {
		s.view.See(cache.Sighting{ID: image.ID(), Seen: time.Now()})
	}
}

// seeServed is see for descriptions, the newest first, with what each has got.
func (s *Session) seeServed(tasks []Task, outcomes []Outcome) {
	now, sightings := time.Now(), make([]cache.Sighting, len(tasks))
	for i, outcome := range outcomes {
		sighting := &sightings[i]
		sighting.ID, sighting.Seen = outcome.ID, now.Add(-time.Duration(i)*time.Microsecond)
		if outcome.ID == "" { // its request has ended before it had a text
			sighting.ID = tasks[i].Image.ID()
			continue
		}
		sighting.Served = cache.Served{At: now, Route: s.caller.Route, Cached: outcome.Cached}
		if outcome.Kind == "" {
			sighting.Served.Note = outcome.Body
		} else {
			sighting.Served.Source = outcome.Source
		}
		if outcome.Err != nil {
			encoded, _ := json.Marshal(FaultsIn(outcome.Err)) // its fields are all plain
			sighting.Served.Failures = string(encoded)
		}
	}
	s.view.See(sightings...)
}

// FaultsIn takes apart why an image has no description.
func FaultsIn(err error) (faults []Fault) {
	for _, part := range chain.Each(err) {
		if f, ok := errors.AsType[*chain.Failure](part); ok {
			faults = append(faults, Fault{Describer: f.Describer, Cause: f.Cause, Remedy: f.Remedy})
		} else {
			faults = append(faults, Fault{Cause: message.Of(part)})
		}
	}
	return faults
}

// Record is an image in the history.
type Record struct {
	ID    string
	Seen  time.Time
	Route string
	// Text is what a model was last given for it. For a note it has only Body. It is
	// zero if that request failed, or if the image has only been asked about or measured.
	Text   cache.Text
	Cached bool
	// Faults says why the text is no model's description.
	Faults []Fault
	// Others has its answers, and any other descriptions, oldest first.
	Others []cache.Text
	// Pages has the ids of a document's rendered pages.
	Pages []string
}

// History returns a page of every image that the store has, newest first, and the cursor of the next page.
func (e *Engine) History(ctx context.Context, q cache.Query) (records []Record, next string, err error) {
	page, err := e.cache.History(ctx, q)
	for _, stored := range page.Records {
		records = append(records, recordOf(stored))
	}
	return records, page.Next, err
}

// Record returns one image's, even a page's that History does not list.
func (e *Engine) Record(ctx context.Context, id string) Record {
	return recordOf(cache.Record{Sighting: cache.Sighting{ID: id}, Texts: e.cache.Load(ctx, id)})
}

func recordOf(stored cache.Record) Record {
	served := stored.Served
	r := Record{ID: stored.ID, Seen: stored.Seen, Route: served.Route, Text: lastServed(served, stored.Texts)}
	if !r.Text.Created.After(served.At) {
		r.Cached = served.Cached
		_ = json.Unmarshal([]byte(served.Failures), &r.Faults) // there may be none
	}
	// The description has the pages in their order, which the links do not.
	for _, text := range append([]cache.Text{r.Text}, stored.Texts...) {
		for _, page := range text.Pages() {
			if !slices.Contains(r.Pages, page) {
				r.Pages = append(r.Pages, page)
			}
		}
		if text != r.Text && text.Kind != cache.PageLink && text.Kind != cache.CropLink {
			r.Others = append(r.Others, text)
		}
	}
	return r
}

// lastServed returns the description that was served, or one that has been made since.
func lastServed(served cache.Served, texts []cache.Text) cache.Text {
	descriptions := slices.DeleteFunc(slices.Clone(texts), func(text cache.Text) bool { return text.Topic != "" })
	if !served.At.IsZero() {
		for _, text := range slices.Backward(descriptions) {
			if text.Created.After(served.At) || text.Source == served.Source {
				return text
			}
		}
		if served.Source == "" {
			return cache.Text{Body: served.Note}
		}
	}
	for _, kind := range kindsByWorth {
		if at := slices.IndexFunc(descriptions, func(text cache.Text) bool { return text.Kind == kind }); at >= 0 {
			return descriptions[at]
		}
	}
	return cache.Text{}
}

// ChangedAreas returns the boxes that a difference tells of, and the size of its image.
func ChangedAreas(text cache.Text) (boxes []image.Rectangle, size image.Point) {
	for _, e := range entriesIn(text) {
		boxes = append(boxes, e.Box)
	}
	_, _ = fmt.Sscanf(sizeIn(text.Body), "%dx%d", &size.X, &size.Y) // a difference is always of a still picture
	return boxes, size
}
