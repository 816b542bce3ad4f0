package fake

import (
	"cmp"
	"net/http"

	"github.com/tidwall/gjson"
)

var messages = protocol{name: "anthropic", reply: messagesReply, events: messagesEvents, failure: messagesFailure}

func messagesFailure(status int, message string) object {
	kind := map[int]string{
		400: "invalid_request_error", 401: "authentication_error", 403: "permission_error", 404: "not_found_error",
		413: "request_too_large", 429: "rate_limit_error", 529: "overloaded_error",
	}[status]
	return object{"type": "error", "error": object{"type": cmp.Or(kind, "api_error"), "message": message}}
}

func messagesReply(o output) object {
	stop := "end_turn"
	switch {
	case o.tool != "":
		stop = "tool_use"
	case o.filtered:
		stop = "refusal"
	case o.cutOff:
		stop = "max_tokens"
	}
	return object{
		"id": "msg_" + o.id, "type": "message", "role": "assistant", "model": o.model, "content": messagesBlocks(o),
		"stop_reason": stop, "stop_sequence": nil, "usage": object{"input_tokens": InputTokens, "output_tokens": OutputTokens},
	}
}

func messagesBlocks(o output) []object {
	blocks := []object{}
	if o.reasoning != "" {
		blocks = append(blocks, object{"type": "thinking", "thinking": o.reasoning, "signature": "c2lnbmVk"})
	}
	if o.text != "" {
		blocks = append(blocks, object{"type": "text", "text": o.text})
	}
	if o.tool != "" {
		blocks = append(blocks, object{"type": "tool_use", "id": "toolu_" + o.id, "name": o.tool, "input": o.arguments})
	}
	return blocks
}

func messagesEvents(o output) []event {
	whole := messagesReply(o)
	events := []event{typed("message_start", object{"message": with(whole, object{"content": []object{}, "stop_reason": nil})})}
	for index, block := range messagesBlocks(o) {
		empty, delta := object{"text": ""}, object{"type": "text_delta", "text": o.text}
		if block["type"] == "tool_use" {
			empty, delta = object{"input": object{}}, object{"type": "input_json_delta", "partial_json": o.argumentsJSON()}
		}
		events = append(events,
			typed("content_block_start", object{"index": index, "content_block": with(block, empty)}),
			typed("content_block_delta", object{"index": index, "delta": delta}),
			typed("content_block_stop", object{"index": index}),
		)
	}
	return append(events,
		typed("message_delta", object{"delta": object{"stop_reason": whole["stop_reason"], "stop_sequence": nil}, "usage": whole["usage"]}),
		typed("message_stop", object{}),
	)
}

func needAnthropicKey(r *http.Request, key string) *fault {
	if key != "" && r.Header.Get("X-Api-Key") != key && needBearer(r, key) != nil {
		return &fault{http.StatusUnauthorized, "invalid x-api-key"}
	}
	if r.Header.Get("Anthropic-Version") != "2023-06-01" {
		return invalid("anthropic-version: header is required")
	}
	return nil
}

func readMessages(body gjson.Result, call *Call) *fault {
	if call.MaxTokens = int(body.Get("max_tokens").Int()); call.MaxTokens < 1 {
		return invalid("max_tokens: Field required")
	}
	return cmp.Or(
		onlyFields(body, `model messages max_tokens system stream temperature top_p top_k stop_sequences metadata thinking output_config`),
		userTurn(body, body.Get("messages")),
		each(body.Get("messages.0.content"), func(block gjson.Result) *fault {
			source := block.Get("source")
			switch {
			case block.Get("type").Str == "text":
				return call.addText(block.Get("text"))
			case block.Get("type").Str != "image" || source.Get("type").Str != "base64" || source.Get("media_type").Str == "":
				return invalid("messages.0.content: Input does not match any of the expected tags")
			case len(source.Get("data").Str) > 5<<20:
				return invalid("messages.0.content.0.image.source.base64: image exceeds 5 MB maximum")
			}
			return call.addImage(source.Get("media_type").Str, source.Get("data").Str, "jpeg png gif webp")
		}),
	)
}
