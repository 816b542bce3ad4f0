package describe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/internal/document"
)

// Result is the reply to a Query for one image, one page, or one comparison.
type Result struct {
	Images    []string `json:"images"`
	Page      int      `json:"page,omitempty"`
	Describer string   `json:"describer"`
	// Method is "model" or "ocr"; for a page that needed neither, "text-layer".
	Method string `json:"method"`
	CutOff bool   `json:"cutOff"`
	Cached bool   `json:"cached"`
	// Warning says why OCR stood in for the models.
	Warning string `json:"warning,omitempty"`
	// Content is the text in its frame, unless Evidence was asked for.
	Content string `json:"content,omitempty"`
	*Evidence
}

// Contents returns the framed texts of results, each page of a document under its number.
func Contents(results []Result) string {
	contents := make([]string, len(results))
	for i, result := range results {
		if contents[i] = result.Content; result.Page > 0 {
			contents[i] = fmt.Sprintf("Page %d:\n%s", result.Page, result.Content)
		}
	}
	return strings.Join(contents, "\n\n")
}

// Analyze answers a query. It never changes a description that a model gave.
// Calls that it has started go on if ctx ends.
func (e *Engine) Analyze(ctx context.Context, caller Caller, q Query) ([]Result, error) {
	q, err := q.checked(len(q.Inputs))
	if err != nil {
		return nil, err
	}
	if !q.plain() {
		e.Chain.AwaitOllama(ctx)
	}
	w, err := e.workFor(caller, q.Describer)
	if err != nil {
		return nil, err
	}
	w.progress = q.Progress

	images := make([]Image, len(q.Inputs))
	for i, input := range q.Inputs {
		if images[i], err = w.imageOf(ctx, input); err != nil {
			return nil, input.labelled(err)
		}
	}
	if q.Task == Compare {
		result, err := w.answer(ctx, q, images...)
		return []Result{result}, err
	}
	results := make([][]Result, len(images))
	var group errgroup.Group
	for i, input := range q.Inputs {
		group.Go(func() (err error) {
			results[i], err = w.analyze(ctx, q, images[i], input.Data != nil)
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

func (w work) imageOf(ctx context.Context, input Input) (Image, error) {
	switch {
	case input.Data == nil:
		return w.Originals.Find(ctx, w.caller.Owner, input.Name)
	case document.IsOffice(input.Data):
		// LibreOffice stamps each PDF with the time, so the id is the office file's.
		convert := sync.OnceValues(func() ([]byte, error) { return document.ToPDF(ctx, input.Data) })
		return Image{Digest(input.Data), convert}, w.checkDocumentSize(input.Data)
	}
	return NewImage(input.Data), nil
}

func (w work) analyze(ctx context.Context, q Query, image Image, given bool) ([]Result, error) {
	if q.plain() && q.pages == nil {
		result, err := w.glance(ctx, image, given)
		return []Result{result}, err
	}
	if q.pages == nil {
		if result, err := w.answer(ctx, q, image); !errors.Is(err, errDocument) {
			return []Result{result}, err
		}
	}
	f, err := w.open(image)
	if err != nil {
		return nil, err
	}
	if !f.isPDF {
		return nil, errors.New("only a document has pages; leave the pages out")
	}
	w.Originals.keep(ctx, w.Cache.View(ctx), w.caller.Owner, f.Image)
	return w.analyzePages(ctx, q, f)
}

// glance returns what the proxy serves. Someone who hands over the file itself
// is in the place of a request that holds it, so a stand-in may be bettered.
func (w work) glance(ctx context.Context, image Image, given bool) (Result, error) {
	outcome, err := w.describeOne(ctx, image, given)
	if err != nil {
		return Result{}, err
	}
	if outcome.Describer == "" {
		return Result{}, outcome.Trouble
	}
	if outcome.Cached {
		w.Originals.keep(ctx, w.Cache.View(ctx), w.caller.Owner, image)
	}
	result := resultOf(outcome, image)
	result.Method, result.Content = cmp.Or(result.Method, "text-layer"), outcome.Body
	return result, nil
}

func (w work) analyzePages(ctx context.Context, q Query, f file) ([]Result, error) {
	options := w.Documents
	options.Pages = q.pages
	// A text layer is enough to read a page, but not to answer a question about it.
	options.RenderAll = q.Instructions != "" || q.region != region{} || q.Task != Glance && q.Task != ReadText
	return eachPage(ctx, w, f, options, func(w work, page document.Page) (result Result, err error) {
		switch {
		case page.Image != nil && !q.plain():
			result, err = w.answer(ctx, q, NewImage(page.Image))
		case q.JSON:
			evidence := Evidence{Summary: summaryOf(page.Text), Text: page.Text}.capped()
			result = Result{Images: []string{f.ID()}, Describer: textLayer, Method: "text-layer", Evidence: &evidence}
		default:
			var read readPage
			read, err = w.readPage(ctx, page, true)
			result = resultOf(read.seen, f.Image)
			result.Describer, result.Method = cmp.Or(result.Describer, textLayer), cmp.Or(result.Method, "text-layer")
			result.Content = frame{id: f.ID(), size: pageCount(page.Of)}.by(result.Describer).around(read.content())
		}
		result.Page = page.Number
		return result, err
	})
}

func resultOf(outcome Outcome, images ...Image) Result {
	result := Result{Describer: outcome.Describer, Method: string(outcome.Kind), CutOff: outcome.CutOff, Cached: outcome.Cached}
	if outcome.Kind == cache.Refusal {
		result.Method = string(cache.ByModel)
	}
	if outcome.Trouble != nil {
		result.Warning = oneLine(outcome.Trouble.Error())
	}
	for _, image := range images {
		result.Images = append(result.Images, image.ID())
	}
	return result
}
