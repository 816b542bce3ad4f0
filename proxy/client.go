package proxy

import (
	"io"
	"net/http"
	"time"
)

// slowestUpload keeps a client that sends a byte now and then from holding a buffer for ever.
const slowestUpload = 8 << 10 // bytes a second

// clientWriter is the connection to the client. Its time limits apply to each
// read and write, so a reply may last as long as it likes.
type clientWriter struct {
	http.ResponseWriter
	control *http.ResponseController
	stall   time.Duration
	status  int
}

func newClientWriter(w http.ResponseWriter, stall time.Duration) *clientWriter {
	return &clientWriter{ResponseWriter: w, control: http.NewResponseController(w), stall: stall}
}

// Unwrap lets httputil.ReverseProxy flush and hijack.
func (w *clientWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *clientWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *clientWriter) Write(p []byte) (int, error) {
	_ = w.control.SetWriteDeadline(time.Now().Add(w.stall))
	return w.ResponseWriter.Write(p)
}

// finish allows for the last bytes, which net/http writes after the handler.
func (w *clientWriter) finish() {
	_ = w.control.SetWriteDeadline(time.Now().Add(w.stall))
}

// linger drops, for a moment, what the client is still sending. Closing on unread
// bytes resets the connection, and nginx then shows a 502 in place of our reply.
func (w *clientWriter) linger(body io.Reader) {
	if paced, ok := body.(*pacedBody); ok {
		body = paced.ReadCloser
	}
	_ = w.control.Flush()
	_ = w.control.SetReadDeadline(time.Now().Add(2 * time.Second))
	_, _ = io.Copy(io.Discard, body)
}

// paced returns the request's body with its time limits.
func (w *clientWriter) paced(body io.ReadCloser) io.ReadCloser {
	return &pacedBody{ReadCloser: body, client: w, credit: w.stall}
}

type pacedBody struct {
	io.ReadCloser
	client *clientWriter
	// credit is how long the client may yet keep the server waiting. Bytes earn it back.
	credit time.Duration
	ended  bool
}

func (b *pacedBody) Read(p []byte) (int, error) {
	if b.ended {
		// By now net/http is watching for the client to leave, and a deadline would look like that.
		return b.ReadCloser.Read(p)
	}
	started := time.Now()
	_ = b.client.control.SetReadDeadline(started.Add(b.credit))
	n, err := b.ReadCloser.Read(p)
	b.credit = min(b.credit-time.Since(started)+time.Duration(n)*time.Second/slowestUpload, b.client.stall)
	b.ended = err != nil
	if err == io.EOF {
		_ = b.client.control.SetReadDeadline(time.Time{})
	}
	return n, err
}
