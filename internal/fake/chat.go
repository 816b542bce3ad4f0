package fake

import (
	"cmp"
	"net/http"

	"github.com/tidwall/gjson"
)

var chat = protocol{name: "openai", reply: chatReply, events: chatEvents, failure: openAIFailure}

func openAIFailure(status int, message string) object {
	kind := "invalid_request_error"
	if status >= http.StatusInternalServerError || status == http.StatusOK {
		kind = "server_error"
	}
	return object{"error": object{"message": message, "type": kind, "param": nil, "code": nil}}
}

func chatReply(o output) object {
	message, finish := chatMessage(o)
	return chatEnvelope(o, "chat.completion", object{"index": 0, "message": message, "finish_reason": finish})
}

func chatEvents(o output) []event {
	message, finish := chatMessage(o)
	first := chatEnvelope(o, "chat.completion.chunk", object{"index": 0, "delta": message, "finish_reason": nil})
	delete(first, "usage")
	last := chatEnvelope(o, "chat.completion.chunk", object{"index": 0, "delta": object{}, "finish_reason": finish})
	return []event{{data: first}, {data: last}, {data: "[DONE]"}}
}

func chatMessage(o output) (message object, finish string) {
	message = object{"role": "assistant", "content": o.text}
	if o.reasoning != "" {
		message["reasoning_content"] = o.reasoning
	}
	switch {
	case o.tool != "":
		message["tool_calls"] = []object{{
			"index": 0, "id": "call_" + o.id, "type": "function",
			"function": object{"name": o.tool, "arguments": o.argumentsJSON()},
		}}
		return message, "tool_calls"
	case o.filtered:
		return message, "content_filter"
	case o.cutOff:
		return message, "length"
	}
	return message, "stop"
}

func chatEnvelope(o output, kind string, choice object) object {
	return object{
		"id": "chatcmpl-" + o.id, "object": kind, "created": 1, "model": o.model, "choices": []object{choice},
		"usage": object{"prompt_tokens": InputTokens, "completion_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens},
	}
}

func readChat(body gjson.Result, call *Call) *fault {
	older, newer := body.Get("max_tokens"), body.Get("max_completion_tokens")
	if older.Exists() && newer.Exists() {
		return invalid("Setting 'max_tokens' and 'max_completion_tokens' at the same time is not supported.")
	}
	call.MaxTokens = int(older.Int() + newer.Int())
	return cmp.Or(
		// The second line is what compatible services add.
		onlyFields(body, `model messages max_tokens max_completion_tokens stream temperature top_p seed stop store user metadata reasoning_effort response_format
			thinking enable_thinking reasoning chat_template_kwargs`),
		userTurn(body, body.Get("messages")),
		each(body.Get("messages.0.content"), func(part gjson.Result) *fault {
			switch {
			case part.Type == gjson.String:
				return call.addText(part)
			case part.Get("type").Str == "text":
				return call.addText(part.Get("text"))
			case part.Get("type").Str == "image_url":
				return call.addDataURL(part.Get("image_url.url").Str)
			}
			return invalid("Invalid content type %s.", part.Get("type").Raw)
		}),
	)
}
