package describe

import (
	"errors"
	"maps"
	"sync"
	"time"
)

const (
	// ocrRetryAfter is how soon OCR gets another chance at an image with a note.
	ocrRetryAfter = time.Minute
	// documentRetryAfter spaces out retries of a PDF, which must be rendered
	// before it is known whether any page is worth a call.
	documentRetryAfter = 5 * time.Minute

	maxSetbacks = 20_000
)

// setback is what went wrong with an image. It is never stored: a failure is
// no description, and new settings deserve a new try.
type setback struct {
	trouble   error
	reason    string // for its note; empty if it has a stand-in
	final     bool   // it can never be read
	at        time.Time
	notBefore time.Time
	working   bool // a retry is under way
	late      bool // its first try outlasted a request's deadline, and goes on
}

func (s setback) note(image Image) Outcome {
	if partial, ok := errors.AsType[*partialError](s.trouble); ok {
		return Outcome{Text: partial.text, Trouble: s.trouble}
	}
	return noteFor(image, s.reason, s.trouble)
}

type setbacks struct {
	mu       sync.RWMutex
	byDigest map[string]setback
}

// get returns the zero setback for an image that has had none.
func (s *setbacks) get(digest string) setback {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.byDigest[digest]
}

func (s *setbacks) change(digest string, edit func(*setback)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byDigest == nil || len(s.byDigest) >= maxSetbacks {
		s.byDigest = map[string]setback{}
	}
	found := s.byDigest[digest]
	edit(&found)
	s.byDigest[digest] = found
}

func (s *setbacks) put(digest string, next setback) {
	next.at = time.Now()
	s.change(digest, func(found *setback) { *found = next })
}

// standIn notes why OCR had to stand in for the models.
func (s *setbacks) standIn(digest string, trouble error) {
	s.change(digest, func(found *setback) { found.trouble, found.reason = trouble, "" })
}

// lateUntil spares later turns the wait for files, until their work has ended.
func (s *setbacks) lateUntil(ended <-chan result, files []file) {
	digests := make([]string, len(files))
	for i, f := range files {
		digests[i] = f.Digest
	}
	mark := func(late bool) {
		for _, digest := range digests {
			s.change(digest, func(found *setback) { found.late = late })
		}
	}
	mark(true)
	go func() {
		for range ended { //nolint:revive // only the end matters
		}
		mark(false)
	}()
}

// begin marks a retry as under way, and reports false if one already is.
func (s *setbacks) begin(digest string) (begun bool) {
	s.change(digest, func(found *setback) { begun, found.working = !found.working, true })
	return begun
}

func (s *setbacks) end(f file, err error) {
	s.change(f.Digest, func(found *setback) {
		found.working, found.at = false, time.Now()
		found.final = isUnreadable(err)
		if err == nil {
			found.reason = ""
		} else if f.isPDF {
			found.notBefore = found.at.Add(documentRetryAfter)
			if found.reason != "" && errors.As(err, new(*partialError)) {
				found.trouble = err // it may have more pages than before
			}
		}
	})
}

// forget drops the setback of an id; with an empty id, all of them.
func (s *setbacks) forget(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.byDigest, func(digest string, _ setback) bool { return id == "" || Image{Digest: digest}.ID() == id })
}
