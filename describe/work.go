package describe

import (
	"cmp"
	"slices"
	"time"

	"github.com/dsh-vision/dsh-vision/internal/message"
)

// ErrCancelled means that the user has cancelled the work on an image.
var ErrCancelled = message.Errorf("cancelled", "the user cancelled the reading of this image; send it again to have it read")

// Work is an image or a document that is being read, or waits for its turn.
type Work struct {
	ID string
	// Document is the id of the document that it is a page of, if any.
	Document string
	Route    string
	// Describer is whose turn it is. It is empty until there is one.
	Describer string
	Started   time.Time
	Queued    bool
	// Question is true if the work is for an answer, and not for the description.
	Question bool
}

// Work lists what this process has under way, the oldest first.
func (e *Engine) Work() (all []Work) {
	t := e.jobs
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, j := range t.active {
		if j.kind != tileJob { // its parent stands for it
			all = append(all, Work{
				ID: j.id(), Document: j.document(), Route: j.session.caller.Route, Describer: j.describer,
				Started: j.started, Queued: j.state == queued, Question: j.key.topic != "",
			})
		}
	}
	slices.SortFunc(all, func(a, b Work) int { return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.ID, b.ID)) })
	return all
}

// Cancel ends the work on an image, or on a document and its pages, and reports
// whether there was any. Nothing is remembered of it, so the next request starts anew.
func (e *Engine) Cancel(id string) (found bool) {
	t := e.jobs
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, j := range t.active {
		if j.id() == id || j.document() == id {
			t.drop(j, ErrCancelled)
			found = true
		}
	}
	return found
}

func (j *job) id() string { return Image{Digest: j.key.digest}.ID() }

func (j *job) document() string { return cmp.Or(j.session.documents...) }
