package backend

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

// streamShapes says where each API's events hold their text, why it ended, and the tokens used.
var streamShapes = []struct {
	text, end, usage string
	whole            func(text string, end gjson.Result, usage object) any
}{
	{`choices.#.delta.content`, `choices.0.finish_reason`, `usage`, func(text string, end gjson.Result, usage object) any {
		return object{"choices": []object{{"message": object{"content": text}, "finish_reason": end.Str}}, "usage": usage}
	}},
	{`delta.text`, `delta.stop_reason`, `[message.usage,usage].0`, func(text string, end gjson.Result, usage object) any {
		return object{"content": []object{{"type": "text", "text": text}}, "stop_reason": end.Str, "usage": usage}
	}},
	{`candidates.0.content.parts.#(thought!=~true)#.text`, `candidates.0.finishReason`, `usageMetadata`, func(text string, end gjson.Result, usage object) any {
		return object{"candidates": []object{{"content": object{"parts": []object{{"text": text}}}, "finishReason": end.Str}}, "usageMetadata": usage}
	}},
	{`message.content`, `done_reason`, `{prompt_eval_count,eval_count}`, func(text string, end gjson.Result, usage object) any {
		usage["message"], usage["done"], usage["done_reason"] = object{"content": text}, true, end.Str
		return usage
	}},
}

// unstream returns the whole reply that a stream of events amounts to, since some
// gateways stream whatever they are asked. It returns nil for a stream that
// breaks off, and reports false for a body that is no stream.
func unstream(body []byte) (whole []byte, streamed bool) {
	var events []gjson.Result
	for line := range strings.Lines(string(body)) {
		data := []byte(strings.TrimSpace(strings.TrimPrefix(line, "data:")))
		if len(data) == 0 || data[0] != '{' || !isJSON(data) {
			continue
		}
		event := gjson.ParseBytes(data)
		switch event.Get("type").Str {
		case "response.completed", "response.incomplete", "response.failed": // Responses ends with the whole
			return []byte(event.Get("response").Raw), true
		}
		if holdsError(data) {
			return data, true
		}
		events = append(events, event)
	}
	for _, shape := range streamShapes {
		var text strings.Builder
		var end gjson.Result
		usage := object{}
		for _, event := range events {
			text.WriteString(joined(event.Get(shape.text)))
			if reason := event.Get(shape.end); reason.Str != "" {
				end = reason
			}
			_ = json.Unmarshal([]byte(event.Get(shape.usage).Raw), &usage) // most events have none
		}
		if end.Exists() || text.Len() > 0 && strings.Contains(string(body), "data: [DONE]") {
			whole, _ = json.Marshal(shape.whole(text.String(), end, usage)) // it holds only plain values
			return whole, true
		}
	}
	return nil, len(events) > 0
}
