package describe

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

type result struct {
	digest  string
	outcome Outcome
	err     error
}

// inTurn works through files in the background, in order and a few at a time.
// It does not stop when the request ends: the next one will need the texts.
func inTurn(files []file, width int, do func(file) (Outcome, error)) <-chan result {
	if len(files) == 0 {
		return nil
	}
	queue, results := make(chan file, len(files)), make(chan result, len(files))
	for _, f := range files {
		queue <- f
	}
	close(queue)
	var failed atomic.Bool
	var workers sync.WaitGroup
	for range min(len(files), width) {
		workers.Go(func() {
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
		})
	}
	go func() {
		workers.Wait()
		close(results)
	}()
	return results
}

// await collects results until the deadline.
func (w work) await(ctx context.Context, results <-chan result, files []file, outcomes map[string]Outcome) error {
	if len(files) == 0 {
		return nil
	}
	deadline := time.After(time.Until(w.caller.Deadline))
	for range files {
		select {
		case done := <-results:
			if outcomes[done.digest] = done.outcome; done.err != nil {
				return done.err
			}
		case <-deadline:
			if !w.plan.Specified {
				w.setbacks.lateUntil(results, files)
			}
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
