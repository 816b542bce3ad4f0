package describe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/sync/errgroup"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/document"
	"github.com/dsh-vision/dsh-vision/internal/message"
)

// TextLayer stands for the describer of pages that needed none.
const TextLayer = "PDF text layer"

// Page is a page's text layer, and what was seen on it if it was rendered.
type Page struct {
	Number, Of int
	Text       string
	Seen       Outcome
}

// Content is the page as a model is given it.
func (p Page) Content() string {
	lines := []string{fmt.Sprintf("## Page %d of %d", p.Number, p.Of)}
	if p.Text != "" {
		lines = append(lines, p.Text)
	}
	if p.Seen.ID != "" {
		lines = append(lines, cache.PageHeading+p.Seen.ID)
		if p.Seen.Kind == cache.ByOCR {
			lines = append(lines, OCRNotice)
		}
		lines = append(lines, cache.Unframed(p.Seen.Body))
	}
	return strings.Join(lines, "\n")
}

// Notice is what the frame around the page should say of it.
func (p Page) Notice() string {
	heading, _, _ := strings.Cut(p.Seen.Body, "\n\n")
	if strings.Contains(heading, StandInNotice) {
		return StandInNotice
	}
	return ""
}

// Size is how a frame gives the length of the page's document.
func (p Page) Size() string {
	return english.Plural(p.Of, "page", "")
}

// Look says what is seen on a rendered page, which is an image in its own right.
type Look func(ctx context.Context, s *Session, page Image) (Outcome, error)

// Pages reads a document's pages side by side, and returns them in order.
// progress, if set, is told of each. Pages that have begun go on if ctx ends.
func (s *Session) Pages(ctx context.Context, image Image, options document.Options, look Look, progress func(total int)) ([]Page, error) {
	release, err := s.engine.files.Reserve(ctx, s.roomFor(image))
	if err != nil {
		return nil, err
	}
	defer release()
	f, err := s.open(image)
	if err != nil {
		return nil, err
	}
	if !f.isPDF {
		return nil, message.Errorf("not_paged", "only a document has pages; leave the pages out")
	}
	s.see(image)
	s.keep(ctx, image)
	return s.readPages(ctx, image, f.data, options, look, progress)
}

// readPages renders as far ahead as the budget for pages allows, so that the
// PDF engine is seldom held while a describer works.
func (s *Session) readPages(ctx context.Context, image Image, pdf []byte, options document.Options, look Look, progress func(total int)) ([]Page, error) {
	var read []*Page
	group, reading := errgroup.WithContext(ctx)
	group.Go(func() error {
		for rendered, err := range document.Pages(reading, pdf, options) {
			if err != nil {
				return err
			}
			release, err := s.engine.pages.Reserve(reading, int64(len(rendered.Image))+jobOverhead)
			if err != nil {
				return err
			}
			page := &Page{Number: rendered.Number, Of: rendered.Of, Text: rendered.Text}
			read = append(read, page)
			group.Go(func() (err error) {
				defer release()
				if rendered.Image != nil {
					// Its room is held until its job ends, whoever waits.
					page.Seen, err = s.readPage(context.WithoutCancel(ctx), image, rendered, look)
				}
				if progress != nil {
					progress(cmp.Or(len(options.Pages), page.Of))
				}
				return err
			})
		}
		return nil
	})

	ended := make(chan error, 1)
	go func() { ended <- group.Wait() }()
	select {
	case err := <-ended:
		pages := make([]Page, len(read))
		for i, page := range read {
			pages[i] = *page
		}
		return pages, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (s *Session) readPage(ctx context.Context, of Image, rendered document.Page, look Look) (Outcome, error) {
	page, child := NewImage(rendered.Image), *s
	child.documents, child.rank = []string{of.ID()}, rendered.Number
	link := cache.NewPageLink(of.ID(), of.Digest, page.ID())
	if !slices.Contains(s.view.Texts(ctx, of.ID()), link) {
		if err := s.engine.cache.Add(ctx, child.fence(page), link); err != nil {
			return Outcome{}, err
		}
	}
	return look(ctx, &child, page)
}

// readDocument makes the text of a PDF from its pages' texts. It is a stand-in
// for as long as one of those is, and with a page missing it is served but not stored.
func (s *Session) readDocument(ctx context.Context, j *job, t Task, f file) (cache.Text, error) {
	started, reader := time.Now(), *s
	reader.background, j.attempt.Called = j.background, true
	if j.attempt.Background {
		t.Redo = Improve
	}
	pages, err := reader.readPages(ctx, t.Image, f.data, s.Documents, func(ctx context.Context, s *Session, page Image) (Outcome, error) {
		return s.Get(ctx, Task{Image: page, Redo: t.Redo})
	}, nil)
	if err != nil {
		return cache.Text{}, err
	}

	text := cache.Text{Source: "pdf", Describer: TextLayer, Took: time.Since(started)}
	if s.Plan.Specified {
		text.Source = s.ocrSource()
		if models := s.Plan.Models(ctx); len(models) > 0 {
			text.Source = models[0].Source()
		}
	}
	var contents []string
	notice := ""
	for _, page := range pages {
		notice = cmp.Or(notice, page.Notice())
		contents = append(contents, page.Content())
		text.Describer = cmp.Or(page.Seen.Describer, text.Describer)
		text.Tokens += page.Seen.Tokens
	}
	if len(pages) > 0 {
		f.size = pages[0].Size()
		text.Summary = SummaryOf("PDF: " + cmp.Or(summaryLine(pages[0].Text), pages[0].Seen.Summary))
	}
	frame := s.frameFor(t, text.Describer, []file{f})
	frame.Notice = notice
	text.Body = frame.Around(strings.Join(contents, "\n\n"))
	text.Kind, err = kindOf(pages)
	return text, err
}

// kindOf returns the kind of a document's worst page, and why it is no better.
func kindOf(pages []Page) (kind cache.Kind, shortfall error) {
	kind = cache.ByModel
	anyByModel := slices.ContainsFunc(pages, func(page Page) bool { return page.Seen.Kind == cache.ByModel })
	for _, page := range pages {
		failure, _ := errors.AsType[*chain.Failure](page.Seen.Err)
		switch {
		case page.Seen.ID == "", page.Seen.Kind == cache.ByModel, isUnreadable(page.Seen.Err):
		case anyByModel && failure != nil && failure.Kind == backend.Rejected: // it must not hold the others back for good
		case page.Seen.Kind == "":
			return "", message.Errorf("pages_unread", "some pages could not be read: %w", page.Seen.Err)
		default:
			kind = page.Seen.Kind // OCR; or a refusal, which binds only the model that gave it
			shortfall = cmp.Or(shortfall, page.Seen.Err)
		}
	}
	return kind, shortfall
}
