// Package analyze answers questions about images and documents, for the
// command, the tool and the console.
package analyze

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/document"
)

// Run answers a query. It never changes a description that a model gave.
// Calls that it has started go on if ctx ends.
func Run(ctx context.Context, engine *describe.Engine, caller describe.Caller, q Query) (results []Result, err error) {
	q, err = q.checked(len(q.Inputs))
	if err != nil {
		return nil, err
	}
	caller.Describer = q.Describer
	if !q.plain() && !q.Task.measures() {
		engine.AwaitOllama(ctx)
	}
	err = engine.With(engine.View(ctx), caller, func(s *describe.Session) error {
		results, err = q.run(ctx, s, caller.Owner)
		return err
	})
	return results, err
}

func (q Query) run(ctx context.Context, s *describe.Session, owner string) ([]Result, error) {
	var images []describe.Image
	for _, input := range q.Inputs {
		image, err := input.image(ctx, s, owner)
		if err != nil {
			return nil, input.labelled(err)
		}
		images = append(images, image)
	}
	if q.Task == Compare || q.Task == Diff {
		result, err := q.do(ctx, s, images...)
		return []Result{result}, err
	}
	results := make([][]Result, len(images))
	var group errgroup.Group
	for i, input := range q.Inputs {
		group.Go(func() (err error) {
			results[i], err = q.analyze(ctx, s, images[i], input.Data != nil)
			return input.labelled(err)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.Concat(results...), nil
}

func (i Input) labelled(err error) error {
	if err == nil || i.Data == nil || i.Name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", i.Name, err)
}

func (i Input) image(ctx context.Context, s *describe.Session, owner string) (describe.Image, error) {
	if i.Data == nil {
		return s.Originals.Find(ctx, owner, i.Name)
	}
	image := describe.NewImage(i.Data)
	if !document.IsOffice(i.Data) {
		return image, nil
	}
	// LibreOffice stamps each PDF with the time, so the id is the office file's.
	image.Load = sync.OnceValues(func() ([]byte, error) { return document.ToPDF(ctx, i.Data) })
	return image, describe.CheckSize(image.Size, s.Limits.Bytes)
}

func (q Query) analyze(ctx context.Context, s *describe.Session, image describe.Image, given bool) ([]Result, error) {
	switch {
	case q.pages != nil:
	case q.plain():
		return glance(ctx, s, image, given)
	default:
		result, err := q.do(ctx, s, image)
		if !errors.Is(err, describe.ErrDocument) {
			return []Result{result}, err
		}
	}
	return q.eachPage(ctx, s, image)
}

// do does a task on one image, or on several together.
func (q Query) do(ctx context.Context, s *describe.Session, images ...describe.Image) (Result, error) {
	switch {
	case q.Task.measures():
		return q.fromPixels(ctx, s, images)
	case q.Task == Compare:
		return q.compare(ctx, s, images)
	}
	outcome, err := q.answer(ctx, s, "", images...)
	return q.result(outcome, images...), err
}

// glance returns what the proxy serves. Someone who hands over the file itself
// is in the place of a request that holds it, so a stand-in may be bettered.
func glance(ctx context.Context, s *describe.Session, image describe.Image, given bool) ([]Result, error) {
	task := describe.Task{Image: image}
	if given {
		task.Redo = describe.Improve
	}
	outcome, err := s.Get(ctx, task)
	if err != nil {
		return nil, err
	}
	if outcome.Describer == "" {
		return nil, outcome.Err
	}
	return []Result{Query{}.result(outcome, image)}, nil
}

func (q Query) eachPage(ctx context.Context, s *describe.Session, image describe.Image) ([]Result, error) {
	options := s.Documents
	options.Pages = q.pages
	// A text layer serves a reader as well as an answer would, unless the page's look is asked about.
	options.RenderAll = q.region != region{} || q.Task != Glance && q.Task != ReadText && q.Task != Custom
	var seen sync.Map // of Result, by the id of a rendered page
	look := func(ctx context.Context, s *describe.Session, page describe.Image) (describe.Outcome, error) {
		if q.plain() {
			return s.Get(ctx, describe.Task{Image: page, Redo: describe.Improve})
		}
		result, err := q.do(ctx, s, page)
		seen.Store(page.ID(), result)
		return describe.Outcome{Text: cache.Text{ID: page.ID()}}, err
	}
	var counting sync.Mutex
	done := 0
	pages, err := s.Pages(ctx, image, options, look, func(total int) {
		counting.Lock()
		defer counting.Unlock()
		done++
		if q.Progress != nil {
			q.Progress(done, total)
		}
	})
	if err != nil {
		return nil, err
	}
	results := make([]Result, len(pages))
	for i, page := range pages {
		if result, ok := seen.Load(page.Seen.ID); ok {
			results[i], _ = result.(Result)
		} else {
			results[i] = q.pageResult(image, page)
		}
		results[i].Page = page.Number
	}
	return results, nil
}
