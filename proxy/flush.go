package proxy

import (
	"errors"
	"io"
	"net/http"
	"sync"
	"time"
)

// headerDelay is how long a reply's headers wait for its first bytes.
const headerDelay = time.Millisecond

// FlushError is how ReverseProxy flushes. It would give a stream's headers and
// its end a write each, where they can mostly go out with an event.
func (w *clientWriter) FlushError() error {
	if w.holding.Load() {
		return nil
	}
	return w.control.Flush()
}

// follow lets the reading of a reply decide which flushes can wait.
func (w *clientWriter) follow(reply *http.Response) {
	w.holding.Store(true)
	reply.Body = &followedReply{ReadCloser: reply.Body, trailer: &reply.Trailer, client: w}
}

type followedReply struct {
	io.ReadCloser
	trailer *http.Header
	client  *clientWriter
	begun   bool
}

func (r *followedReply) Read(p []byte) (n int, err error) {
	if r.begun {
		n, err = r.ReadCloser.Read(p)
	} else {
		n, err = r.readFirst(p)
	}
	r.client.holding.Store(errors.Is(err, io.EOF) && len(*r.trailer) == 0) // trailers need their flush
	return n, err
}

func (r *followedReply) readFirst(p []byte) (int, error) {
	r.begun = true
	var flush sync.Once
	defer flush.Do(func() {}) // waits for a flush under way, and rules out a later one
	defer time.AfterFunc(headerDelay, func() { flush.Do(func() { _ = r.client.control.Flush() }) }).Stop()
	return r.ReadCloser.Read(p)
}
