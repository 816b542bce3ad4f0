package wire

import (
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// Chat is OpenAI's Chat Completions.
var Chat = &Protocol{
	Name:         "chat",
	API:          "openai",
	endpoints:    []string{"/chat/completions"},
	resource:     "/chat/completions",
	history:      "messages",
	textType:     "text",
	userMessage:  `{"role":"user","content":[`,
	plainResults: true,
	inline:       inlineInChat,
	errorBody:    openAIError,
	appender:     appendToChat,
}

func inlineInChat(block value, mime, encoded string) Edit {
	return rebuild(block, object{"type": "image_url", "image_url": object{"url": dataURL(mime, encoded)}}, mediaKeys...)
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
