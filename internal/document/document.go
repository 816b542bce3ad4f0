// Package document reads PDF files page by page, and converts office files to PDF.
package document

import (
	"bytes"
	"context"
	"io"
	"iter"
	"strings"

	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"

	"github.com/dsh-vision/dsh-vision/internal/picture"
)

// Options says which pages to read.
type Options struct {
	MaxPages int    // zero: 200. It applies to the pages chosen.
	Pages    []int  // from 1; nil: all
	CacheDir string // keeps the compiled PDF engine; it may be empty or unwritable
}

// Page is one page of a document.
type Page struct {
	Number, Of int
	Text       string // the text layer
	Image      []byte // set only for scans and pages with figures
}

// IsPDF reports whether data is a PDF file.
func IsPDF(data []byte) bool { return bytes.HasPrefix(data, []byte("%PDF-")) }

// Pages yields the chosen pages in order.
func Pages(ctx context.Context, pdf []byte, options Options) iter.Seq2[Page, error] {
	return func(yield func(Page, error) bool) {
		if err := read(ctx, pdf, options, yield); err != nil {
			yield(Page{}, err)
		}
	}
}

func read(ctx context.Context, pdf []byte, options Options, yield func(Page, error) bool) error {
	pool, err := webassembly.Init(webassembly.Config{MaxTotal: 1, FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard})
	if err != nil {
		return err
	}
	defer pool.Close()
	engine, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return err
	}
	doc, err := engine.OpenDocument(&requests.OpenDocument{File: &pdf})
	if err != nil {
		return unreadable("the PDF is damaged or encrypted; export it again")
	}
	count, err := engine.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: doc.Document})
	if err != nil {
		return err
	}
	numbers, err := options.choose(count.PageCount)
	if err != nil {
		return err
	}
	for _, number := range numbers {
		ref := requests.Page{ByIndex: &requests.PageByIndex{Document: doc.Document, Index: number - 1}}
		text, err := engine.GetPageText(&requests.GetPageText{Page: ref})
		if err != nil {
			return err
		}
		page := Page{Number: number, Of: count.PageCount, Text: strings.TrimSpace(text.Text)}
		if page.Text == "" {
			rendered, err := engine.RenderPageInPixels(&requests.RenderPageInPixels{Page: ref, Width: 1600, Height: 1600})
			if err != nil {
				return err
			}
			page.Image = picture.EncodePNG(rendered.Result.Image)
			rendered.Cleanup()
		}
		if !yield(page, nil) {
			break
		}
	}
	return nil
}
