package backend

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/internal/trust"
)

// maxReplyBytes is more than any token limit lets a model write, even as an event for each token.
const maxReplyBytes = 8 << 20

var sharedTransport = sync.OnceValue(func() http.RoundTripper {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	// The default of 2 would cost most of a request's images a new handshake.
	transport.MaxIdleConnsPerHost = 16
	// A network that drops packets must leave time for winCurlPath or another describer.
	transport.DialContext = (&net.Dialer{Timeout: 10 * time.Second}).DialContext
	return trust.Transport(transport)
})

// service is the HTTP side of a describer, which all the web APIs share.
type service struct {
	config Config
	base   *url.URL
	header http.Header
	client *http.Client
}

// newService checks a configuration. Of the API's own headers, those with no
// value are left out, and the configured ones replace them.
func newService(config Config, headers map[string]string) (*service, error) {
	base, err := url.Parse(strings.TrimSpace(config.BaseURL))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("baseURL must be an address that starts with http:// or https://")
	}
	if config.Model == "" && config.API != "ollama" {
		return nil, errors.New("model is missing: name one that takes images")
	}
	base.Path, base.RawPath = strings.TrimRight(base.Path, "/"), ""
	header := http.Header{"Accept": {"application/json"}, "Content-Type": {"application/json"}, "User-Agent": {"dsh-vision"}}
	for _, layer := range []map[string]string{headers, config.Headers} {
		for name, value := range layer {
			// Refused here, since net/http would report them as network failures.
			if name == "" || strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' || r == ':' }) {
				return nil, fmt.Errorf("%q is not a header name", name)
			}
			if strings.ContainsFunc(value, unicode.IsControl) {
				return nil, fmt.Errorf("the key or value for the %s header holds a line break or a control character", name)
			}
			header.Set(name, value)
			if value == "" {
				header.Del(name)
			}
		}
	}
	return &service{config: config, base: base, header: header, client: newClient(config)}, nil
}

func newClient(config Config) *http.Client {
	transport := config.Transport
	if transport == nil {
		transport = sharedTransport()
	}
	if config.WinCurlPath != "" {
		transport = winCurl{direct: transport, program: config.WinCurlPath, stateDir: config.StateDir}
	}
	return &http.Client{Transport: transport, CheckRedirect: sameOriginOnly}
}

// sameOriginOnly follows only a redirect that repeats the call at the same
// origin. Left alone, net/http would take the body and x-api-key anywhere.
func sameOriginOnly(next *http.Request, via []*http.Request) error {
	first := via[0]
	if len(via) > 3 || next.Method != first.Method || next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host {
		return http.ErrUseLastResponse
	}
	return nil
}

func bearer(key string) map[string]string {
	if key == "" {
		return nil
	}
	return map[string]string{"Authorization": "Bearer " + key}
}

// address appends a path to the base URL. People paste base URLs that already
// hold the start of that path, or all of it, so the overlap counts once.
func (s *service) address(path string) string {
	address := *s.base
	for end := len(path); end > 0; end = strings.LastIndexByte(path[:end], '/') {
		if trimmed, found := strings.CutSuffix(address.Path, path[:end]); found {
			address.Path = trimmed
			break
		}
	}
	address.Path += path
	return address.String()
}

func (s *service) get(ctx context.Context, path string) (gjson.Result, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.address(path), nil)
	if err != nil {
		return gjson.Result{}, err
	}
	request.Header = s.header.Clone()
	return exchange(s.client, request)
}

// post asks the model, with the describer's extra fields, and returns the reply.
func (s *service) post(ctx context.Context, path string, body any, slots imageSlots, learnt Learnt) (gjson.Result, error) {
	request, err := s.newPost(ctx, path, body, slots, extraFields(s.config, learnt)...)
	if err != nil {
		return gjson.Result{}, err
	}
	return exchange(s.client, request)
}

func (s *service) newPost(ctx context.Context, path string, body any, slots imageSlots, patches ...any) (*http.Request, error) {
	skeleton, err := encodePatched(body, patches...)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.address(path), nil)
	if err != nil {
		return nil, err
	}
	request.Header = s.header.Clone()
	request.ContentLength, request.GetBody, err = slots.fill(skeleton)
	if err != nil {
		return nil, err
	}
	request.Body, err = request.GetBody()
	return request, err
}

// exchange makes a call and turns everything but a good JSON reply into an *Error.
func exchange(client *http.Client, request *http.Request) (gjson.Result, error) {
	host := request.URL.Host
	response, err := do(client, request)
	if err != nil {
		// The wrapper repeats the URL, whose query may hold a key.
		return gjson.Result{}, failure(Unreachable, "no_answer", "no answer from %s: %v", host, errors.Unwrap(err))
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	status, streamed := response.StatusCode, false
	if status == http.StatusOK && len(body) <= maxReplyBytes && !isJSON(body) {
		var whole []byte
		whole, streamed = unstream(body)
		if streamed {
			body = whole
		}
	}
	switch {
	case status >= http.StatusBadRequest:
		return gjson.Result{}, serviceError(status, response.Header, body)
	case status >= http.StatusMultipleChoices:
		return gjson.Result{}, &Error{Kind: Misconfigured, Status: status, Message: redirectAdvice(response)}
	case err != nil:
		return gjson.Result{}, failure(Unreachable, "reply_broke_off", "the reply from %s broke off: %v", host, err)
	case streamed && body == nil:
		return gjson.Result{}, brokenOff("its stream has no end")
	case len(body) > maxReplyBytes:
		return gjson.Result{}, failure(Misconfigured, "reply_too_large", "the reply from %s is over %d MiB: check baseURL", host, maxReplyBytes>>20)
	case strings.TrimSpace(string(body)) == "":
		// DeepSeek, under load, sends blank lines and may then give up.
		return gjson.Result{}, failure(Busy, "reply_body_empty", "%s sent an empty reply", host)
	case !isJSON(body):
		return gjson.Result{}, failure(Misconfigured, "reply_not_json", "the reply from %s is not JSON: check baseURL, which often ends in /v1", host)
	case holdsError(body):
		return gjson.Result{}, serviceError(http.StatusOK, response.Header, body)
	}
	return gjson.ParseBytes(body), nil
}

// do sends a request again if an idle connection turns out to be closed.
// net/http does not, once it has begun to write a body.
func do(client *http.Client, request *http.Request) (*http.Response, error) {
	for {
		var reused atomic.Bool
		trace := &httptrace.ClientTrace{
			GetConn: func(string) { reused.Store(false) },
			GotConn: func(conn httptrace.GotConnInfo) { reused.Store(conn.Reused) },
		}
		response, err := client.Do(request.WithContext(httptrace.WithClientTrace(request.Context(), trace)))
		if err == nil || !reused.Load() || request.Context().Err() != nil || request.GetBody == nil {
			return response, err
		}
		request = request.Clone(request.Context())
		request.Body, err = request.GetBody()
		if err != nil {
			return nil, err
		}
	}
}

func redirectAdvice(response *http.Response) message.Message {
	target, err := response.Location()
	if err != nil {
		return message.New("redirect_unknown", "the service redirects, and does not say where: check baseURL")
	}
	return message.New("redirect_elsewhere", "the service redirects to %s://%s%s: if you trust that address, put it in baseURL", target.Scheme, target.Host, target.Path)
}

// wrongShape is the failure for good JSON that is not the API's reply.
func (s *service) wrongShape() *Error {
	return failure(Misconfigured, "reply_wrong_api", "the reply from %s is not that of the %s api: check api and baseURL", s.base.Host, s.config.API)
}
