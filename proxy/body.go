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
	limit, length := int64(x.Limits.Body), x.r.ContentLength
	if length > limit {
		return bodyTooLarge(limit)
	}
	encoding := strings.ToLower(strings.Join(x.r.Header["Content-Encoding"], ", "))
	sized := length >= 0 && (encoding == "" || encoding == "identity")
	if !sized {
		length = min(chunkSize, limit)
	}
	if !x.bodies.TryAcquire(length) {
		ctx, cancel := context.WithTimeout(x.r.Context(), x.Limits.Stall)
		defer cancel()
		if x.bodies.Acquire(ctx, length) != nil {
			return errBusy
		}
	}
	b := &body{budget: x.bodies, charged: length}
	x.body = b

	var err error
	if sized {
		b.bytes = takeBuffer(int(length))[:length]
		_, err = io.ReadFull(x.r.Body, b.bytes)
		err = unreadableBody(err)
	} else {
		err = b.readUnsized(x.r.Body, encoding, limit)
	}
	b.pieces = [][]byte{b.bytes}
	return err
}

const chunkSize = 256 << 10

// readUnsized gathers a body in chunks, so that one that is refused has cost no more than was charged for it.
func (b *body) readUnsized(sent io.Reader, encoding string, limit int64) error {
	source, err := decompressed(sent, encoding)
	if err != nil {
		return err
	}
	defer source.Close()
	var chunks [][]byte
	defer func() {
		for _, chunk := range chunks {
			returnBuffer(chunk)
		}
	}()

	for size := int64(0); ; {
		if size == int64(len(chunks))*chunkSize {
			// It does not wait for more: bodies that each held a part could wait for each other.
			more := min(size+chunkSize, limit) - b.charged
			if more > 0 && !b.budget.TryAcquire(more) {
				return errBusy
			}
			b.charged += more
			chunks = append(chunks, takeBuffer(chunkSize))
		}
		last := &chunks[len(chunks)-1]
		n, err := source.Read((*last)[len(*last):chunkSize])
		*last, size = (*last)[:len(*last)+n], size+int64(n)
		switch {
		case size > limit:
			return bodyTooLarge(limit)
		case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
			return unreadableBody(errors.New("its zstd window is past the 8 MiB that HTTP allows; compress it at level 19 or below, without --long"))
		case err == io.EOF:
			b.bytes = takeBuffer(int(size))
			for _, chunk := range chunks {
				b.bytes = append(b.bytes, chunk...)
			}
			return nil
		case err != nil:
			return unreadableBody(err)
		}
	}
}

func bodyTooLarge(limit int64) error {
	return &wire.Problem{Status: http.StatusRequestEntityTooLarge, Code: "request_too_large",
		Message: fmt.Sprintf("the request body is larger than %s; send fewer or smaller images, or raise limits.body", humanize.IBytes(uint64(limit)))}
}

func decompressed(sent io.Reader, encoding string) (io.ReadCloser, error) {
	switch encoding {
	case "", "identity":
		return io.NopCloser(sent), nil
	case "gzip", "x-gzip":
		reader, err := gzip.NewReader(sent)
		return reader, unreadableBody(err)
	case "zstd":
		// The decoder allocates the window that a header asks for, whatever follows it.
		reader, err := zstd.NewReader(sent, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(8<<20))
		if err != nil {
			return nil, err
		}
		return reader.IOReadCloser(), nil
	}
	return nil, &wire.Problem{Status: http.StatusUnsupportedMediaType, Code: "unsupported_encoding",
		Message: fmt.Sprintf("a body in the encoding %.40q cannot be searched for images; send it plain, or as gzip or zstd", encoding)}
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
