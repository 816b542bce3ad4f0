package backend_test

import (
	"io"
	"net/http"
	"slices"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

// replaying returns a describer that gives a real server's recorded reply.
func replaying(t *testing.T, api string, status int, name string) backend.Config {
	d := newDescriber(t, api)
	d.service.Always(fake.Answer{Status: status, Raw: string(testenv.Fixture(t, "replies/"+name+".json"))})
	return d.Config
}

func TestRecordedRepliesAreRead(t *testing.T) {
	const (
		whole   = "Payment failed Invoice 4721"
		receipt = "The image depicts a receipt or invoice from a company or organization. The primary focus"
		invoice = "The image depicts a document that appears to be an invoice or receipt from a company"
	)
	for _, test := range []struct {
		name, api string
		want      backend.Reply
	}{
		{"llama.cpp/described", "openai", backend.Reply{Text: whole, InputTokens: 152, OutputTokens: 10}},
		{"llama.cpp/cut-off", "openai", backend.Reply{Text: receipt, CutOff: true, InputTokens: 149, OutputTokens: 16}},
		{"llama.cpp/messages-cut-off", "anthropic", backend.Reply{Text: receipt, CutOff: true, InputTokens: 149, OutputTokens: 16}},
		{"llama.cpp/responses-described", "responses", backend.Reply{Text: whole, InputTokens: 152, OutputTokens: 10}},
		{"ollama/described", "ollama", backend.Reply{Text: whole, InputTokens: 152, OutputTokens: 10}},
		{"ollama/cut-off", "ollama", backend.Reply{Text: invoice, CutOff: true, InputTokens: 149, OutputTokens: 16}},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got := mustAsk(t, replaying(t, test.api, http.StatusOK, test.name)); got != test.want {
				t.Errorf("got %+v, want %+v", got, test.want)
			}
		})
	}
}

// The server marks none of these as a failure, except that a loop meets the token limit.
func TestRecordedRepliesWithoutWordsAreFailures(t *testing.T) {
	for _, name := range []string{"loop", "illegible"} {
		mustFail(t, replaying(t, "openai", http.StatusOK, "llama.cpp/poor-"+name), backend.Empty, "no text")
	}
}

func TestAReplyThatUsesEveryTokenIsCutOffWhateverItsStatus(t *testing.T) {
	config := replaying(t, "responses", http.StatusOK, "llama.cpp/responses-cut-off")
	config.MaxTokens = 16
	if got := mustAsk(t, config); !got.CutOff {
		t.Errorf("got %+v", got)
	}
}

func TestRecordedErrorsAreClassified(t *testing.T) {
	for _, test := range []struct {
		name, api string
		status    int
		kind      backend.Kind
		words     string
	}{
		{"llama.cpp/wrong-key", "openai", 401, backend.Denied, "Invalid API Key"},
		{"llama.cpp/webp", "openai", 400, backend.Rejected, "Failed to load image"},
		{"llama.cpp/text-only", "openai", 500, backend.Misconfigured, "mmproj"},
		{"llama.cpp/loading", "openai", 503, backend.Busy, "Loading model"},
		{"llama.cpp/context-too-small", "openai", 400, backend.Misconfigured, "context size (256 tokens)"},
		// Calls side by side filled the context that they share; one alone fits.
		{"llama.cpp/context-shared", "openai", 500, backend.Busy, "Context size"},
		{"ollama/unknown-model", "ollama", 404, backend.Misconfigured, "not found"},
		{"ollama/context-too-small", "ollama", 400, backend.Misconfigured, "context length"},
		// The same words report a runner that ran out of memory.
		{"ollama/webp", "ollama", 500, backend.Busy, "runner has unexpectedly stopped"},
	} {
		t.Run(test.name, func(t *testing.T) {
			mustFail(t, replaying(t, test.api, test.status, test.name), test.kind, test.words)
		})
	}
}

func TestRecordedOllamaModelsAreToldApart(t *testing.T) {
	vision, text := testenv.Fixture(t, "replies/ollama/show-vision.json"), testenv.Fixture(t, "replies/ollama/show-text.json")
	replies := map[string][]byte{
		"/api/tags":                 testenv.Fixture(t, "replies/ollama/tags.json"),
		"/api/showsmolvlm:latest":   vision,
		"/api/showz500:latest":      vision,
		"/api/showtext-only:latest": text,
	}
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		question, _ := io.ReadAll(r.Body)
		_, _ = w.Write(replies[r.URL.Path+gjson.GetBytes(question, "model").Str])
	})
	if got, err := backend.OllamaModels(t.Context(), address); err != nil || !slices.Equal(got, []string{"smolvlm:latest", "z500:latest"}) {
		t.Errorf("got %q and %v", got, err)
	}
	mustFail(t, backend.Config{API: "ollama", BaseURL: address, Model: "text-only:latest"}, backend.Misconfigured, "takes no images")
}
