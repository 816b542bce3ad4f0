package backend

import (
	"context"
	"maps"

	"github.com/dsh-vision/dsh-vision/internal/catalog"
)

// messages is Anthropic's Messages API.
type messages struct{ *service }

func newAnthropic(config Config) (Backend, error) {
	headers := map[string]string{"X-Api-Key": config.Key, "Anthropic-Version": "2023-06-01"}
	// Gateways made for Claude Code's ANTHROPIC_AUTH_TOKEN may read only a bearer token.
	if preset, _ := catalog.At(config.BaseURL); preset.Name != "anthropic" {
		maps.Copy(headers, bearer(config.Key))
	}
	service, err := newService(config, headers)
	return messages{service}, err
}

func (m messages) Ask(ctx context.Context, request Request) (Reply, error) {
	slots := slotsFor(request.Images)
	var content []object
	for _, image := range request.Images {
		content = append(content, object{"type": "image", "source": object{"type": "base64", "media_type": image.MIME, "data": slots.base64()}})
	}
	content = append(content, object{"type": "text", "text": request.Prompt})
	response, err := m.post(ctx, "/v1/messages", object{
		"model":      m.config.Model,
		"max_tokens": request.MaxTokens,
		"messages":   []object{{"role": "user", "content": content}},
	}, slots, request.Learnt)
	if err != nil {
		return Reply{}, err
	}
	stop := response.Get("stop_reason").Str
	if stop == "refusal" {
		return Reply{}, filtered(stop)
	}
	if !response.Get("content").Exists() {
		return Reply{}, m.wrongShape()
	}
	return Reply{
		Text:         joined(response.Get(`content.#(type=="text")#.text`)),
		CutOff:       stop == "max_tokens" || stop == "model_context_window_exceeded",
		InputTokens:  int(response.Get("usage.input_tokens").Int() + response.Get("usage.cache_read_input_tokens").Int()),
		OutputTokens: int(response.Get("usage.output_tokens").Int()),
	}, nil
}
