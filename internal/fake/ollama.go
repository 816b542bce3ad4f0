package fake

import (
	"cmp"
	"io"
	"net/http"

	"github.com/tidwall/gjson"
)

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
	return object{
		"model": o.model, "message": object{"role": "assistant", "content": o.text, "thinking": o.reasoning},
		"done": true, "done_reason": reason, "prompt_eval_count": InputTokens, "eval_count": OutputTokens,
	}
}

// serveOllamaModels lists the vision model after two that must not be chosen.
func serveOllamaModels(mux *http.ServeMux, vision *Vision) {
	models := func() []object {
		return []object{
			{"name": "a-remote-model", "remote_host": "https://ollama.com:443", "capabilities": []string{"completion", "vision"}},
			{"name": "a-text-model", "capabilities": []string{"completion", "tools"}},
			{"name": vision.Model, "capabilities": []string{"completion", "vision"}},
		}
	}
	mux.HandleFunc("GET /api/tags", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, object{"models": models()})
	})
	mux.HandleFunc("POST /api/show", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		for _, model := range models() {
			if model["name"] == gjson.GetBytes(body, "model").Str {
				writeJSON(w, http.StatusOK, model)
				return
			}
		}
		ollama.fail(w, http.StatusNotFound, "model not found")
	})
}

func readOllama(body gjson.Result, call *Call) *fault {
	if body.Get("stream").Type != gjson.False {
		return invalid("Ollama streams unless told not to, and this fake does not.")
	}
	call.MaxTokens = int(body.Get("options.num_predict").Int())
	refused := cmp.Or(
		onlyFields(body, `model messages stream think options keep_alive format truncate shift`),
		userTurn(body, body.Get("messages")),
		call.addText(body.Get("messages.0.content")),
	)
	for _, encoded := range body.Get("messages.0.images").Array() {
		refused = cmp.Or(refused, call.addImage("", encoded.Str, "jpeg png webp"))
	}
	return refused
}
