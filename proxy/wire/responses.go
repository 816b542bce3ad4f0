package wire

import (
	"maps"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// Responses is OpenAI's Responses API.
var Responses = &Protocol{
	Name:        "responses",
	API:         "responses",
	endpoints:   []string{"/responses", "/responses/compact", "/responses/input_tokens"},
	resource:    "/responses",
	history:     "input",
	textType:    "input_text",
	userMessage: `{"type":"message","role":"user","content":[`,
	inline:      inlineInResponses,
	errorBody:   openAIError,
	appender:    appendToResponses,
}

// searchItem searches the items that stand among the messages, and hold what a tool gave.
func (r *Request) searchItem(input, item value) {
	var isOutput, isBuiltIn bool
	for itemType := range item.all("type") {
		switch itemType.short() {
		case "function_call_output", "custom_tool_call_output", "mcp_call":
			isOutput = true
		case "computer_call_output", "image_generation_call", "code_interpreter_call":
			isBuiltIn = true
		}
	}
	if isOutput {
		for output := range item.all("output") {
			r.search(output, place{textType: r.protocol.textType, result: item})
		}
	}
	if isBuiltIn {
		r.searchBuiltInTool(input, item)
	}
}

// searchBuiltInTool handles the items that have no text form. Their calls need
// them, so each stays without its image, and the text goes beside it.
func (r *Request) searchBuiltInTool(input, item value) {
	followed := func(emptied Edit) func(string) []Edit {
		return func(text string) []Edit {
			message := object{"type": "message", "role": "user", "content": []textPart{{"input_text", text}}}
			return append(follow(input, item, message), emptied)
		}
	}
	for output := range item.all("output") {
		if address, id := output.get("image_url"), output.get("file_id"); address.exists() || id.exists() {
			emptied := rebuild(output, object{"type": "computer_screenshot"}, "type", "image_url", "detail", "file_id")
			asInline := func(mime, encoded string) Edit { return inlineInResponses(output, mime, encoded) }
			r.add((&Media{asText: followed(emptied), asInline: asInline}).locate(address, id))
		}
	}
	for result := range item.all("result") {
		if result.head() != "" {
			r.add((&Media{asText: followed(replace(result, []byte("null")))}).locate(result, value{}))
		}
	}
	for output := range item.all("outputs", items) {
		if output.has("type", "image") {
			asLogs := func(text string) []Edit {
				return []Edit{rebuild(output, object{"type": "logs", "logs": text}, "type", "url")}
			}
			r.add((&Media{asText: asLogs}).locate(output.get("url"), value{}))
		}
	}
}

func inlineInResponses(block value, mime, encoded string) Edit {
	return rebuild(block, object{"image_url": dataURL(mime, encoded)}, "image_url", "file_id")
}

func appendToResponses(text string) Appender {
	const id = "msg_dsh_vision"
	spoke, outputs := false, int64(0)
	message := func(status string, content ...any) object {
		return object{"type": "message", "id": id, "role": "assistant", "status": status, "content": append([]any{}, content...)}
	}
	part := func(text string) object { return object{"type": "output_text", "text": text, "annotations": []any{}} }

	return func(data []byte) (before []Event, changed []byte) {
		event := gjson.ParseBytes(data)
		kind := event.Get("type").Str
		spoke = spoke || kind == "response.output_text.delta" && !isBlank(event.Get("delta").Str)
		outputs = max(outputs, event.Get("output_index").Int()+1)
		if !spoke || kind != "response.completed" {
			return nil, nil
		}
		sequence := event.Get("sequence_number").Int()
		add := func(kind string, fields object) {
			maps.Copy(fields, object{"output_index": outputs, "sequence_number": sequence})
			before = append(before, typedEvent(kind, fields))
			sequence++
		}
		done := message("completed", part(text))
		add("response.output_item.added", object{"item": message("in_progress")})
		add("response.content_part.added", object{"item_id": id, "content_index": 0, "part": part("")})
		add("response.output_text.delta", object{"item_id": id, "content_index": 0, "delta": text})
		add("response.output_text.done", object{"item_id": id, "content_index": 0, "text": text})
		add("response.content_part.done", object{"item_id": id, "content_index": 0, "part": part(text)})
		add("response.output_item.done", object{"item": done})
		changed, _ = sjson.SetBytes(data, "sequence_number", sequence)
		if event.Get("response.output").IsArray() {
			changed, _ = sjson.SetRawBytes(changed, "response.output.-1", encode(done))
		}
		return before, changed
	}
}
