package backend

import (
	"context"

	"github.com/sashabaranov/go-openai"
)

// responses is OpenAI's Responses API.
type responses struct{ *service }

func newResponses(config Config) (Backend, error) {
	service, err := newService(config, bearer(config.Key))
	return responses{service}, err
}

// minOutputTokens is the lowest limit that the API takes.
const minOutputTokens = 16

func (r responses) Ask(ctx context.Context, request Request) (Reply, error) {
	slots, limit := slotsFor(request.Images), max(request.MaxTokens, minOutputTokens)
	var content []any
	for _, image := range request.Images {
		content = append(content, openai.ResponseInputImage{Type: "input_image", Detail: "auto", ImageURL: slots.dataURL(image)})
	}
	content = append(content, openai.ResponseInputText{Type: "input_text", Text: request.Prompt})
	response, err := r.post(ctx, "/responses", openai.CreateResponseRequest{
		Model:           r.config.Model,
		Input:           []openai.ResponseInputMessage{{Type: "message", Role: openai.ChatMessageRoleUser, Content: content}},
		MaxOutputTokens: limit,
		Store:           new(false), // or the service keeps the image for 30 days
	}, slots, request.Learnt)
	if err != nil {
		return Reply{}, err
	}
	parts := response.Get(`output.#(type=="message")#.content|@flatten`)
	status := response.Get("status").Str
	switch declined := parts.Get(`#(type=="refusal")`); {
	case !response.Get("output").Exists():
		return Reply{}, r.wrongShape()
	case declined.Exists():
		return Reply{}, refusal(declined.Get("refusal").Str)
	case response.Get("incomplete_details.reason").Str == "content_filter":
		return Reply{}, filtered("content_filter")
	case status != "" && status != "completed" && status != "incomplete":
		return Reply{}, brokenOff(status)
	}
	written := int(response.Get("usage.output_tokens").Int())
	return Reply{
		Text:         joined(parts.Get(`#(type=="output_text")#.text`)),
		CutOff:       status == "incomplete" || written == limit, // llama.cpp calls that completed
		InputTokens:  int(response.Get("usage.input_tokens").Int()),
		OutputTokens: written,
	}, nil
}
