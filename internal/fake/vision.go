package fake

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// Vision is a vision service. It refuses what the real one would: a wrong key,
// path or model, an unknown field, an image that does not decode. Its fields
// may be changed before the first call.
type Vision struct {
	URL   string // a describer's baseURL
	Key   string // empty: any key will do, or none
	Model string

	script[Call, Answer]
	server *httptest.Server
	// checkModel refuses a model that the service lacks.
	checkModel func(name string) *fault
}

// Call is a request to a Vision.
type Call struct {
	N         int // from 1
	Model     string
	Prompt    string
	Images    []Image
	MaxTokens int
	Header    http.Header
	Body      []byte
	Context   context.Context // done when the client has left, or the test is over
}

// Image is an image of a Call, decoded.
type Image struct {
	MIME          string
	Data          []byte
	Width, Height int
}

// Answer scripts a reply. The zero value is a description in new words.
type Answer struct {
	Text      string
	Empty     bool   // no text at all
	Reasoning string // sent where the API keeps reasoning
	CutOff    bool   // the token limit ended the reply
	Refusal   bool   // the API's own mark of a refused or filtered reply

	Status     int    // an error in the API's shape; with 200, an error inside a 200
	Message    string // the error's
	RetryAfter time.Duration
	Raw        string // the whole body, in place of all the above but Status

	Hang bool // no reply until the client leaves
}

// Described is a well-formed reply with a summary.
func Described(summary string) Answer {
	return Answer{Text: "Summary: " + summary + "\nLayout: as it is."}
}

// visionAPI is how one service is called.
type visionAPI struct {
	protocol
	base, path string
	authorize  func(r *http.Request, key string) *fault
	read       func(body gjson.Result, call *Call) *fault
}

// NewVision starts a service that speaks an API: openai, responses, anthropic,
// gemini, ollama or copilot. An Ollama needs no key and lists its models.
// "llama.cpp" is openai as that server speaks it.
func NewVision(t testing.TB, api string) *Vision {
	t.Helper()
	mux := http.NewServeMux()
	vision := &Vision{Key: "sk-fake-vision-key", Model: "fake-vision"}
	vision.checkModel = vision.onlyModel
	var service visionAPI
	switch api {
	case "openai":
		service = visionAPI{chat, "/v1", "/chat/completions", needBearer, readChat}
	case "llama.cpp":
		vision.checkModel = anyModel
		service = visionAPI{llamaCpp, "/v1", "/chat/completions", needLlamaCppKey, readLlamaCpp}
	case "responses":
		service = visionAPI{responses, "/v1", "/responses", needBearer, readResponses}
	case "anthropic":
		service = visionAPI{messages, "", "/v1/messages", needAnthropicKey, readMessages}
	case "gemini":
		service = visionAPI{gemini, "", "/v1beta/models/{action}", needGeminiKey, readGemini}
	case "ollama":
		vision.Key, vision.Model, vision.checkModel = "", "fake-vision:latest", vision.ollamaHasModel
		service = visionAPI{ollama, "", "/api/chat", needBearer, readOllama}
		serveOllamaModels(mux, vision)
	case "copilot":
		needToken := serveCopilotTokens(mux, vision)
		service = visionAPI{chat, "", "/chat/completions", needToken, readCopilotChat}
		mux.Handle("POST /responses", vision.handler(visionAPI{protocol: responses, authorize: needToken, read: readCopilotResponses}))
	default:
		t.Fatalf("there is no fake for the api %q", api)
	}
	mux.Handle("POST "+service.base+service.path, vision.handler(service))
	vision.server = listen(t, mux)
	vision.URL = vision.server.URL + service.base
	return vision
}

// Close takes the service off the network before the test ends.
func (v *Vision) Close() {
	v.server.CloseClientConnections()
	v.server.Close()
}

func (v *Vision) onlyModel(name string) *fault {
	if name != v.Model {
		return &fault{http.StatusNotFound, fmt.Sprintf("The model %q does not exist.", name)}
	}
	return nil
}

func (v *Vision) handler(api visionAPI) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { v.serve(api, w, r) }
}

func (v *Vision) serve(api visionAPI, w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	call := Call{Model: cmp.Or(geminiModel(r.URL.Path), gjson.GetBytes(body, "model").Str), Header: r.Header, Body: body, Context: r.Context()}
	refused := cmp.Or(api.authorize(r, v.Key), needJSON(r, body), api.read(gjson.ParseBytes(body), &call), v.checkModel(call.Model))
	v.record(&call, &call.N)
	if refused != nil {
		api.fail(w, refused.status, refused.message)
		return
	}

	answer := v.replyTo(call)
	if answer.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.FormatFloat(answer.RetryAfter.Seconds(), 'f', -1, 64))
	}
	switch {
	case answer.Hang:
		<-r.Context().Done()
	case answer.Raw != "":
		w.WriteHeader(cmp.Or(answer.Status, http.StatusOK))
		_, _ = io.WriteString(w, answer.Raw)
	case answer.Status != 0:
		api.fail(w, answer.Status, cmp.Or(answer.Message, http.StatusText(answer.Status)))
	default:
		if answer.Text == "" && !answer.Empty && !answer.Refusal {
			answer.Text = Described(fmt.Sprintf("fake description %d of %d image(s), in words that no other call gets.", call.N, len(call.Images))).Text
		}
		writeJSON(w, http.StatusOK, api.reply(output{
			id: strconv.Itoa(call.N), model: call.Model,
			text: answer.Text, reasoning: answer.Reasoning, cutOff: answer.CutOff, filtered: answer.Refusal,
		}))
	}
}
