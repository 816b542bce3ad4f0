package chain

import (
	"context"
	"hash/maphash"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/sync/semaphore"

	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/internal/picture"
)

// SampleText is what the test image shows. No prompt gives it away.
const SampleText = "MAPLE 4827"

var sample = sync.OnceValue(func() []byte { return picture.Sample(SampleText) })

// SampleRequest asks for the test image to be read, by a prompt or else in so many words.
func SampleRequest(prompt string, maxTokens int) backend.Request {
	if prompt == "" {
		prompt = "Reply with the text in this image, and nothing else."
	}
	return backend.Request{Prompt: prompt, MaxTokens: maxTokens, Images: []backend.Image{{MIME: "image/png", Data: sample()}}}
}

// heading matches a word that begins a line or comes before a colon, however it is decorated.
func heading(words string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?im)^[^\p{L}\n]*(?:` + words + `)[ \t]*(?:[^\p{L}\s]|\r?$)|\b(?:` + words + `)[^\p{L}\p{N}\s]{0,3}[:：]`)
	})
}

var (
	firstHeading = heading(`summary`)
	laterHeading = heading(`text|layout|meaning|answer`) // the last is in JSON evidence
)

// WellFormed reports whether a reply has the headings that every prompt asks for.
// No notice or refusal has them, in any language.
func WellFormed(text string) bool {
	return firstHeading().MatchString(text) && laterHeading().MatchString(text) && !backend.SaysBlind(text)
}

// Echoes reports whether most of a reply is copied from its prompt, as small models do.
func Echoes(reply, prompt string) bool {
	const run = 4
	split := func(text string) []string {
		return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	}
	said, asked := split(reply), " "+strings.Join(split(prompt), " ")+" "
	copied, upTo := 0, 0
	for i := 0; i+run <= len(said); i++ {
		if strings.Contains(asked, " "+strings.Join(said[i:i+run], " ")+" ") {
			copied += i + run - max(upTo, i)
			upTo = i + run
		}
	}
	return copied >= 2*run && 2*copied > len(said)
}

// verdict is what a describer made of the test image.
type verdict struct {
	prompt  string
	started time.Time
	// failure is set if it did not read it. Otherwise it did, in form or in prose.
	failure *Failure
	inForm  bool
}

// record is what is known of how one describer writes.
type record struct {
	testing *semaphore.Weighted // a mutex that a waiter can give up on, for the rest
	last    verdict
	// These are of the prose that it has had accepted. Only hashes are kept, since images can be forgotten.
	openings, replies []uint64
}

// judge decides on a reply that is not well formed, or on a rejection that may
// not be about the image. It returns nil to accept the reply.
func (m *Model) judge(ctx context.Context, text string, rejection *Failure, began time.Time, testPrompt string) *Failure {
	r := m.record
	if err := r.testing.Acquire(ctx, 1); err != nil {
		return m.failureOf(err)
	}
	defer r.testing.Release(1)
	refuses := rejection != nil || backend.Refuses(text) || backend.SaysBlind(text)
	// Calls that ran side by side share one test.
	tested := r.last.prompt == testPrompt && r.last.started.After(began)
	if !tested && (refuses || !r.isUsualProse(text)) {
		found := m.test(ctx, text, testPrompt)
		if ctx.Err() != nil {
			return found.failure
		}
		r.last = found
	}

	switch {
	case r.last.failure != nil:
		r.openings = nil
		return new(*r.last.failure)
	case rejection != nil:
		return rejection
	case r.last.inForm || refuses:
		return m.failureOf(backend.Refusal(text))
	}
	r.accept(text)
	return nil
}

// test has the describer read the test image, by the prompt that gave a doubtful text.
func (m *Model) test(ctx context.Context, doubtful, prompt string) verdict {
	found := verdict{prompt: prompt, started: time.Now()}
	// A small model can lose its way in the long prompt, and still read when it is asked plainly.
	for _, prompt := range []string{prompt, ""} {
		call := m.sendTest(ctx, SampleRequest(prompt, testTokens))
		text := call.Reply.Text
		switch {
		case slices.ContainsFunc(strings.Fields(SampleText), func(word string) bool { return strings.Contains(strings.ToUpper(text), word) }):
			found.failure, found.inForm = nil, WellFormed(text) && !Echoes(text, prompt)
			return found
		case call.Failure != nil && call.Failure.Kind != backend.Rejected && call.Failure.Kind != backend.Empty:
			found.failure = call.Failure
			return found
		case call.Failure != nil:
			text = call.Failure.Cause.Text
		}
		found.failure = m.blind(text)
		if text == doubtful || call.Failure != nil && call.Failure.Kind == backend.Rejected {
			break // it says that to everything
		}
	}
	return found
}

// isUsualProse reports whether a text can be accepted without a new test. A
// notice is short, opens in a way of its own, and is the same for every image.
func (r *record) isUsualProse(text string) bool {
	const trustFor, longerThanANotice = 10 * time.Minute, 600
	writesProse := len(r.openings) > 0 && !r.last.inForm && time.Since(r.last.started) < trustFor
	return writesProse && !slices.Contains(r.replies, maphash.String(seed, text)) &&
		(slices.Contains(r.openings, openingOf(text)) || utf8.RuneCountInString(text) > longerThanANotice)
}

func (r *record) accept(text string) {
	const openings, replies = 64, 64
	if opening := openingOf(text); !slices.Contains(r.openings, opening) {
		r.openings = append(r.openings[max(0, len(r.openings)-openings):], opening)
	}
	r.replies = append(r.replies[max(0, len(r.replies)-replies):], maphash.String(seed, text))
}

var seed = maphash.MakeSeed()

// openingOf hashes about the first two words of a text, in any script.
func openingOf(text string) uint64 {
	letters := strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }), "")
	return maphash.String(seed, letters[:min(len(letters), 8)])
}
