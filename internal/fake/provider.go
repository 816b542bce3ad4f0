package fake

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/tidwall/gjson"
)

// DefaultText is what a Provider's model says unless it is scripted.
const DefaultText = "fake reply"

// Provider is a text model's provider. It speaks Chat Completions, Responses,
// Messages and Gemini under any path prefix, takes any key and model, and
// answers 400 to an image unless the model sees.
type Provider struct {
	URL string // no path

	script[Request, Turn]
	sees []string
}

// Request is anything that reached a Provider.
type Request struct {
	N       int // from 1
	Method  string
	Path    string
	Query   url.Values
	Header  http.Header
	Body    []byte // as sent
	Context context.Context

	API         string // openai, responses, anthropic or gemini; empty on other paths
	Model       string
	Stream      bool
	Text        string   // every string of the conversation, decoded, a line each
	Images      int      // images and PDFs, inline or by reference
	Tools       []string // the names on offer
	ToolResults int
}

// Turn scripts a reply. The zero value says DefaultText.
type Turn struct {
	Text string
	Tool string // calls this tool with Args
	Args map[string]any
	// Namespace is the tool's, in the Responses API.
	Namespace string

	Status  int // an error in the protocol's shape
	Message string

	Hang bool // no reply until the client leaves
}

// NewProvider starts a provider at which only the given models take images.
func NewProvider(t testing.TB, sees ...string) *Provider {
	provider := &Provider{sees: sees}
	provider.URL = listen(t, http.HandlerFunc(provider.serve)).URL
	return provider
}

// endpoint is a path's last part, and the fixed reply if no model is asked.
type endpoint struct {
	suffix string
	protocol
	fixed object
}

var endpoints = []endpoint{
	{"/chat/completions", chat, nil},
	{"/responses", responses, nil},
	{"/responses/input_tokens", responses, object{"object": "response.input_tokens", "input_tokens": InputTokens}},
	{"/responses/compact", responses, object{"id": "resp_0", "object": "response.compaction", "created_at": 1, "output": []object{
		{"type": "compaction", "id": "cmp_0", "encrypted_content": "Y29tcGFjdA=="},
	}}},
	{"/messages", messages, nil},
	{"/messages/count_tokens", messages, object{"input_tokens": InputTokens}},
	{":generateContent", gemini, nil},
	{":streamGenerateContent", gemini, nil},
	{":countTokens", gemini, object{"totalTokens": InputTokens}},
}

func (p *Provider) serve(w http.ResponseWriter, r *http.Request) {
	sent, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	request := Request{Method: r.Method, Path: r.URL.Path, Query: r.URL.Query(), Header: r.Header, Body: sent, Context: r.Context()}
	found := slices.IndexFunc(endpoints, func(e endpoint) bool { return strings.HasSuffix(r.URL.Path, e.suffix) })
	if found < 0 || r.Method != http.MethodPost {
		p.record(&request, &request.N)
		if r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, "/models") {
			writeJSON(w, http.StatusOK, object{"object": "list", "data": []object{{"id": "fake-text", "object": "model", "owned_by": "fake"}}})
		} else {
			chat.fail(w, http.StatusNotFound, "There is nothing at this path.")
		}
		return
	}
	api := endpoints[found]
	body, err := decompress(r.Header.Get("Content-Encoding"), sent)
	valid := err == nil && json.Valid(body)
	if request.API = api.name; valid {
		request.read(gjson.ParseBytes(body))
	}
	p.record(&request, &request.N)
	switch {
	case !valid:
		api.fail(w, http.StatusBadRequest, "The body is not valid JSON.")
	case request.Images > 0 && !slices.Contains(p.sees, request.Model):
		api.fail(w, http.StatusBadRequest, "This model does not support image input.")
	case api.fixed != nil:
		writeJSON(w, http.StatusOK, api.fixed)
	default:
		p.replyTo(request).write(w, api.protocol, request)
	}
}

func (t Turn) write(w http.ResponseWriter, api protocol, request Request) {
	said := output{id: strconv.Itoa(request.N), model: request.Model, text: t.Text, tool: t.Tool, namespace: t.Namespace, arguments: t.Args}
	if t.Tool == "" {
		said.text = cmp.Or(t.Text, DefaultText)
	} else if t.Args == nil {
		said.arguments = object{}
	}
	switch {
	case t.Hang:
		<-request.Context.Done()
	case t.Status != 0:
		api.fail(w, t.Status, cmp.Or(t.Message, http.StatusText(t.Status)))
	case !request.Stream:
		writeJSON(w, http.StatusOK, api.reply(said))
	case api.name == gemini.name && request.Query.Get("alt") != "sse":
		writeJSON(w, http.StatusOK, []object{api.reply(said)})
	default:
		writeEvents(w, api.events(said))
	}
}

func decompress(encoding string, body []byte) ([]byte, error) {
	switch encoding {
	case "gzip":
		reader, err := gzip.NewReader(bytes.NewReader(body))
		if err != nil {
			return nil, err
		}
		return io.ReadAll(reader)
	case "zstd":
		return zstd.DecodeTo(nil, body)
	}
	return body, nil
}
