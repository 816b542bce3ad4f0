package backend

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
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
	if request.Learnt.CompletionTokens || c.takesCompletionTokens() {
		call.MaxCompletionTokens = request.MaxTokens
	} else {
		call.MaxTokens = request.MaxTokens //nolint:staticcheck // deprecated only at OpenAI
	}
	// go-openai's client cannot send extra fields, and misses an error inside a 200.
	raw, err := c.post(ctx, "/chat/completions", call, slots, request.Learnt)
	if err != nil {
		return Reply{}, err
	}
	// Compatible servers mistype fields that do not matter; the rest is still decoded.
	var response openai.ChatCompletionResponse
	err = json.Unmarshal([]byte(raw.Raw), &response)
	if err != nil && !errors.As(err, new(*json.UnmarshalTypeError)) {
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

// takesCompletionTokens prefers the older name, max_tokens, which is all that many
// services read, unless the library knows that the model refuses it.
func (c chatCompletions) takesCompletionTokens() bool {
	if c.config.MaxTokensField != "" {
		return c.config.MaxTokensField == "max_completion_tokens"
	}
	return openai.NewReasoningValidator().Validate(openai.ChatCompletionRequest{Model: c.config.Model, MaxTokens: 1}) != nil
}
