// Package document reads PDF files page by page, and converts office files to PDF.
package document

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"iter"
	"runtime"
	"sync"

	"github.com/dsh-vision/dsh-vision/internal/budget"
	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/internal/picture"
)

// Options says which pages to read.
type Options struct {
	MaxPages int    // zero: 200. It applies to the pages chosen.
	Pages    []int  // from 1; nil: all
	CacheDir string // keeps the compiled PDF engine; it may be empty or unwritable
	// RenderAll gives every page an Image, for questions about how it looks.
	RenderAll bool
}

// Page is one page of a document.
type Page struct {
	Number, Of int
	Text       string // the text layer
	Image      []byte // for scans and pages with figures, or with RenderAll; the same on every run
}

// maxReaders bounds the copies of a document, and of PDFium, in memory.
const maxReaders = 4

// Memory bounds the documents that are open at once, at sandboxBytes each.
var Memory = budget.New(256 << 20)

const sandboxBytes = 96 << 20

var errDamaged = unreadable("pdf_damaged", "the PDF is damaged or cut short; download or export it again")

func unreadable(code, format string, args ...any) error {
	return &picture.UnreadableError{Reason: message.New(code, format, args...)}
}

func isUnreadable(err error) bool { return errors.As(err, new(*picture.UnreadableError)) }

// IsPDF reports whether data is a PDF file. As in any viewer, some text may
// come before its header.
func IsPDF(data []byte) bool {
	before, _, found := bytes.Cut(data[:min(len(data), 1024)], []byte("%PDF-"))
	return found && !bytes.Contains(before, []byte{0}) // an image's comment, or an archive
}

// Pages yields the chosen pages in order, reading a little ahead. An error ends
// the sequence; a bad file gives a [*picture.UnreadableError].
func Pages(ctx context.Context, pdf []byte, options Options) iter.Seq2[Page, error] {
	return func(yield func(Page, error) bool) {
		if err := readPages(ctx, pdf, options, yield); err != nil {
			yield(Page{}, cmp.Or(ctx.Err(), err))
		}
	}
}

func readPages(ctx context.Context, pdf []byte, options Options, yield func(Page, error) bool) error {
	if cutShort(pdf) {
		return errDamaged
	}
	release, err := Memory.Reserve(ctx, sandboxBytes+int64(len(pdf)))
	if err != nil {
		return err
	}
	defer release()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s, err := start(ctx, pdf, options)
	if err != nil {
		return err
	}
	var readers sync.WaitGroup
	defer func() {
		cancel()
		readers.Wait()
		s.close()
	}()
	first, err := s.open(ctx, pdf)
	if err != nil {
		return err
	}
	numbers, err := options.choose(first.pages)
	if err != nil {
		return err
	}

	// The readers take pages in turn, so reading their queues in turn restores the order.
	type result struct {
		page Page
		err  error
	}
	queues := make([]chan result, min(runtime.GOMAXPROCS(0), maxReaders, len(numbers)/4+1))
	for turn := range queues {
		queues[turn] = make(chan result, 1)
		readers.Go(func() {
			r, next := first, result{}
			if turn > 0 {
				r, next.err = s.open(ctx, pdf)
			}
			for i := turn; i < len(numbers); i += len(queues) {
				if next.err == nil {
					next.page, next.err = r.read(numbers[i], options.RenderAll)
				}
				select {
				case queues[turn] <- next:
				case <-ctx.Done():
					return
				}
			}
		})
	}
	for i := range numbers {
		select {
		case next := <-queues[i%len(queues)]:
			if next.err != nil || !yield(next.page, nil) {
				return next.err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
