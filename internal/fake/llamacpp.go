package fake

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// llamaCpp is Chat Completions as llama.cpp's server speaks it. `make live`
// compares the two.
var llamaCpp = protocol{name: "openai", reply: chatReply, failure: llamaCppFailure}

func llamaCppFailure(status int, message string) object {
	kind := map[int]string{400: "invalid_request_error", 401: "authentication_error", 503: "unavailable_error"}[status]
	return object{"error": object{"code": status, "message": message, "type": cmp.Or(kind, "server_error")}}
}

func needLlamaCppKey(r *http.Request, key string) *fault {
	if needBearer(r, key) != nil {
		return &fault{http.StatusUnauthorized, "Invalid API Key"}
	}
	return nil
}

// anyModel is for a server that answers with its one model, whatever the name.
func anyModel(string) *fault { return nil }

func readLlamaCpp(body gjson.Result, call *Call) *fault {
	for _, address := range body.Get("messages.0.content.#.image_url.url").Array() {
		_, encoded, _ := strings.Cut(address.Str, ";base64,")
		if new(Call).addImage("", encoded, "jpeg png gif") != nil {
			return invalid("Failed to load image or audio file")
		}
	}
	return readChat(body, call)
}
