package fake

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// ollama is Ollama 0.24 with a model that it runs through llama.cpp. `make live`
// compares the two.
var ollama = protocol{name: "ollama", reply: ollamaReply, failure: ollamaFailure}

func ollamaFailure(_ int, message string) object { return object{"error": message} }

func ollamaReply(o output) object {
	reason := "stop"
	if o.cutOff {
		reason = "length"
	}
	if o.filtered { // Ollama has no mark for it: the model just says so
		o.text = "I'm sorry, but I can't help with that."
	}
	message := object{"role": "assistant", "content": o.text}
	if o.reasoning != "" {
		message["thinking"] = o.reasoning
	}
	return object{
		"model": o.model, "message": message,
		"done": true, "done_reason": reason, "prompt_eval_count": InputTokens, "eval_count": OutputTokens,
	}
}

// ollamaModel is a model as /api/tags lists it, and what /api/show adds.
type ollamaModel struct {
	Name         string `json:"name"`
	RemoteHost   string `json:"remote_host,omitempty"`
	capabilities []string
}

// ollamaModels has the vision model after two that must not be chosen.
func (v *Vision) ollamaModels() []ollamaModel {
	return []ollamaModel{
		{"a-remote-model:latest", "https://ollama.com:443", []string{"completion", "vision"}},
		{"a-text-model:latest", "", []string{"completion"}},
		{v.Model, "", []string{"completion", "vision"}},
	}
}

func (v *Vision) findOllamaModel(name string) (ollamaModel, *fault) {
	for _, model := range v.ollamaModels() {
		if model.Name == name || model.Name == name+":latest" {
			return model, nil
		}
	}
	return ollamaModel{}, &fault{http.StatusNotFound, fmt.Sprintf("model '%s' not found", name)}
}

// ollamaHasModel passes a text-only model too: Ollama answers without the images.
func (v *Vision) ollamaHasModel(name string) *fault {
	_, missing := v.findOllamaModel(name)
	return missing
}

func serveOllamaModels(mux *http.ServeMux, vision *Vision) {
	mux.HandleFunc("GET /api/tags", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, object{"models": vision.ollamaModels()})
	})
	mux.HandleFunc("POST /api/show", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		model, missing := vision.findOllamaModel(gjson.GetBytes(body, "model").Str)
		if missing != nil {
			ollama.fail(w, missing.status, missing.message)
			return
		}
		shown := object{"capabilities": model.capabilities}
		if model.RemoteHost != "" {
			shown["remote_host"] = model.RemoteHost
		}
		writeJSON(w, http.StatusOK, shown)
	})
}

// ollamaCrashed answers an image that does not decode, WebP included.
var ollamaCrashed = &fault{
	http.StatusInternalServerError,
	"model runner has unexpectedly stopped, this may be due to resource limitations or an internal error, check ollama server logs for details",
}

func readOllama(body gjson.Result, call *Call) *fault {
	if body.Get("stream").Type != gjson.False {
		return invalid("Ollama streams unless told not to, and this fake does not.")
	}
	call.MaxTokens = int(body.Get("options.num_predict").Int())
	if refused := cmp.Or(
		// Ollama ignores an unknown field, so only the fake can catch a misspelt one.
		onlyFields(body, `model messages stream think options keep_alive format truncate shift`),
		userTurn(body, body.Get("messages")),
		call.addText(body.Get("messages.0.content")),
	); refused != nil {
		return refused
	}
	for _, encoded := range body.Get("messages.0.images").Array() {
		if call.addImage("", encoded.Str, "jpeg png gif") != nil {
			return ollamaCrashed
		}
	}
	// Each word is a token at least.
	if len(strings.Fields(call.Prompt)) > cmp.Or(int(body.Get("options.num_ctx").Int()), 4096) {
		if body.Get("truncate").Type == gjson.False {
			return invalid("the input length exceeds the context length")
		}
		call.Images = nil // they come first, and the start is what is cut
	}
	return nil
}
