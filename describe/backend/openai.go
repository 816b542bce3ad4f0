package backend

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/sashabaranov/go-openai"
)

// chatCompletions is OpenAI's Chat Completions API, which most services copy.
type chatCompletions struct{ *service }

func newOpenAI(config Config) (Backend, error) {
	if field := config.MaxTokensField; field != "" && field != "max_tokens" && field != "max_completion_tokens" {
		return nil, fmt.Errorf("maxTokensField is %q: use max_tokens or max_completion_tokens", field)
	}
	service, err := newService(config, bearer(config.Key))
	return chatCompletions{service}, err
}

func (c chatCompletions) Ask(ctx context.Context, request Request) (Reply, error) {
	slots := slotsFor(request.Images)
	call := openai.ChatCompletionRequest{
		Model:    c.config.Model,
		Messages: []openai.ChatCompletionMessage{chatMessage(request, slots)},
	}
	limit := object{c.maxTokensField(): request.MaxTokens}
	response, err := c.sdk(slots, limit).CreateChatCompletion(ctx, call)
	// Compatible servers mistype fields that do not matter; the rest is still decoded.
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !mistyped {
		return Reply{}, err
	}
	if response.Choices == nil && response.ID == "" {
		return Reply{}, c.wrongShape()
	}
	reply := Reply{InputTokens: response.Usage.PromptTokens, OutputTokens: response.Usage.CompletionTokens}
	// Copilot gives each content block of a Claude model a choice of its own.
	for _, choice := range response.Choices {
		if choice.Message.Refusal != "" {
			return Reply{}, refusal(choice.Message.Refusal)
		}
		switch choice.FinishReason {
		case openai.FinishReasonContentFilter, "sensitive": // the second is Zhipu's
			return Reply{}, filtered(string(choice.FinishReason))
		case "error", "network_error", "insufficient_system_resource": // OpenRouter, Zhipu, DeepSeek
			return Reply{}, brokenOff(string(choice.FinishReason))
		}
		if reply.Text == "" {
			reply.Text, reply.CutOff = chatText(choice.Message), choice.FinishReason == openai.FinishReasonLength
		}
	}
	return reply, nil
}

func chatMessage(request Request, slots imageSlots) openai.ChatCompletionMessage {
	message := openai.ChatCompletionMessage{Role: openai.ChatMessageRoleUser}
	if len(request.Images) == 0 {
		message.Content = request.Prompt
		return message
	}
	for _, image := range request.Images {
		message.MultiContent = append(message.MultiContent, openai.ChatMessagePart{
			Type: openai.ChatMessagePartTypeImageURL, ImageURL: &openai.ChatMessageImageURL{URL: slots.dataURL(image)},
		})
	}
	message.MultiContent = append(message.MultiContent, openai.ChatMessagePart{Type: openai.ChatMessagePartTypeText, Text: request.Prompt})
	return message
}

func chatText(message openai.ChatCompletionMessage) string {
	var text strings.Builder
	text.WriteString(message.Content)
	for _, part := range message.MultiContent {
		if part.Type == openai.ChatMessagePartTypeText {
			text.WriteString(part.Text)
		}
	}
	return text.String()
}

// maxTokensField picks the older name, which is all that many services read,
// unless the library knows that the model refuses it.
func (c chatCompletions) maxTokensField() string {
	if c.config.MaxTokensField != "" {
		return c.config.MaxTokensField
	}
	if openai.NewReasoningValidator().Validate(openai.ChatCompletionRequest{Model: c.config.Model, MaxTokens: 1}) != nil {
		return "max_completion_tokens"
	}
	return "max_tokens"
}

// sdk returns a go-openai client for one call. It sends through post, for
// what the library lacks: extra fields, errors inside a 200, and images that
// are not copied.
func (c chatCompletions) sdk(slots imageSlots, extra object) *openai.Client {
	config := openai.DefaultConfig("")
	config.BaseURL = ""
	config.HTTPClient = doer(func(request *http.Request) (*http.Response, error) {
		var body object
		if err := json.NewDecoder(request.Body).Decode(&body); err != nil {
			return nil, err
		}
		reply, err := c.post(request.Context(), request.URL.Path, merged(body, extra), slots)
		if err != nil {
			return nil, err
		}
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(reply.Raw))}, nil
	})
	return openai.NewClientWithConfig(config)
}

type doer func(*http.Request) (*http.Response, error)

func (d doer) Do(request *http.Request) (*http.Response, error) { return d(request) }
