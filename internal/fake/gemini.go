package fake

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

var gemini = protocol{name: "gemini", reply: geminiReply, events: geminiEvents, failure: geminiFailure}

func geminiFailure(status int, message string) object {
	name := map[int]string{400: "INVALID_ARGUMENT", 403: "PERMISSION_DENIED", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED", 503: "UNAVAILABLE"}[status]
	return object{"error": object{"code": status, "message": message, "status": cmp.Or(name, "INTERNAL")}}
}

func geminiReply(o output) object {
	var parts []object
	if o.reasoning != "" {
		parts = append(parts, object{"text": o.reasoning, "thought": true})
	}
	if o.text != "" {
		parts = append(parts, object{"text": o.text})
	}
	if o.tool != "" {
		parts = append(parts, object{"functionCall": object{"name": o.tool, "args": o.arguments}})
	}
	finish := "STOP"
	if o.filtered {
		finish = "SAFETY"
	} else if o.cutOff {
		finish = "MAX_TOKENS"
	}
	return object{
		"responseId": o.id, "modelVersion": o.model,
		"candidates":    []object{{"index": 0, "content": object{"role": "model", "parts": parts}, "finishReason": finish}},
		"usageMetadata": object{"promptTokenCount": InputTokens, "candidatesTokenCount": OutputTokens, "totalTokenCount": InputTokens + OutputTokens},
	}
}

func geminiEvents(o output) []event { return []event{{data: geminiReply(o)}} }

// geminiModel returns the model in a path such as /v1beta/models/NAME:countTokens.
func geminiModel(path string) string {
	_, action, _ := strings.Cut(path, "/models/")
	model, _, _ := strings.Cut(action, ":")
	return model
}

func needGeminiKey(r *http.Request, key string) *fault {
	if !strings.HasSuffix(r.URL.Path, ":generateContent") {
		return &fault{http.StatusNotFound, "Method not found."}
	}
	if key != "" && r.Header.Get("X-Goog-Api-Key") != key {
		return invalid("API key not valid. Please pass a valid API key.")
	}
	return nil
}

func readGemini(body gjson.Result, call *Call) *fault {
	config := body.Get("generationConfig")
	if config.Get("thinkingConfig.thinkingLevel").Exists() && config.Get("thinkingConfig.thinkingBudget").Exists() {
		return invalid("You can only set only one of thinking budget and thinking level.")
	}
	call.MaxTokens = int(config.Get("maxOutputTokens").Int())
	return cmp.Or(
		onlyFields(body, `contents systemInstruction generationConfig safetySettings labels`),
		onlyFields(config, `maxOutputTokens temperature topP topK seed stopSequences responseMimeType mediaResolution thinkingConfig`),
		onlyFields(config.Get("thinkingConfig"), `includeThoughts thinkingBudget thinkingLevel`),
		userTurn(body, body.Get("contents")),
		each(body.Get("contents.0.parts"), func(part gjson.Result) *fault {
			if mime := part.Get("inlineData.mimeType").Str; mime != "" {
				return call.addImage(mime, part.Get("inlineData.data").Str, "jpeg png webp")
			}
			return call.addText(part.Get("text"))
		}),
	)
}
