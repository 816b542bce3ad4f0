package wire

import (
	"github.com/tidwall/gjson"
)

// Messages is Anthropic's Messages API.
var Messages = &Protocol{
	Name:        "messages",
	API:         "anthropic",
	endpoints:   []string{"/messages", "/messages/count_tokens", "/messages/batches"},
	resource:    "/messages",
	versions:    []string{"/v1"},
	history:     "messages",
	textType:    "text",
	userMessage: `{"role":"user","content":[`,
	wrappers:    []string{"requests", "params"},
	inline:      inlineInMessages,
	errorBody:   anthropicError,
	appender:    appendToMessages,
}

// searchFetched handles what a fetch returned, which must remain a document.
func (r *Request) searchFetched(document value, at place) {
	m := shapeOf(document).media()
	if m == nil || !m.Document {
		at.verbatim = true
		r.search(document, at)
		return
	}
	m.asText = func(text string) []Edit {
		return []Edit{rebuild(document, object{"source": object{"type": "text", "media_type": "text/plain", "data": text}}, "source")}
	}
	m.asInline = func(mime, encoded string) Edit { return inlineInMessages(document, mime, encoded) }
	r.add(m)
}

func inlineInMessages(block value, mime, encoded string) Edit {
	inline := object{"type": "base64", "media_type": mime, "data": encoded}
	if source := block.get("source"); source.exists() {
		return replace(source, encode(inline))
	}
	return rebuild(block, object{"type": "image", "source": inline}, mediaKeys...)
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
