package proxy

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httputil"
	"path"
	"strconv"
	"strings"

	"github.com/dsh-vision/dsh-vision/proxy/wire"
)

// maxListing is the largest model listing that is edited. A larger one passes as it is.
const maxListing = 16 << 20

type exchangeKey struct{}

func exchangeOf(r *http.Request) *exchange {
	return r.Context().Value(exchangeKey{}).(*exchange)
}

func newReverseProxy(log *slog.Logger) *httputil.ReverseProxy {
	return &httputil.ReverseProxy{
		Transport:      transport,
		BufferPool:     replyBuffers{},
		ErrorLog:       slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		Rewrite:        func(r *httputil.ProxyRequest) { exchangeOf(r.In).address(r) },
		ModifyResponse: func(reply *http.Response) error { return exchangeOf(reply.Request).receive(reply) },
		ErrorHandler:   func(_ http.ResponseWriter, r *http.Request, err error) { exchangeOf(r).unreachable(err) },
	}
}

// forward sends the request on and streams the reply back. If the reply breaks
// off, ReverseProxy panics with http.ErrAbortHandler, which breaks it off for
// the client too: nothing above may swallow that.
func (x *exchange) forward() {
	whole := false
	defer func() {
		if !whole && x.r.Context().Err() == nil {
			x.Problem = fmt.Sprintf("the reply from %s broke off", x.route.URL.Host)
		}
	}()
	x.reverse.ServeHTTP(x.w, x.r.WithContext(context.WithValue(x.r.Context(), exchangeKey{}, x)))
	whole = true
}

func (x *exchange) address(r *httputil.ProxyRequest) {
	*r.Out.URL = *x.target
	r.SetURL(x.route.URL)
	r.Out.Header.Add("Via", Via)
	if x.editReply != nil {
		r.Out.Header.Del("Accept-Encoding")
	}
	if x.watcher != nil {
		x.watcher.ReadCloser = r.Out.Body
		r.Out.Body = x.watcher
	}
	if x.body != nil {
		r.Out.Header.Del("Content-Encoding")
		r.Out.Header.Del("Expect")
		r.Out.ContentLength, r.Out.TransferEncoding, r.Out.GetBody = x.body.size(), nil, x.body.open
		r.Out.Body, _ = x.body.open()
	}
}

func (x *exchange) receive(reply *http.Response) error {
	x.body.releaseIfSent()
	if x.editReply == nil || reply.StatusCode != http.StatusOK || reply.Header.Get("Content-Encoding") != "" {
		return nil
	}
	return x.editReply(reply)
}

func (x *exchange) unreachable(err error) {
	x.fail(&wire.Problem{Status: http.StatusBadGateway, Code: "provider_unreachable",
		Message: fmt.Sprintf("the provider at %s could not be reached: %v; check the network, and the upstream of the route %q", x.route.URL.Host, err, x.Route)})
}

func isListing(urlPath string) bool {
	urlPath = path.Clean(urlPath)
	return strings.HasSuffix(urlPath, "/models") || strings.HasSuffix(path.Dir(urlPath), "/models")
}

func (x *exchange) advertiseImages(reply *http.Response) error {
	if !strings.Contains(reply.Header.Get("Content-Type"), "json") {
		return nil
	}
	listing, err := io.ReadAll(io.LimitReader(reply.Body, maxListing))
	if err != nil {
		return err
	}
	edited := wire.AdvertiseImages(listing, x.Limits.JSONDepth)
	if len(edited) != len(listing) {
		reply.ContentLength = int64(len(edited))
		reply.Header.Set("Content-Length", strconv.Itoa(len(edited)))
		reply.Header.Del("Etag")
	}
	replaceBody(reply, io.MultiReader(bytes.NewReader(edited), reply.Body))
	return nil
}

// appendToReply adds text to the end of a streamed reply.
func appendToReply(reply *http.Response, protocol *wire.Protocol, text string) {
	if strings.HasPrefix(reply.Header.Get("Content-Type"), "text/event-stream") {
		reply.ContentLength = -1
		reply.Header.Del("Content-Length")
		replaceBody(reply, protocol.AppendText(reply.Body, text))
	}
}

func replaceBody(reply *http.Response, body io.Reader) {
	reply.Body = struct {
		io.Reader
		io.Closer
	}{body, reply.Body}
}
