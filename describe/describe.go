package describe

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/picture"
)

// headStart lets the calls get under way before their originals are written.
// Those writes would hold up the calls' claims, and can as well fill the wait.
const headStart = 50 * time.Millisecond

// Describe returns the text that takes the place of each image of a request,
// given oldest first. In auto mode an image that cannot be described gets a
// note. In specified mode it fails the request, unless it can never be read.
func (e *Engine) Describe(ctx context.Context, view cache.View, caller Caller, images []Image) ([]Outcome, error) {
	w, err := e.workFor(caller, "")
	if err != nil {
		return nil, err
	}
	batch, err := w.triage(ctx, view, images)
	if err != nil {
		return nil, err
	}
	finished := inTurn(batch.fresh, w.plan.Width(), w.describeNew)
	if retries := slices.DeleteFunc(batch.retries, func(f file) bool { return !w.setbacks.begin(f.Digest) }); len(retries) > 0 {
		inTurn(retries, w.plan.BackgroundWidth(), w.improve)
	}

	readable := slices.DeleteFunc(slices.Clone(batch.images), batch.isUnreadable)
	keep := sync.OnceFunc(func() {
		for _, image := range readable {
			e.Originals.keep(ctx, view, caller.Owner, image)
		}
	})
	defer time.AfterFunc(headStart, keep).Stop()
	defer keep()

	err = w.await(ctx, finished, batch.fresh, batch.outcomes)
	if err == nil && w.plan.Specified && slices.ContainsFunc(batch.images, batch.isPending) {
		err = ErrStillWorking
	}
	if err != nil {
		// No model was told that anything is still being read.
		e.Journal.record(caller.Route, slices.DeleteFunc(batch.images, batch.isPending), batch.outcomes)
		return nil, err
	}
	e.Journal.record(caller.Route, batch.images, batch.outcomes)

	inOrder := make([]Outcome, len(images))
	for i, image := range images {
		inOrder[i] = batch.outcomes[image.Digest]
	}
	return inOrder, nil
}

// batch is the images of one request, sorted by what each of them needs.
type batch struct {
	images   []Image            // each once, newest first
	outcomes map[string]Outcome // by digest: what would be served now
	fresh    []file             // the request waits for these
	retries  []file             // these are tried again in the background
}

func (b batch) isUnreadable(image Image) bool {
	return isUnreadable(b.outcomes[image.Digest].Trouble)
}

func (b batch) isPending(image Image) bool {
	return errors.Is(b.outcomes[image.Digest].Trouble, ErrStillWorking)
}

// triage loads the images that need a call, newest first, up to MaxLoad bytes.
// The rest wait for a later turn.
func (w work) triage(ctx context.Context, view cache.View, images []Image) (batch, error) {
	b := batch{outcomes: make(map[string]Outcome, len(images))}
	room := w.MaxLoad
	for _, image := range slices.Backward(images) {
		if _, seen := b.outcomes[image.Digest]; seen {
			continue
		}
		outcome, known := w.recall(ctx, view, image)
		if !known {
			outcome = noteFor(image, reasonPending, ErrStillWorking)
		}
		if room > 0 && (!known || w.wantsRetry(image, outcome)) {
			f, err := w.open(image)
			room -= int64(len(f.data))
			switch {
			case known && err == nil:
				b.retries = append(b.retries, f)
			case known: // what it has will do
			case err == nil:
				b.fresh, image = append(b.fresh, f), f.Image
			default:
				if outcome, err = w.settle(image, cache.Text{}, err); err != nil {
					return batch{}, err
				}
			}
		}
		b.outcomes[image.Digest], b.images = outcome, append(b.images, image)
	}
	return b, nil
}

// recall returns what can be served for an image without waiting.
func (w work) recall(ctx context.Context, view cache.View, image Image) (Outcome, bool) {
	if text, ok := w.served(image)(view.Texts(ctx, image.ID())); ok {
		return Outcome{Text: text, Cached: true}, true
	}
	var outcome Outcome
	switch setback := w.setbacks.get(image.Digest); {
	case setback.reason != "":
		outcome = setback.note(image)
	case setback.late:
		outcome = noteFor(image, reasonPending, ErrStillWorking)
	default:
		return outcome, false
	}
	outcome.Cached = true
	return outcome, true
}

// wantsRetry reports whether a stand-in or a note might be bettered now.
func (w work) wantsRetry(image Image, served Outcome) bool {
	if w.plan.Specified || served.Kind == cache.ByModel {
		return false
	}
	setback := w.setbacks.get(image.Digest)
	switch {
	case setback.final || setback.working || setback.late || time.Now().Before(setback.notBefore):
		return false
	case served.IsNote() && time.Since(setback.at) > ocrRetryAfter:
		return true
	}
	return w.plan.WorthTrying(chain.Job{Subject: image.Digest, Background: true})
}

func (w work) describeNew(f file) (Outcome, error) {
	text, err := w.shareDescription(f, false)(context.Background())
	return w.settle(f.Image, text, err)
}

// improve tries again for an image that has a stand-in or a note.
func (w work) improve(f file) (Outcome, error) {
	share := w.shareUpgrade
	if w.setbacks.get(f.Digest).reason != "" {
		share = w.shareDescription // OCR is better than a note
	}
	text, err := share(f, true)(context.Background())
	w.setbacks.end(f, err)
	if err == nil {
		w.Journal.update(Outcome{Text: text})
	}
	return Outcome{}, nil
}

// settle turns the end of a call into what is served, or into the request's failure.
func (w work) settle(image Image, text cache.Text, err error) (Outcome, error) {
	if err == nil {
		setback := w.setbacks.get(image.Digest)
		if text.Kind != cache.ByOCR {
			setback.trouble = nil
		}
		return Outcome{Text: text, Trouble: setback.trouble}, nil
	}
	if missing, ok := errors.AsType[MissingError](err); ok {
		return noteFor(image, string(missing), err), nil // the image itself may yet come another way
	}
	next := setback{trouble: err, reason: reasonFailed}
	if unreadable, ok := errors.AsType[*picture.UnreadableError](err); ok {
		next.reason, next.final = unreadable.Reason, true
	} else if w.plan.Specified || errors.Is(err, ErrTooManyImages) || errors.Is(err, ErrStopping) || errors.Is(err, cache.ErrNotFound) {
		return Outcome{Text: cache.Text{ID: image.ID()}, Trouble: err}, err
	}
	w.setbacks.put(image.Digest, next)
	w.Log.Warn("an image became a note", "image", image.ID(), "cause", oneLine(err.Error()))
	return next.note(image), nil
}
