package wire

import (
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// Chat is OpenAI's Chat Completions.
var Chat = &Protocol{
	Name:      "chat",
	API:       "openai",
	endpoints: []string{"/chat/completions"},
	resource:  "/chat/completions",
	history:   "messages",
	find:      findInChat,
	errorBody: openAIError,
	appender:  appendToChat,
}

var chatMediaKeys = []string{"type", "text", "image_url", "detail", "file", "file_id", "file_data", "filename"}

func findInChat(r *Request, root value) {
	r.addressTo(root.texts("model")...)
	for message := range root.all("messages", items) {
		r.last = message
		for part := range message.all("content", items) {
			findInChatPart(r, part)
		}
	}
}

func findInChatPart(r *Request, part value) {
	m := chatMedia(part)
	if m == nil {
		return
	}
	m.asText = inPlace(part, "text", chatMediaKeys...)
	m.asInline = func(mime, encoded string) Edit {
		return rebuild(part, object{"type": "image_url", "image_url": object{"url": dataURL(mime, encoded)}}, chatMediaKeys...)
	}
	r.add(m)
}

func chatMedia(part value) *Media {
	switch {
	case part.isText():
		return nil
	case part.has("type", "image_url"), !part.get("type").exists() && part.get("image_url").exists():
		address := part.get("image_url") // Ollama takes a bare string here
		if !address.isString() {
			address = address.get("url")
		}
		return new(Media).locate(address, value{})
	case !part.has("type", "file"):
		return nil
	}
	file := part.get("file")
	m := &Media{Document: file.exists(), MayBeOther: true}
	if !file.exists() {
		file = part // DSH sends its images in this flat form
	}
	content := file.get("file_data")
	m.locate(content, file.get("file_id"))
	if m.FileID == "" && m.URL == "" && !isVisual(content) {
		return nil
	}
	return m
}

func openAIError(p Problem) any {
	return object{"error": object{"message": p.Message, "type": errorType(p.Status), "param": nil, "code": p.Code}}
}

func appendToChat(text string) Appender {
	spoke := false
	return func(data []byte) (before []Event, changed []byte) {
		choice := gjson.GetBytes(data, "choices.0")
		content := choice.Get("delta.content").Str
		spoke = spoke || !isBlank(content)
		if !spoke || choice.Get("finish_reason").Str != "stop" {
			return nil, nil
		}
		spoke = false
		changed, _ = sjson.SetBytes(data, "choices.0.delta.content", content+text)
		return nil, changed
	}
}
