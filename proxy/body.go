package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/sync/semaphore"

	"github.com/dsh-vision/dsh-vision/proxy/wire"
)

// body is a request body in a pooled buffer, which counts against the limit
// on buffered bodies until it is released.
type body struct {
	bytes []byte
	// pieces is what goes to the provider.
	pieces [][]byte

	budget  *semaphore.Weighted
	charged int64

	mu       sync.Mutex // the transport may still be reading when the handler ends
	released bool
	unread   int64 // by the latest reader
}

var errBusy = &wire.Problem{Status: http.StatusServiceUnavailable, Code: "server_busy",
	Message: "too many large requests are being read at once; send again shortly, or raise limits.buffered"}

// readBody reads and decompresses the client's body, within the limits.
func (x *exchange) readBody() error {
	limit := x.Limits.Body
	tooLarge := func() error {
		return &wire.Problem{Status: http.StatusRequestEntityTooLarge, Code: "request_too_large",
			Message: fmt.Sprintf("the request body is larger than %s; send fewer or smaller images, or raise limits.body", humanize.IBytes(uint64(limit)))}
	}
	if x.r.ContentLength > limit {
		return tooLarge()
	}
	b := &body{budget: x.buffered}
	x.body = b
	if !b.reserve(x.r.Context(), min(max(x.r.ContentLength, smallestBuffer), limit), x.Limits.Stall) {
		return errBusy
	}
	source, err := decompressed(x.r, limit)
	if err != nil {
		return err
	}
	defer source.Close()

	for {
		// Room for one byte more than is charged shows the end, or the excess, without growing.
		n, err := source.Read(b.bytes[len(b.bytes) : b.charged+1])
		b.bytes = b.bytes[:len(b.bytes)+n]
		size := int64(len(b.bytes))
		switch {
		case size > limit, errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
			return tooLarge()
		case err == io.EOF:
			b.pieces = [][]byte{b.bytes}
			return nil
		case err != nil:
			return unreadableBody(err)
		case size > b.charged && !b.grow(min(b.nextSize(), limit)):
			return errBusy
		}
	}
}

// reserve waits for the body's first share of the budget.
func (b *body) reserve(ctx context.Context, size int64, patience time.Duration) bool {
	if b.grow(size) {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if b.budget.Acquire(ctx, size) != nil {
		return false
	}
	b.charged = size
	return b.grow(size)
}

// nextSize uses up the buffer at hand before it asks for a larger one.
func (b *body) nextSize() int64 {
	if len(b.bytes) < cap(b.bytes) {
		return int64(cap(b.bytes) - 1)
	}
	return int64(4*len(b.bytes) - 1)
}

// grow does not wait for the budget: bodies that each held a part could wait for each other.
func (b *body) grow(size int64) bool {
	if size > b.charged && !b.budget.TryAcquire(size-b.charged) {
		return false
	}
	if b.charged = size; int64(cap(b.bytes)) <= size {
		larger := append(takeBuffer(int(size)+1), b.bytes...)
		returnBuffer(b.bytes)
		b.bytes = larger
	}
	return true
}

func decompressed(r *http.Request, limit int64) (io.ReadCloser, error) {
	switch encoding := strings.ToLower(strings.Join(r.Header["Content-Encoding"], ", ")); encoding {
	case "", "identity":
		return io.NopCloser(r.Body), nil
	case "gzip", "x-gzip":
		reader, err := gzip.NewReader(r.Body)
		return reader, unreadableBody(err)
	case "zstd":
		const usualWindow = 8 << 20
		reader, err := zstd.NewReader(r.Body, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(uint64(max(limit, usualWindow))))
		if err != nil {
			return nil, err
		}
		return reader.IOReadCloser(), nil
	default:
		return nil, &wire.Problem{Status: http.StatusUnsupportedMediaType, Code: "unsupported_encoding",
			Message: fmt.Sprintf("a body in the encoding %.40q cannot be searched for images; send it plain, or as gzip or zstd", encoding)}
	}
}

func unreadableBody(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, os.ErrDeadlineExceeded):
		return &wire.Problem{Status: http.StatusRequestTimeout, Code: "request_timeout", Message: "the request body came too slowly; send it again, or raise limits.stall"}
	}
	return &wire.Problem{Status: http.StatusBadRequest, Code: "invalid_body", Message: "the request body could not be read: " + err.Error()}
}

func (b *body) size() (size int64) {
	for _, piece := range b.pieces {
		size += int64(len(piece))
	}
	return size
}

// open returns a reader of the pieces.
func (b *body) open() (io.ReadCloser, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.unread = b.size()
	return &bodyReader{body: b, pieces: b.pieces}, nil
}

// releaseIfSent frees the buffer for the length of the reply, which can be minutes.
func (b *body) releaseIfSent() {
	if b == nil {
		return
	}
	b.mu.Lock()
	sent := b.unread == 0
	b.mu.Unlock()
	if sent {
		b.release()
	}
}

func (b *body) release() {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.released {
		returnBuffer(b.bytes)
		b.budget.Release(b.charged)
		b.released, b.bytes, b.pieces = true, nil, nil
	}
}

type bodyReader struct {
	body    *body
	current []byte
	pieces  [][]byte
}

func (r *bodyReader) Read(p []byte) (n int, err error) {
	r.body.mu.Lock()
	defer r.body.mu.Unlock()
	for len(r.current) > 0 || len(r.pieces) > 0 {
		switch {
		case len(r.current) == 0:
			r.current, r.pieces = r.pieces[0], r.pieces[1:]
			continue
		case r.body.released:
			return 0, http.ErrBodyReadAfterClose
		case n == len(p):
			return n, nil
		}
		copied := copy(p[n:], r.current)
		r.current, n = r.current[copied:], n+copied
		r.body.unread -= int64(copied)
	}
	r.current, r.pieces = nil, nil // the request outlives the buffer, and must not pin it
	return n, io.EOF
}

func (*bodyReader) Close() error { return nil }
