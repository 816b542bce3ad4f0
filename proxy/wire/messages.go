package wire

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Messages is Anthropic's Messages API.
var Messages = &Protocol{
	Name:      "messages",
	API:       "anthropic",
	endpoints: []string{"/messages", "/messages/count_tokens", "/messages/batches"},
	resource:  "/messages",
	versions:  []string{"/v1"},
	history:   "messages",
	find:      findInMessages,
	errorBody: anthropicError,
	appender:  appendToMessages,
}

// A document's citations are an object and a text block's are a list, so they cannot stay.
var messagesMediaKeys = []string{"type", "text", "source", "transformations", "citations", "title", "context"}

// maxBlockDepth is well past the API's deepest position, an image in a document
// in a fetch result. It keeps the search linear on a body that nests for ever.
const maxBlockDepth = 8

func findInMessages(r *Request, root value) {
	findInParams := func(params value) {
		r.addressTo(params.texts("model")...)
		for message := range params.all("messages", items) {
			r.last = message
			for block := range message.all("content", items) {
				findInBlock(r, block, 0)
			}
		}
	}
	findInParams(root)
	for params := range root.all("requests", items, "params") {
		findInParams(params)
	}
}

func findInBlock(r *Request, block value, depth int) {
	within := func(path ...string) {
		for inner := range block.all(path...) {
			findInBlock(r, inner, depth+1)
		}
	}
	switch {
	case depth > maxBlockDepth, block.isText():
	case block.has("type", "image"):
		m := sourced(block, false)
		m.asText = inPlace(block, "text", messagesMediaKeys...)
		r.add(m)
	case block.has("type", "document") && isFile(block):
		m := sourced(block, true)
		m.asText = func(text string) []Edit {
			heading := strings.TrimSpace(block.get("title").text() + "\n" + block.get("context").text())
			return inPlace(block, "text", messagesMediaKeys...)(strings.TrimPrefix(heading+"\n"+text, "\n"))
		}
		r.add(m)
	default: // a block that repeats "type" can be all three
		if block.has("type", "document") {
			within("source", "content", items)
		}
		if block.has("type", "tool_result", "mcp_tool_result") {
			within("content", items)
		}
		if block.has("type", "web_fetch_tool_result") {
			for document := range block.all("content", "content") {
				findInFetched(r, document, depth)
			}
		}
	}
}

// findInFetched handles what a fetch returned, which must remain a document.
func findInFetched(r *Request, document value, depth int) {
	if !isFile(document) {
		findInBlock(r, document, depth+1)
		return
	}
	m := sourced(document, true)
	m.asText = func(text string) []Edit {
		return []Edit{rebuild(document, object{"source": object{"type": "text", "media_type": "text/plain", "data": text}}, "source")}
	}
	r.add(m)
}

func isFile(document value) bool {
	return slices.ContainsFunc(document.texts("source", "type"), func(kind string) bool { return kind == "base64" || kind == "url" || kind == "file" })
}

func sourced(block value, document bool) *Media {
	source := block.get("source")
	content := source.get("data")
	if !content.exists() {
		content = source.get("url")
	}
	m := &Media{Document: document, asInline: func(mime, encoded string) Edit {
		return replace(source, encode(object{"type": "base64", "media_type": mime, "data": encoded}))
	}}
	return m.locate(content, source.get("file_id"))
}

func anthropicError(p Problem) any {
	return object{"type": "error", "error": object{"type": errorType(p.Status), "message": p.Message}}
}

func appendToMessages(text string) Appender {
	spoke, blocks := false, int64(0)
	return func(data []byte) (before []Event, changed []byte) {
		event := gjson.ParseBytes(data)
		spoke = spoke || !isBlank(event.Get("delta.text").Str)
		blocks = max(blocks, event.Get("index").Int()+1)
		if !spoke || event.Get("delta.stop_reason").Str != "end_turn" {
			return nil, nil
		}
		spoke = false
		return []Event{
			typedEvent("content_block_start", object{"index": blocks, "content_block": textPart{"text", ""}}),
			typedEvent("content_block_delta", object{"index": blocks, "delta": textPart{"text_delta", text}}),
			typedEvent("content_block_stop", object{"index": blocks}),
		}, nil
	}
}
