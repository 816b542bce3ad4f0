package describe

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/dsh-vision/dsh-vision/internal/cache"
	"github.com/dsh-vision/dsh-vision/internal/describe/chain"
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
	outcomes := make(map[string]Outcome, len(images))
	var distinct []Image
	var fresh, retries []file
	room := e.MaxLoad
	for _, image := range slices.Backward(images) {
		if _, seen := outcomes[image.Digest]; seen {
			continue
		}
		outcome, known := w.recall(ctx, view, image)
		if !known {
			outcome = noteFor(image, reasonPending, ErrStillWorking)
		}
		if room > 0 && (!known || w.wantsRetry(image, outcome)) {
			f, err := e.open(image)
			switch room -= int64(len(f.data)); {
			case known && err == nil:
				retries = append(retries, f)
			case known:
			case err == nil:
				fresh, image = append(fresh, f), f.Image
			default:
				if outcome, err = w.settle(image, cache.Text{}, err); err != nil {
					return nil, err
				}
			}
		}
		outcomes[image.Digest], distinct = outcome, append(distinct, image)
	}

	finished := inTurn(fresh, w.plan.Width(), w.describeNew)
	if retries = slices.DeleteFunc(retries, func(f file) bool { return !w.setbacks.begin(f.Digest) }); len(retries) > 0 {
		inTurn(retries, w.plan.BackgroundWidth(), w.improve)
	}
	readable := slices.DeleteFunc(slices.Clone(distinct), func(image Image) bool { return isUnreadable(outcomes[image.Digest].Trouble) })
	keep := sync.OnceFunc(func() {
		for _, image := range readable {
			e.Originals.keep(ctx, view, caller.Owner, image)
		}
	})
	defer time.AfterFunc(headStart, keep).Stop()
	defer keep()
	pending := func(image Image) bool { return errors.Is(outcomes[image.Digest].Trouble, ErrStillWorking) }
	if err = w.await(ctx, finished, fresh, outcomes); err == nil && w.plan.Specified && slices.ContainsFunc(distinct, pending) {
		err = ErrStillWorking
	}
	if err != nil { // then no model was told that anything is still being read
		distinct = slices.DeleteFunc(distinct, pending)
	}
	if e.Journal.record(caller.Route, distinct, outcomes); err != nil {
		return nil, err
	}

	inOrder := make([]Outcome, len(images))
	for i, image := range images {
		inOrder[i] = outcomes[image.Digest]
	}
	return inOrder, nil
}

// recall returns what can be served for an image without waiting.
func (w work) recall(ctx context.Context, view cache.View, image Image) (Outcome, bool) {
	if text, ok := w.served(image)(view.Texts(ctx, image.ID())); ok {
		return Outcome{Text: text, Cached: true}, true
	}
	var outcome Outcome
	switch setback, _ := w.setbacks.get(image.Digest); {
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
	setback, _ := w.setbacks.get(image.Digest)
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
	if setback, _ := w.setbacks.get(f.Digest); setback.reason != "" {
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
		setback, _ := w.setbacks.get(image.Digest)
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
