package backend

import (
	"cmp"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/dsh-vision/dsh-vision/internal/catalog"
)

// Limit is what a failed call went past, where less of it might succeed.
type Limit int

// The limits.
const (
	NoLimit  Limit = iota
	Calls          // at once
	Bytes          // of the request or an image
	Pixels         // of an image, or the room that it takes in the model's context
	Tokens         // that were asked for
	Thinking       // the model spent every token on it
)

// Learnt is what a describer's failures have taught about calling it.
type Learnt struct {
	MaxTokens, MinTokens int
	// CompletionTokens is true if it refuses the field max_tokens.
	CompletionTokens bool
	// NoThinkingSwitch is true if it refuses the switch that the catalog has for it.
	NoThinkingSwitch bool
}

// DeepTokens is the largest budget that is asked for without a setting.
const DeepTokens = 8192

// tokenLimit is the most tokens that a reply may take.
func tokenLimit(config Config, request Request) int {
	limit := max(cmp.Or(request.MaxTokens, defaultMaxTokens), request.Learnt.MinTokens)
	limit = cmp.Or(config.MaxTokens, min(limit, cmp.Or(catalog.MaxTokens(config.Model), limit)))
	return min(limit, cmp.Or(request.Learnt.MaxTokens, limit))
}

var limitWords = sync.OnceValue(func() (words struct{ calls, bytes, pixels, tokens, tooMany, thinking, number *regexp.Regexp }) {
	words.calls = anyOf(`concurren`, `并发`, `context size has been exceeded`) // the last is llama.cpp's, whose slots share one
	words.bytes = anyOf(`(image|file|payload|request|body|entity).{0,40}(too.(large|big)|exceed)`, `(图片|图像|文件|请求).{0,12}(大小|过大)`)
	words.pixels = anyOf(`(dimension|resolution|pixel|patch|width|height|尺寸|分辨率).{0,60}(too.(large|big|high)|exceed|less than|smaller|超|过大)`,
		`(exceed|too (large|big|many)).{0,60}(pixel|patch|dimension|resolution|context (size|length|window))`, `maximum context length|context.{0,10}overflow`)
	words.tokens = anyOf(`max.?(completion|output|new)?.?tokens`)
	words.tooMany = anyOf(`too.(large|big|high)|exceed|range|超|过大`)
	words.thinking = anyOf(`thinking|reasoning|effort`)
	words.number = regexp.MustCompile(`\b\d{2,6}\b`)
	return words
})

// limitOf reads which limit, if any, a service's error is about.
func limitOf(status int, message string) Limit {
	words := limitWords()
	switch {
	case status == http.StatusTooManyRequests, words.calls.MatchString(message):
		return Calls
	case status == http.StatusRequestEntityTooLarge:
		return Bytes
	case status != http.StatusBadRequest && status != http.StatusUnprocessableEntity:
		return NoLimit
	case words.tokens.MatchString(message):
		return Tokens
	case words.pixels.MatchString(message):
		return Pixels
	case words.bytes.MatchString(message):
		return Bytes
	}
	return NoLimit
}

// lesson returns what is known of a describer after a failure, and whether that is news.
func lesson(config Config, request Request, failed *Error) (Learnt, bool) {
	next, words := request.Learnt, limitWords()
	switch {
	case failed.Limit == Thinking && config.MaxTokens == 0 && request.MaxTokens < DeepTokens:
		next.MinTokens = DeepTokens
		return next, tokenLimit(config, Request{Learnt: next}) > request.MaxTokens
	case failed.Limit == Tokens:
		next.MaxTokens = cmp.Or(statedCap(failed.Message.Text, request.MaxTokens), next.MaxTokens)
		asksForIt := config.API == "openai" && strings.Contains(failed.Message.Text, "max_completion_tokens")
		next.CompletionTokens = next.CompletionTokens || asksForIt && next == request.Learnt
	case failed.Status == http.StatusBadRequest && failed.Kind == Misconfigured && words.thinking.MatchString(failed.Message.Text):
		next.NoThinkingSwitch = !setsThinking(config.Body) && catalog.ThinkingSwitch(config.API, config.BaseURL, config.Model) != "{}"
	}
	return next, next != request.Learnt
}

// statedCap returns the largest number in a complaint that is below what was
// asked for. If it only says that this was too much, that is half of it.
func statedCap(message string, asked int) (stated int) {
	const leastUseful = 256
	for _, digits := range limitWords().number.FindAllString(message, -1) {
		number, _ := strconv.Atoi(digits)
		if number < asked && number >= leastUseful {
			stated = max(stated, number)
		}
	}
	if stated == 0 && asked/2 >= leastUseful && limitWords().tooMany.MatchString(message) {
		return asked / 2
	}
	return stated
}
