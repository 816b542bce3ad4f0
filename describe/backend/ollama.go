package backend

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/tidwall/gjson"
)

// ollama is Ollama's own API. Its OpenAI layer cannot set the context length,
// and the default of 4,096 tokens is too short for a screenshot and its text.
type ollama struct{ *service }

func newOllama(config Config) (Backend, error) { return ollamaAt(config) }

func ollamaAt(config Config) (_ ollama, err error) {
	if config.BaseURL == "" {
		config.BaseURL, err = OllamaAddress(os.Getenv("OLLAMA_HOST"))
		if err != nil {
			return ollama{}, err
		}
	}
	config.BaseURL = strings.TrimSuffix(strings.TrimRight(config.BaseURL, "/"), "/v1")
	service, err := newService(config, bearer(config.Key))
	return ollama{service}, err
}

func (o ollama) Ask(ctx context.Context, request Request) (Reply, error) {
	model, err := o.chooseModel(ctx)
	if err != nil {
		return Reply{}, err
	}
	slots := slotsFor(request.Images)
	var images []string
	for range request.Images {
		images = append(images, slots.base64())
	}
	response, err := o.post(ctx, "/api/chat", object{
		"model":    model,
		"messages": []object{{"role": "user", "content": request.Prompt, "images": images}},
		"stream":   false,
		"think":    false,
		// When the context is full, Ollama would drop its start, where the images
		// are, and let the model go on without them.
		"truncate": false,
		"shift":    false,
		"options":  object{"num_predict": request.MaxTokens, "num_ctx": contextLength(request)},
	}, slots, request.Learnt)
	switch {
	case err != nil:
		return Reply{}, err
	case !response.Get("message").IsObject():
		return Reply{}, o.wrongShape()
	case !response.Get("done").Bool(): // its runner died, or gave up on a model that repeats itself
		return Reply{}, brokenOff("not done")
	}
	return Reply{
		Text:         response.Get("message.content").Str,
		CutOff:       response.Get("done_reason").Str == "length",
		InputTokens:  int(response.Get("prompt_eval_count").Int()),
		OutputTokens: int(response.Get("eval_count").Int()),
	}, nil
}

// chooseModel runs before every call, because Ollama would not refuse by
// itself: it forwards a cloud entry's images, and may drop those of a text-only
// model, which then makes up a description.
func (o ollama) chooseModel(ctx context.Context) (name string, err error) {
	name = o.config.Model
	if name == "" {
		names, err := o.models(ctx)
		if len(names) == 0 {
			return "", cmp.Or[error](err, failure(Misconfigured, "ollama_no_model", "Ollama has no local model that takes images: pull one"))
		}
		return names[0], nil
	}
	var model gjson.Result
	if !inCloud(name, model) {
		model, err = o.show(ctx, name)
		if err != nil {
			return "", err
		}
	}
	if inCloud(name, model) {
		return "", failure(Misconfigured, "ollama_cloud", "%s runs in Ollama's cloud: name a local model, or use api openai to send images there", name)
	}
	if !seesImages(model) {
		return "", failure(Misconfigured, "ollama_blind", "%s takes no images: name a model that `ollama show` lists with vision", name)
	}
	return name, nil
}

// contextLength fits a request. It moves in big steps, since Ollama loads the
// model again whenever it changes.
func contextLength(request Request) int {
	const step, tokensPerImage = 16384, 4096
	needed := len(request.Prompt)/2 + len(request.Images)*tokensPerImage + request.MaxTokens
	return (needed/step + 1) * step
}
