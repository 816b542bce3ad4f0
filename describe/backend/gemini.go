package backend

import (
	"cmp"
	"context"
	"strings"

	"github.com/dsh-vision/dsh-vision/internal/catalog"
)

// gemini is Google's generateContent API.
type gemini struct{ *service }

func newGemini(config Config) (Backend, error) {
	config.BaseURL = cmp.Or(config.BaseURL, catalog.GeminiURL)
	config.Model = strings.TrimPrefix(config.Model, "models/") // as Google's own listing names them
	service, err := newService(config, map[string]string{"X-Goog-Api-Key": config.Key})
	return gemini{service}, err
}

func (g gemini) Ask(ctx context.Context, request Request) (Reply, error) {
	slots := slotsFor(request.Images)
	var parts []object
	for _, image := range request.Images {
		parts = append(parts, object{"inlineData": object{"mimeType": image.MIME, "data": slots.base64()}})
	}
	parts = append(parts, object{"text": request.Prompt})
	response, err := g.post(ctx, g.version()+"/models/"+g.config.Model+":generateContent", object{
		"contents":         []object{{"role": "user", "parts": parts}},
		"generationConfig": object{"maxOutputTokens": request.MaxTokens},
	}, slots, request.Learnt)
	if err != nil {
		return Reply{}, err
	}
	if reason := response.Get("promptFeedback.blockReason").Str; reason != "" {
		return Reply{}, filtered(reason)
	}
	candidate, usage := response.Get("candidates.0"), response.Get("usageMetadata")
	if !candidate.Exists() && !usage.Exists() {
		return Reply{}, g.wrongShape()
	}
	finish := candidate.Get("finishReason").Str
	switch finish {
	case "", "STOP", "MAX_TOKENS":
	case "SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "IMAGE_SAFETY", "IMAGE_PROHIBITED_CONTENT":
		return Reply{}, filtered(finish)
	default:
		return Reply{}, brokenOff(finish)
	}
	return Reply{
		Text:         joined(candidate.Get(`content.parts.#(thought!=~true)#.text`)),
		CutOff:       finish == "MAX_TOKENS",
		InputTokens:  int(usage.Get("promptTokenCount").Int()),
		OutputTokens: int(usage.Get("candidatesTokenCount").Int() + usage.Get("thoughtsTokenCount").Int()),
	}, nil
}

// version is the API version in the base URL, or else the one with every model.
func (g gemini) version() string {
	for _, version := range []string{"/v1", "/v1alpha"} {
		if strings.HasSuffix(g.base.Path, version) {
			return version
		}
	}
	return "/v1beta"
}
