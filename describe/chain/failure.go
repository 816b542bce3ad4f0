package chain

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/internal/message"
)

// Failure is why a describer gave no text, in words for the user.
type Failure struct {
	Describer string
	Kind      backend.Kind
	Cause     message.Message
	Remedy    message.Message

	// FromService is true if Cause is in the service's words or the model's.
	FromService bool

	// These are as in backend.Error.
	retryAfter       time.Duration
	limit            backend.Limit
	lesson           *backend.Learnt
	quotes, doubtful bool

	timedOut  bool
	successes int // the describer's, by then
}

func (f *Failure) Error() string { return f.Coded().Text }

// Coded returns the failure in one sentence, and its remedy in another.
func (f *Failure) Coded() message.Message {
	cause := f.Cause.Map(func(text string) string { return strings.TrimRight(text, ".。") })
	return message.New("describer_failed", "describer %s failed: %s. %s.", f.Describer, cause, f.Remedy)
}

// Each takes apart an error that joins the failures of several describers.
func Each(err error) (parts []error) {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return slices.DeleteFunc([]error{err}, func(err error) bool { return err == nil })
	}
	for _, part := range joined.Unwrap() {
		parts = append(parts, Each(part)...)
	}
	return parts
}

// LastingCause is Cause without what the model said of an image, for a log or a status, which no Forget reaches.
func (f *Failure) LastingCause() message.Message {
	if f.quotes {
		return message.New("image_declined", "the model declined an image")
	}
	return f.Cause
}

// ForLog words an error with each describer's LastingCause.
func ForLog(err error) string {
	var parts []string
	for _, part := range Each(err) {
		if f, ok := errors.AsType[*Failure](part); ok {
			part = fmt.Errorf("describer %s failed: %s", f.Describer, f.LastingCause())
		}
		parts = append(parts, part.Error())
	}
	return strings.Join(parts, "; ")
}

// Misconfigured is a failure that only the user can mend.
func Misconfigured(describer string, cause, remedy message.Message) *Failure {
	return &Failure{Describer: describer, Kind: backend.Misconfigured, Cause: cause, Remedy: remedy}
}

// ErrNoModel means that a plan holds no vision model.
var ErrNoModel = message.Errorf("no_model", "no vision model is set up")

// MissingKey is the failure of a describer whose key is not set.
func MissingKey(describer, keyName string) *Failure {
	return &Failure{
		Describer: describer, Kind: backend.Denied,
		Cause:  message.New("key_missing", "its key %s is not set", keyName),
		Remedy: message.New("enter_key", "Enter it in the console, or set that variable where the server starts"),
	}
}

// AgentsKeyOnly is the failure of a route's model outside a request, which would have brought its key.
func AgentsKeyOnly(describer, keyName, file string) *Failure {
	return &Failure{
		Describer: describer, Kind: backend.Denied,
		Cause:  message.New("agents_key_only", "only the agent's own requests bring its key"),
		Remedy: message.New("save_agents_key", "To use it here too, save that key as %s in %s, or export it", keyName, file),
	}
}

func (d Describer) failureOf(err error) *Failure {
	f := &Failure{Describer: d.Name, Kind: backend.Misconfigured, Cause: message.Of(err)}
	if cause, ok := errors.AsType[*backend.Error](err); ok {
		f.Kind, f.FromService = cause.Kind, cause.Status != 0 || cause.Quotes
		f.retryAfter, f.limit, f.lesson, f.quotes, f.doubtful = cause.RetryAfter, cause.Limit, cause.Lesson, cause.Quotes, cause.Doubtful
	}
	f.Remedy = d.remedyFor(f)
	return f
}

func (d Describer) remedyFor(f *Failure) message.Message {
	if remedy, ok := limitRemedies[f.limit]; ok {
		return remedy
	}
	switch {
	case f.Kind != backend.Denied:
		return kindRemedies[f.Kind]
	case d.KeyIsNew:
		return message.New("check_entered_key", "Check the key that you entered and its account")
	case d.KeyName != "":
		return message.New("check_key", "Check the key %s and its account", d.KeyName)
	case d.Origin == FromRoute:
		return message.New("check_agents_key", "Check the agent's own key and its account")
	}
	return message.New("name_key", "Name its key with apiKeyEnv")
}

var kindRemedies = map[backend.Kind]message.Message{
	backend.Unreachable:   message.New("check_network", "Check the network and its baseURL"),
	backend.Busy:          message.New("send_again", "Send again in a moment, or choose another describer"),
	backend.Misconfigured: message.New("check_model", "Check its baseURL and model, and that the model takes images"),
	backend.Rejected:      message.New("try_another", "Try another describer for this image"),
	backend.Empty:         message.New("raise_max_tokens", "Raise its maxTokens, or switch its thinking off"),
}

var limitRemedies = map[backend.Limit]message.Message{
	backend.Calls:  message.New("lower_concurrency", "Send again in a moment, lower its concurrency, or choose another describer"),
	backend.Bytes:  message.New("lower_image_size", "Lower its imageSize, or let its gateway take larger requests"),
	backend.Pixels: message.New("lower_long_edge", "Lower its longEdge, or give the model more room where it runs"),
	backend.Tokens: message.New("set_max_tokens", "Set its maxTokens, or its maxTokensField, to what the service takes"),
}

// blind is the failure of a describer that said something else of the test image.
func (d Describer) blind(said string) *Failure {
	f := d.failureOf(backend.Unread(said))
	f.FromService = true
	f.Remedy = message.New("check_gateway", "Check its account, and that the model and any gateway before it take images")
	return f
}

func (d Describer) timedOut() *Failure {
	return &Failure{
		Describer: d.Name, Kind: backend.Unreachable, timedOut: true,
		Cause:  message.New("timed_out", "no answer within %s", d.timeout()),
		Remedy: message.New("raise_timeout", "Raise its timeout, or choose another describer"),
	}
}
