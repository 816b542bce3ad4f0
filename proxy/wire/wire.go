// Package wire knows where images sit in each provider protocol, and how to
// put text in their place without touching any other byte. It does no I/O.
package wire

import (
	"fmt"
	"iter"
	"net/http"
	"path"
	"strings"
)

// Protocol is one provider API.
type Protocol struct {
	Name string
	// API is the describer API that speaks it.
	API string

	endpoints []string // how the path of a request that may hold images ends
	resource  string   // how the protocol's own part of that path begins
	versions  []string // what its SDKs put before that
	history   string   // the key of the list of messages
	textType  string   // the type of a user's text block
	// userMessage opens a user's message, up to its first block.
	userMessage string
	// plainResults is true if a tool's message is best sent as a string.
	plainResults bool

	// wrappers are the keys under which a body holds whole requests.
	wrappers []string
	// modelPrefix stands before a model's name in the path, if it is there, and may in the body.
	modelPrefix string

	// inline puts an image in a block that has a file id. Gemini has no ids of ours.
	inline    func(block value, mime, encoded string) Edit
	errorBody func(Problem) any
	// appender is nil for a protocol that DSH does not speak.
	appender func(text string) Appender
}

var protocols = []*Protocol{Chat, Messages, Responses, Gemini}

// Detect returns the protocol whose images a request to urlPath may hold, or
// nil. It is lenient about case and slashes, because providers are.
func Detect(urlPath string) *Protocol {
	urlPath = strings.ToLower(path.Clean("/" + urlPath))
	for _, protocol := range protocols {
		for _, endpoint := range protocol.endpoints {
			if strings.HasSuffix(urlPath, endpoint) {
				return protocol
			}
		}
	}
	return nil
}

// Base returns what comes before the protocol's own part of a path, which is
// what its SDKs call the base URL.
func (p *Protocol) Base(urlPath string) string {
	urlPath = path.Clean("/" + urlPath)
	base := urlPath[:max(0, strings.LastIndex(urlPath, p.resource))]
	for _, version := range p.versions {
		base = strings.TrimSuffix(base, version)
	}
	return base
}

// Request is a body that has been searched for images. It points into the
// body, which must not change while the Request or its edits are in use.
type Request struct {
	// Model is the model that the request asks for.
	Model string
	// Media lists the images and PDFs, oldest first.
	Media []*Media

	protocol *Protocol
	root     value
	models   []string // of the part being searched
	maxDepth int
	// messages are those searched so far. An absent one begins each conversation.
	messages []value
	calls    calls
}

// maxMedia is far past what any provider takes. It bounds the memory that a
// body of nothing but tiny image blocks can cost.
const maxMedia = 50_000

// ErrTooManyMedia means that a search was given up.
var ErrTooManyMedia = fmt.Errorf("the request holds more than %d images; start a new conversation", maxMedia)

// Find checks the structure of a body and locates its images. It looks only where
// content stands, since tool arguments can hold look-alikes.
func (p *Protocol) Find(urlPath string, body []byte, maxDepth int) (*Request, error) {
	root, err := parse(body, maxDepth)
	if err != nil {
		return nil, err
	}
	r := &Request{protocol: p, root: root, maxDepth: maxDepth, messages: make([]value, 0, 128)}
	r.searchBody(root, p.modelsIn(urlPath), 0)
	if len(r.Media) > maxMedia {
		return nil, ErrTooManyMedia
	}
	return r, nil
}

func (p *Protocol) modelsIn(urlPath string) []string {
	_, call, ok := strings.Cut(urlPath, "/"+p.modelPrefix)
	if !ok || p.modelPrefix == "" {
		return nil
	}
	return []string{call[:max(0, strings.LastIndex(call, ":"))]}
}

// addressTo notes the model that the media found next are meant for.
func (r *Request) addressTo(names ...string) {
	r.models = names
	if r.Model == "" && len(names) > 0 {
		r.Model = names[len(names)-1]
	}
}

func (r *Request) add(m *Media) {
	if len(r.Media) > maxMedia {
		return
	}
	m.Models, m.message = r.models, len(r.messages)-1
	r.Media = append(r.Media, m)
	r.root.outline.abandoned = len(r.Media) > maxMedia
}

// Opening returns the text of the first user message, which tells one
// conversation from another when the client sends no id.
func (r *Request) Opening() string {
	for message := range r.userMessages() {
		var opening strings.Builder
		for text := range textsOf(message) {
			opening.WriteString(text.text())
		}
		return opening.String()
	}
	return ""
}

// AsksFor reports whether the last message is the user's, and begins with a short prefix.
func (r *Request) AsksFor(prefix string) bool {
	last := r.messages[len(r.messages)-1]
	if !last.has("role", "user") {
		return false
	}
	for text := range textsOf(last) {
		if strings.HasPrefix(text.head(), prefix) {
			return true
		}
	}
	return false
}

// UserTexts yields every piece of text in the user's messages.
func (r *Request) UserTexts() iter.Seq[string] {
	return func(yield func(string) bool) {
		for message := range r.userMessages() {
			for text := range textsOf(message) {
				if !yield(text.text()) {
					return
				}
			}
		}
	}
}

func (r *Request) userMessages() iter.Seq[value] {
	return func(yield func(value) bool) {
		for _, message := range r.messages {
			if message.has("role", "user") && !yield(message) {
				return
			}
		}
	}
}

func textsOf(message value) iter.Seq[value] {
	return func(yield func(value) bool) {
		for _, path := range [][]string{{"content"}, {"content", items, "text"}, {"parts", items, "text"}} {
			for text := range message.all(path...) {
				if text.isString() && !yield(text) {
					return
				}
			}
		}
	}
}

// Problem is an error of the proxy's own, for a client to show.
type Problem struct {
	Status  int
	Code    string
	Message string
}

func (p *Problem) Error() string { return p.Message }

// ErrorBody renders a problem as the protocol's providers would.
func (p *Protocol) ErrorBody(problem *Problem) []byte {
	return encode(p.errorBody(*problem))
}

// errorType is the name that OpenAI's and Anthropic's APIs share for a status.
func errorType(status int) string {
	switch {
	case status == http.StatusUnauthorized:
		return "authentication_error"
	case status == http.StatusForbidden:
		return "permission_error"
	case status == http.StatusNotFound:
		return "not_found_error"
	case status == http.StatusTooManyRequests:
		return "rate_limit_error"
	case status >= http.StatusInternalServerError:
		return "api_error"
	default:
		return "invalid_request_error"
	}
}

type object = map[string]any
