package fake

import (
	"cmp"
	"maps"

	"github.com/tidwall/gjson"
)

var responses = protocol{name: "responses", reply: responsesReply, events: responsesEvents, failure: openAIFailure}

func responsesReply(o output) object {
	reply := object{
		"id": "resp_" + o.id, "object": "response", "created_at": 1, "model": o.model, "status": "completed",
		"error": nil, "incomplete_details": nil, "output": responsesItems(o),
		"usage": object{
			"input_tokens": InputTokens, "output_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens,
			"input_tokens_details": object{"cached_tokens": 0}, "output_tokens_details": object{"reasoning_tokens": 0},
		},
	}
	if o.cutOff {
		reply["status"], reply["incomplete_details"] = "incomplete", object{"reason": "max_output_tokens"}
	}
	return reply
}

func responsesItems(o output) []object {
	items := []object{}
	if o.reasoning != "" {
		items = append(items, object{
			"type": "reasoning", "id": "rs_" + o.id, "summary": []object{},
			"content": []object{{"type": "reasoning_text", "text": o.reasoning}},
		})
	}
	message := func(part object) object {
		return object{"type": "message", "id": "msg_" + o.id, "role": "assistant", "status": "completed", "content": []object{part}}
	}
	if o.filtered {
		items = append(items, message(object{"type": "refusal", "refusal": "That is not allowed."}))
	} else if o.text != "" {
		items = append(items, message(outputText(o.text)))
	}
	if o.tool != "" {
		call := object{
			"type": "function_call", "id": "fc_" + o.id, "call_id": "call_" + o.id, "status": "completed",
			"name": o.tool, "arguments": o.argumentsJSON(),
		}
		if o.namespace != "" {
			call["namespace"] = o.namespace
		}
		items = append(items, call)
	}
	return items
}

func outputText(text string) object {
	return object{"type": "output_text", "text": text, "annotations": []object{}}
}

func responsesEvents(o output) []event {
	var events []event
	add := func(name string, data object) {
		data["sequence_number"] = len(events)
		events = append(events, typed("response."+name, data))
	}
	add("created", object{"response": with(responsesReply(o), object{"status": "in_progress", "output": []object{}, "usage": nil})})
	for index, item := range responsesItems(o) {
		at := object{"output_index": index, "item_id": item["id"], "content_index": 0}
		if item["type"] == "function_call" {
			add("output_item.added", object{"output_index": index, "item": with(item, object{"status": "in_progress", "arguments": ""})})
			add("function_call_arguments.delta", with(at, object{"delta": item["arguments"]}))
			add("function_call_arguments.done", with(at, object{"arguments": item["arguments"]}))
		} else {
			add("output_item.added", object{"output_index": index, "item": with(item, object{"status": "in_progress", "content": []object{}})})
			add("content_part.added", with(at, object{"part": outputText("")}))
			add("output_text.delta", with(at, object{"delta": o.text}))
			add("output_text.done", with(at, object{"text": o.text}))
			add("content_part.done", with(at, object{"part": outputText(o.text)}))
		}
		add("output_item.done", object{"output_index": index, "item": item})
	}
	add("completed", object{"response": responsesReply(o)})
	return events
}

// with returns a copy of an object with some fields set.
func with(base, fields object) object {
	changed := maps.Clone(base)
	maps.Copy(changed, fields)
	return changed
}

func readResponses(body gjson.Result, call *Call) *fault {
	limit := body.Get("max_output_tokens")
	if call.MaxTokens = int(limit.Int()); limit.Exists() && call.MaxTokens < 16 {
		return invalid("Invalid 'max_output_tokens': integer below minimum value. Expected a value >= 16.")
	}
	return cmp.Or(
		onlyFields(body, `model input instructions max_output_tokens stream store temperature top_p user metadata reasoning text thinking`),
		userTurn(body, body.Get("input")),
		each(body.Get("input.0.content"), func(part gjson.Result) *fault {
			switch part.Get("type").Str {
			case "input_text":
				return call.addText(part.Get("text"))
			case "input_image":
				return call.addDataURL(part.Get("image_url").Str)
			}
			return invalid("Invalid value: %s. Supported values are: 'input_text', 'input_image' and 'input_file'.", part.Get("type").Raw)
		}),
	)
}
