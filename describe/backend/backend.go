// Package backend asks vision services about images: a file for each API,
// behind one method. Which describer is asked, for how long and how often is
// the caller's business.
package backend

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/dsh-vision/dsh-vision/internal/catalog"
	"github.com/dsh-vision/dsh-vision/settings"
)

// Image is an encoded picture. It is read in place while the request is being
// sent, which can outlast a cancelled call, so Data must not be reused.
type Image struct {
	MIME string
	Data []byte
}

// Request is one question. Without images it is a connection test.
type Request struct {
	Prompt    string
	Images    []Image
	MaxTokens int // zero: 4,096
	Learnt    Learnt
	// Figures is true if a reply with no words will do, such as [12, 34] or [].
	Figures bool
}

// Reply is an answer that has words, and no reasoning or control markers. It may yet be a refusal or a notice.
type Reply struct {
	Text         string
	CutOff       bool // the token limit ended the text
	Looped       bool // it was repeating itself by then, and has been trimmed
	InputTokens  int
	OutputTokens int
}

// Backend is one model at one service. It is safe for concurrent use.
type Backend interface {
	// Ask makes one attempt, with no time limit but the context's. It fails
	// with an *Error, or with the context's own error.
	Ask(ctx context.Context, request Request) (Reply, error)
}

// Config says where a model is and how to talk to it.
type Config struct {
	API     string // one of catalog.APIs
	BaseURL string // gemini, ollama and copilot have defaults; copilot's is GitHub's API
	Model   string // ollama and antigravity can choose their own
	Key     string // empty: no credentials are sent

	MaxTokens      int    // zero: as each request asks
	MaxTokensField string // for openai; empty: the one that the model is known to take

	Headers map[string]string
	// Body is merged into each request as a JSON merge patch: objects merge,
	// and nil removes a field.
	Body map[string]any

	WinCurlPath string // Windows' curl.exe, tried after a network failure under WSL
	StateDir    string // a private folder for the files that a call needs
	Antigravity settings.Antigravity

	Transport http.RoundTripper `json:"-"` // nil: a shared one that honours proxy variables
}

const defaultMaxTokens = 4096

// New returns the back end for a configuration. It is cheap and does no I/O.
func New(config Config) (Backend, error) {
	config.Key = strings.TrimSpace(config.Key)
	var connect func(Config) (Backend, error)
	switch config.API {
	case "openai":
		connect = newOpenAI
	case "responses":
		connect = newResponses
	case "anthropic":
		connect = newAnthropic
	case "gemini":
		connect = newGemini
	case "ollama":
		connect = newOllama
	case "copilot":
		connect = newCopilot
	case "antigravity":
		connect = newAntigravity
	default:
		return nil, fmt.Errorf("unknown api %q: use one of %s", config.API, strings.Join(catalog.APIs, ", "))
	}
	api, err := connect(config)
	if err != nil {
		return nil, err
	}
	return &checked{api: api, config: config}, nil
}

// checked holds every API to the same contract, so that each of them only has
// to translate.
type checked struct {
	api    Backend
	config Config
}

func (c *checked) Ask(ctx context.Context, request Request) (Reply, error) {
	request.MaxTokens = tokenLimit(c.config, request)
	reply, err := c.api.Ask(ctx, request)
	if err == nil {
		reply, err = usable(reply, request.Figures)
	}
	switch {
	case err == nil:
		return reply, nil
	case ctx.Err() != nil:
		return Reply{}, ctx.Err()
	}
	failed := presentable(err, c.config)
	if learnt, news := lesson(c.config, request, failed); news {
		failed.Lesson = &learnt
	}
	return Reply{}, failed
}
