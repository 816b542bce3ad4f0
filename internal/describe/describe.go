package describe

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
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
	for _, image := range slices.Backward(images) {
		if _, seen := outcomes[image.Digest]; seen {
			continue
		}
		outcome, known := w.recall(ctx, view, image)
		if retry := known && w.wantsRetry(image, outcome); retry || !known {
			f, err := e.open(image)
			switch {
			case known && err == nil:
				retries = append(retries, f)
			case known:
			case err == nil:
				fresh, image = append(fresh, f), f.Image
				outcome = noteFor(image, reasonPending, ErrStillWorking)
			default:
				if outcome, err = w.settle(image, cache.Text{}, err); err != nil {
					return nil, err
				}
			}
		}
		outcomes[image.Digest], distinct = outcome, append(distinct, image)
	}

	finished := w.inTurn(fresh, w.describeNew)
	w.inTurn(slices.DeleteFunc(retries, func(f file) bool { return !w.setbacks.begin(f.Digest) }), w.improve)
	readable := slices.DeleteFunc(slices.Clone(distinct), func(image Image) bool { return isUnreadable(outcomes[image.Digest].Trouble) })
	keep := sync.OnceFunc(func() {
		for _, image := range readable {
			e.Originals.keep(ctx, view, caller.Owner, image)
		}
	})
	defer time.AfterFunc(headStart, keep).Stop()
	defer keep()
	err = w.await(ctx, finished, len(fresh), outcomes)
	if err != nil { // then no model was told that anything is still being read
		distinct = slices.DeleteFunc(distinct, func(image Image) bool { return errors.Is(outcomes[image.Digest].Trouble, ErrStillWorking) })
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
	if setback, ok := w.setbacks.get(image.Digest); ok && setback.reason != "" {
		note := noteFor(image, setback.reason, setback.trouble)
		note.Cached = true
		return note, true
	}
	return Outcome{}, false
}

// wantsRetry reports whether a stand-in or a note might be bettered now.
func (w work) wantsRetry(image Image, served Outcome) bool {
	if w.plan.Specified || served.Kind == cache.ByModel {
		return false
	}
	setback, _ := w.setbacks.get(image.Digest)
	switch {
	case setback.final || setback.working || time.Now().Before(setback.notBefore):
		return false
	case served.IsNote() && time.Since(setback.at) > ocrRetryAfter:
		return true
	}
	return w.plan.WorthTrying(chain.Job{Subject: image.Digest, Background: true})
}

type result struct {
	digest  string
	outcome Outcome
	err     error
}

// inTurn works through files in the background, in order and a few at a time.
// It does not stop when the request ends: the next one will need the texts.
func (w work) inTurn(files []file, do func(file) (Outcome, error)) <-chan result {
	if len(files) == 0 {
		return nil
	}
	queue, results := make(chan file, len(files)), make(chan result, len(files))
	for _, f := range files {
		queue <- f
	}
	close(queue)
	var failed atomic.Bool
	for range min(len(files), w.plan.Width()) {
		go func() {
			for f := range queue {
				if failed.Load() {
					return // the request is lost, and more calls would fail alike
				}
				outcome, err := do(f)
				results <- result{f.Digest, outcome, err}
				if err != nil {
					failed.Store(true)
				}
			}
		}()
	}
	return results
}

func (w work) await(ctx context.Context, results <-chan result, count int, outcomes map[string]Outcome) error {
	if count == 0 {
		return nil
	}
	deadline := time.After(time.Until(w.caller.Deadline))
	for range count {
		select {
		case done := <-results:
			if outcomes[done.digest] = done.outcome; done.err != nil {
				return done.err
			}
		case <-deadline:
			if w.plan.Specified {
				return ErrStillWorking
			}
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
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
	next := setback{trouble: err, reason: reasonFailed}
	if unreadable, ok := errors.AsType[*picture.UnreadableError](err); ok {
		next.reason, next.final = unreadable.Reason, true
	} else if w.plan.Specified || errors.Is(err, ErrTooManyImages) || errors.Is(err, ErrStopping) || errors.Is(err, cache.ErrNotFound) {
		return Outcome{Text: cache.Text{ID: image.ID()}, Trouble: err}, err
	}
	w.setbacks.put(image.Digest, next)
	w.Log.Warn("an image became a note", "image", image.ID(), "cause", oneLine(err.Error()))
	return noteFor(image, next.reason, err), nil
}
