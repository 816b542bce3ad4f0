package document

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// sandbox is PDFium, compiled to WebAssembly, with no files and no network.
// Cancelling the context that it was started with interrupts its work.
type sandbox struct {
	pool    pdfium.Pool
	cleanup func()
}

func (s sandbox) close() {
	_ = s.pool.Close()
	s.cleanup()
}

func startSandbox(ctx context.Context, config wazero.RuntimeConfig) (sandbox, error) {
	const memoryPages = 1 << 30 / 65536
	pool, err := webassembly.Init(webassembly.Config{
		Context:  experimental.WithCompilationWorkers(ctx, runtime.GOMAXPROCS(0)),
		MaxTotal: maxReaders,
		FSConfig: wazero.NewFSConfig(), // nil would mount the whole disk
		RuntimeConfig: config.
			WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			WithMemoryLimitPages(memoryPages).
			WithDebugInfoEnabled(false).
			// This also lets the Go runtime pause a long call; otherwise one
			// slow page would hold up a garbage collection, and so every stream.
			WithCloseOnContextDone(true),
		Stdout: io.Discard,
		Stderr: io.Discard,
	})
	if err != nil {
		return sandbox{}, fmt.Errorf("starting the PDF engine: %w", err)
	}
	return sandbox{pool, func() {}}, nil
}

// reader is a document open in one instance of PDFium, for one goroutine.
type reader struct {
	pdfium.Pdfium
	document references.FPDF_DOCUMENT
	pages    int
}

// open returns a reader that lasts until the sandbox is closed.
func (s sandbox) open(ctx context.Context, pdf []byte) (*reader, error) {
	instance, err := s.pool.GetInstanceWithContext(ctx)
	if err != nil {
		return nil, fmt.Errorf("starting the PDF engine: %w", err)
	}
	opened, err := instance.OpenDocument(&requests.OpenDocument{File: &pdf})
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, pdferrors.ErrPassword), errors.Is(err, pdferrors.ErrSecurity):
		return nil, unreadable("pdf_encrypted", "the PDF is encrypted; save a copy without its password")
	case err != nil:
		return nil, errDamaged
	}
	count, err := instance.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return nil, fmt.Errorf("counting the PDF's pages: %w", err)
	}
	return &reader{instance, opened.Document, count.PageCount}, nil
}

// cutShort reports whether a file stops before its trailer. PDFium would search
// all of it for what is left, and pass off the missing pages as blank.
func cutShort(pdf []byte) bool {
	tail := pdf[bytes.LastIndex(pdf, []byte("endobj"))+1:]
	return !bytes.Contains(tail, []byte("%%EOF")) && !bytes.Contains(tail, []byte("startxref")) && !bytes.Contains(tail, []byte("trailer"))
}
