package chain

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dsh-vision/dsh-vision/describe/backend"
)

// Failure is why a describer gave no text, in words for the user.
type Failure struct {
	Describer string
	Kind      backend.Kind
	Cause     string
	Remedy    string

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

func (f *Failure) Error() string {
	return fmt.Sprintf("describer %s failed: %s. %s.", f.Describer, strings.TrimRight(f.Cause, ".。"), f.Remedy)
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

// LoggedCause is Cause without what the model said of an image, which no Forget could take out of a log.
func (f *Failure) LoggedCause() string {
	if !f.quotes {
		return f.Cause
	}
	cause, _, _ := strings.Cut(f.Cause, ": ")
	return cause
}

// ForLog words an error with each describer's LoggedCause.
func ForLog(err error) string {
	var parts []string
	for _, part := range Each(err) {
		if f, ok := errors.AsType[*Failure](part); ok {
			part = fmt.Errorf("describer %s failed: %s", f.Describer, f.LoggedCause())
		}
		parts = append(parts, part.Error())
	}
	return strings.Join(parts, "; ")
}

// Misconfigured is a failure that only the user can mend.
func Misconfigured(describer, cause, remedy string) *Failure {
	return &Failure{Describer: describer, Kind: backend.Misconfigured, Cause: cause, Remedy: remedy}
}

// ErrNoModel means that a plan holds no vision model.
var ErrNoModel = errors.New("no vision model is set up")

// MissingKey is the failure of a describer whose key is not set.
func MissingKey(describer, keyName string) *Failure {
	return &Failure{
		Describer: describer, Kind: backend.Denied,
		Cause:  "its key " + keyName + " is not set",
		Remedy: "Enter it in the console, or set that variable where the server starts",
	}
}

// AgentsKeyOnly is the failure of a route's model outside a request, which would have brought its key.
func AgentsKeyOnly(describer, keyName, file string) *Failure {
	return &Failure{
		Describer: describer, Kind: backend.Denied,
		Cause:  "only the agent's own requests bring its key",
		Remedy: fmt.Sprintf("To use it here too, save that key as %s in %s, or export it", keyName, file),
	}
}

func (d Describer) failureOf(err error) *Failure {
	f := &Failure{Describer: d.Name, Kind: backend.Misconfigured, Cause: err.Error()}
	if cause, ok := errors.AsType[*backend.Error](err); ok {
		f.Kind, f.FromService = cause.Kind, cause.Status != 0 || cause.Quotes
		f.retryAfter, f.limit, f.lesson, f.quotes, f.doubtful = cause.RetryAfter, cause.Limit, cause.Lesson, cause.Quotes, cause.Doubtful
	}
	switch f.Kind {
	case backend.Unreachable:
		f.Remedy = "Check the network and its baseURL"
	case backend.Busy:
		f.Remedy = "Send again in a moment, or choose another describer"
	case backend.Denied:
		f.Remedy = "Check the agent's own key and its account"
		if d.KeyName != "" {
			f.Remedy = "Check the key " + d.KeyName + " and its account"
		} else if d.Origin != FromRoute {
			f.Remedy = "Name its key with apiKeyEnv"
		}
	case backend.Misconfigured:
		f.Remedy = "Check its baseURL and model, and that the model takes images"
	case backend.Rejected:
		f.Remedy = "Try another describer for this image"
	case backend.Empty:
		f.Remedy = "Raise its maxTokens, or switch its thinking off"
	}
	f.Remedy = cmp.Or(limitRemedies[f.limit], f.Remedy)
	return f
}

var limitRemedies = map[backend.Limit]string{
	backend.Calls:  "Send again in a moment, lower its concurrency, or choose another describer",
	backend.Bytes:  "Lower its imageSize, or let its gateway take larger requests",
	backend.Pixels: "Lower its longEdge, or give the model more room where it runs",
	backend.Tokens: "Set its maxTokens, or its maxTokensField, to what the service takes",
}

// blind is the failure of a describer that said something else of the test image.
func (d Describer) blind(said string) *Failure {
	f := d.failureOf(backend.Unread(said))
	f.FromService = true
	f.Remedy = "Check its account, and that the model and any gateway before it take images"
	return f
}

func (d Describer) timedOut() *Failure {
	return &Failure{
		Describer: d.Name, Kind: backend.Unreachable, timedOut: true,
		Cause:  fmt.Sprintf("no answer within %s", d.timeout()),
		Remedy: "Raise its timeout, or choose another describer",
	}
}
