package describe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/sync/errgroup"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/document"
)

const textLayer = "PDF text layer"

var errPagesStandIn = errors.New("no model has described every page yet")

// partialError holds a document of which some pages could not be read. Like a
// note, it is served but never stored.
type partialError struct {
	text  cache.Text
	cause error
}

func (e *partialError) Error() string { return "some pages could not be read: " + e.cause.Error() }

// describeDocument makes the text of a PDF, page by page. Each rendered page is
// an image in its own right, so no page is paid for twice. The whole is a
// stand-in for as long as a page is. With retry, such pages are tried again.
func (w work) describeDocument(ctx context.Context, f file, retry bool) (cache.Text, error) {
	started := time.Now()
	pages, err := eachPage(ctx, w, f, w.Documents, func(w work, page document.Page) (readPage, error) {
		return w.readPage(ctx, page, retry)
	})
	if err != nil {
		return cache.Text{}, err
	}

	text := cache.Text{ID: f.ID(), Digest: f.Digest, Source: "pdf", Describer: textLayer}
	if w.plan.Specified {
		text.Source = w.ocrSource()
		if models := w.plan.Models(ctx); len(models) > 0 {
			text.Source = models[0].Source()
		}
	}
	fr := w.frameFor(f)
	var contents []string
	for _, page := range pages {
		contents = append(contents, page.content())
		text.Describer, text.Tokens = cmp.Or(page.seen.Describer, text.Describer), text.Tokens+page.seen.Tokens
	}
	if len(pages) > 0 {
		fr.size = pageCount(pages[0].Of)
		text.Summary = summaryOf("PDF: " + cmp.Or(summaryLine(pages[0].Text), pages[0].seen.Summary))
	}
	text.Body = fr.by(text.Describer).around(strings.Join(contents, "\n\n"))
	text.Created, text.Took = time.Now(), time.Since(started)
	var cause error
	if text.Kind, cause = kindOf(pages); cause != nil {
		return cache.Text{}, &partialError{text, cause}
	}
	return text, nil
}

// kindOf returns the kind of a document's text, or why it has none yet.
func kindOf(pages []readPage) (cache.Kind, error) {
	kind := cache.ByModel
	anyByModel := slices.ContainsFunc(pages, func(page readPage) bool { return page.seen.Kind == cache.ByModel })
	for _, page := range pages {
		failure, _ := errors.AsType[*chain.Failure](page.seen.Trouble)
		switch {
		case page.seen.ID == "", page.seen.Kind == cache.ByModel, isUnreadable(page.seen.Trouble):
		case anyByModel && failure != nil && failure.Kind == backend.Rejected: // it must not hold the others back for good
		case page.seen.Kind == "":
			return "", page.seen.Trouble
		default:
			kind = page.seen.Kind // OCR; or a refusal, which binds only the model that gave it
		}
	}
	return kind, nil
}

func pageCount(pages int) string {
	return english.Plural(pages, "page", "")
}

// readPage is a page's text layer, and what was seen on it if it was rendered.
type readPage struct {
	document.Page
	seen Outcome
}

func (w work) readPage(ctx context.Context, page document.Page, upgrade bool) (_ readPage, err error) {
	read := readPage{Page: page}
	if page.Image != nil {
		read.seen, err = w.describeOne(ctx, NewImage(page.Image), upgrade)
		read.Image = nil
	}
	return read, err
}

func (p readPage) content() string {
	sections := []string{fmt.Sprintf("## Page %d of %d", p.Number, p.Of)}
	if p.Text != "" {
		sections = append(sections, p.Text)
	}
	switch {
	case p.seen.ID == "":
	case p.seen.Kind == cache.ByOCR:
		sections = append(sections, fmt.Sprintf("### The page as an image, %s\n%s", p.seen.ID, ocrNotice), unframed(p.seen.Body))
	default:
		sections = append(sections, "### The page as an image, "+p.seen.ID, unframed(p.seen.Body))
	}
	return strings.Join(sections, "\n")
}

// describeOne is Describe for one image, with no deadline. With upgrade, it
// waits for a stand-in or a note to be bettered.
func (w work) describeOne(ctx context.Context, image Image, upgrade bool) (Outcome, error) {
	view := w.Cache.View(ctx)
	outcome, known := w.recall(ctx, view, image)
	if w.afresh && outcome.Kind == cache.ByModel {
		return w.describeAgain(ctx, image)
	}
	upgrade = upgrade && known && !w.plan.Specified && outcome.Kind != cache.ByModel
	if known && !upgrade && !errors.Is(outcome.Trouble, ErrStillWorking) {
		return outcome, nil
	}
	f, err := w.open(image)
	if err != nil {
		return w.settle(image, cache.Text{}, err)
	}
	share := w.shareDescription
	if outcome.Kind == cache.ByOCR {
		share = w.shareUpgrade
	}
	pending := share(f, upgrade)
	w.Originals.keep(ctx, view, w.caller.Owner, f.Image)
	text, err := pending(ctx)
	if err != nil && outcome.Kind == cache.ByOCR {
		outcome.Trouble = withoutNoModel(err)
		return outcome, ctx.Err()
	}
	return w.settle(image, text, cmp.Or(ctx.Err(), err))
}

// eachPage works on a document's pages side by side, and returns the results in order.
func eachPage[T any](ctx context.Context, w work, f file, options document.Options, do func(work, document.Page) (T, error)) ([]T, error) {
	w.patient = true
	group, failing := errgroup.WithContext(ctx)
	group.SetLimit(w.plan.Width())
	var (
		slots []*T
		mu    sync.Mutex
		done  int
	)
	for page, err := range document.Pages(failing, f.data, options) {
		if err != nil {
			return nil, cmp.Or(group.Wait(), err)
		}
		slot := new(T)
		slots = append(slots, slot)
		group.Go(func() (err error) {
			*slot, err = do(w, page)
			mu.Lock()
			defer mu.Unlock()
			if done++; w.progress != nil {
				w.progress(done, cmp.Or(len(options.Pages), page.Of))
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	results := make([]T, len(slots))
	for i, slot := range slots {
		results[i] = *slot
	}
	return results, nil
}
