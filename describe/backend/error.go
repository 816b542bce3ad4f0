package backend

import (
	"errors"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/dsh-vision/dsh-vision/internal/message"
)

// Kind says what a failure tells about the next call.
type Kind int

// The kinds of failure.
const (
	Unreachable   Kind = iota // the network
	Busy                      // a rate limit or a fault of the service: a retry may help
	Denied                    // the key, its quota or its permissions
	Misconfigured             // the address, model or a parameter: any image would fail
	Rejected                  // this image: a refusal, a filter, or its format
	Empty                     // no text, or reasoning alone
)

func (k Kind) String() string {
	return [...]string{"unreachable", "busy", "denied", "misconfigured", "rejected", "empty"}[k]
}

// Error is a failed call.
type Error struct {
	Kind       Kind
	Status     int             // the HTTP status; zero when the status was not what failed
	Message    message.Message // one short line, with no key and no image data
	RetryAfter time.Duration   // zero: the service did not say
	// Quotes is true if Message goes on, after a colon, with what the model said of the image.
	Quotes bool
	// Doubtful is true for a rejection that does not say that it is about the image.
	Doubtful bool
	Limit    Limit
	// Lesson, if set, is how to make the same call so that it may succeed.
	Lesson *Learnt
}

func (e *Error) Error() string { return e.Coded().Text }

// Coded returns the message, after any status.
func (e *Error) Coded() message.Message {
	if e.Status == 0 {
		return e.Message
	}
	return message.New("http_status", "HTTP %d: %s", e.Status, e.Message)
}

func failure(kind Kind, code, format string, args ...any) *Error {
	return &Error{Kind: kind, Message: message.New(code, format, args...)}
}

const (
	maxMessageRunes = 300
	// Shorter values are placeholders such as "none", and ordinary words.
	minSecretLength = 8
)

// encodedData matches what validators echo of an image, whole or abridged.
var encodedData = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`base64,[\w+/=.\\-]+|(?:iVBORw0K|/9j/|R0lGOD|UklGR)[\w+/=.\\-]*|[A-Za-z0-9+/]{64,}=*`)
})

// presentable makes any failure an *Error that is fit for a log or a user.
func presentable(err error, config Config) *Error {
	shown := Error{Kind: Misconfigured, Message: message.Of(err)}
	if known, ok := errors.AsType[*Error](err); ok {
		shown = *known
	}
	shown.Message = shown.Message.Map(func(text string) string { return cleaned(text, config) })
	return &shown
}

// cleaned returns one short line, without the describer's secrets or any image data.
func cleaned(text string, config Config) string {
	text = withoutSecret(text, config.Key)
	for _, value := range config.Headers {
		text = withoutSecret(text, strings.TrimPrefix(value, "Bearer "))
	}
	_, query, _ := strings.Cut(config.BaseURL, "?")
	for parameter := range strings.SplitSeq(query, "&") {
		text = withoutSecret(text, parameter[strings.Index(parameter, "=")+1:])
	}
	text = encodedData().ReplaceAllString(text, "[data]")
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	return message.Shorten(text, maxMessageRunes)
}

// Refusal is the failure of a model that declined an image in these words.
func Refusal(said string) *Error {
	return presentable(refusal(said), Config{})
}

// NoFigures is the failure of a model that said this when it was asked for a position.
func NoFigures(said string) *Error {
	return presentable(&Error{Kind: Rejected, Message: message.New("no_position", "the model gave no position, and said: %s", said), Quotes: true}, Config{})
}

// Unread is the failure of a model that said this of a test image, and did not read it.
func Unread(said string) *Error {
	return presentable(failure(Denied, "test_image_unread", "it could not read a test image either, and said: %s", said), Config{})
}

// hide takes a secret that is not in the describer's Config out of the message.
func (e *Error) hide(secret string) {
	e.Message = e.Message.Map(func(text string) string { return withoutSecret(text, secret) })
}

func withoutSecret(text, secret string) string {
	if len(secret) < minSecretLength {
		return text
	}
	return strings.ReplaceAll(text, secret, "[key]")
}
