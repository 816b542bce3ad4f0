// Package fake plays the model services in tests, on loopback: Vision is a
// describer's service, and Provider is the text model behind the proxy. It
// shares no code with the product, so that it can catch the product's mistakes.
package fake

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// The token counts that every reply reports.
const (
	InputTokens  = 12
	OutputTokens = 7
)

type object = map[string]any

// script records what a fake was asked, and holds the test's way to answer.
type script[Question, Reply any] struct {
	mu      sync.Mutex
	asked   []Question
	respond func(Question) Reply
}

// Respond sets how later requests are answered. The function runs on the
// server's goroutines, and only for requests that the service would accept.
func (s *script[Question, Reply]) Respond(respond func(Question) Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.respond = respond
}

// Always gives every later request the same reply.
func (s *script[Question, Reply]) Always(reply Reply) {
	s.Respond(func(Question) Reply { return reply })
}

// Requests returns what was asked so far, refused requests included.
func (s *script[Question, Reply]) Requests() []Question {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.asked)
}

// Calls returns the number of Requests.
func (s *script[Question, Reply]) Calls() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.asked)
}

// record numbers a question from 1, and keeps it.
func (s *script[Question, Reply]) record(question *Question, number *int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*number = len(s.asked) + 1
	s.asked = append(s.asked, *question)
}

func (s *script[Question, Reply]) replyTo(question Question) (reply Reply) {
	s.mu.Lock()
	respond := s.respond
	s.mu.Unlock()
	if respond == nil {
		return reply
	}
	return respond(question)
}

func listen(t testing.TB, handler http.Handler) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.CloseClientConnections() // ends the requests that hang
		server.Close()
	})
	return server
}

// output is what a model produced, before a protocol gives it a shape.
type output struct {
	id        string
	model     string
	text      string
	reasoning string
	cutOff    bool
	filtered  bool
	tool      string
	namespace string
	arguments object
}

func (o output) argumentsJSON() string {
	encoded, _ := json.Marshal(o.arguments)
	return string(encoded)
}

// protocol is the shape of an API's replies.
type protocol struct {
	name    string
	reply   func(output) object
	events  func(output) []event
	failure func(status int, message string) object
}

// event is a server-sent event. Its data is sent as JSON unless it is a string.
type event struct {
	name string
	data any
}

// typed returns an event that is named after the type in its data.
func typed(name string, data object) event {
	data["type"] = name
	return event{name, data}
}

func (p protocol) fail(w http.ResponseWriter, status int, message string) {
	writeJSON(w, status, p.failure(status, message))
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // a client may leave
}

func writeEvents(w http.ResponseWriter, events []event) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if event.name != "" {
			fmt.Fprintf(w, "event: %s\n", event.name)
		}
		data, isText := event.data.(string)
		if !isText {
			encoded, _ := json.Marshal(event.data)
			data = string(encoded)
		}
		fmt.Fprintf(w, "data: %s\n\n", data)
		_ = http.NewResponseController(w).Flush()
	}
}
