// Package message makes sentences that can be said in another language. Each
// has a code and values beside its English, and the console translates by the code.
package message

import (
	"fmt"
	"strings"
)

// Message is a sentence for the user. One without a Code is its Values one after
// another or, if it has none, words that are not ours to translate.
type Message struct {
	Text   string    `json:"message"`
	Code   string    `json:"code,omitempty"`
	Values []Message `json:"values,omitempty"`
}

// coder is a value, often an error, that has a Message of its own.
type coder interface{ Coded() Message }

// New returns a message. A code always goes with the same format.
func New(code, format string, args ...any) Message {
	return Message{Text: fmt.Sprintf(format, args...), Code: code, Values: all(args)}
}

// Errorf is fmt.Errorf for an error that has a code.
func Errorf(code, format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	return &codedError{err, Message{Text: err.Error(), Code: code, Values: all(args)}}
}

type codedError struct {
	error
	message Message
}

func (e *codedError) Coded() Message { return e.message }
func (e *codedError) Unwrap() error  { return e.error }

// Of returns the message of any value. An error without a code keeps those of the errors that it wraps.
func Of(value any) Message {
	switch value := value.(type) {
	case Message:
		return value
	case coder:
		return value.Coded()
	case interface{ Unwrap() []error }:
		return around(fmt.Sprint(value), value.Unwrap()...)
	case interface{ Unwrap() error }:
		return around(fmt.Sprint(value), value.Unwrap())
	}
	return Message{Text: fmt.Sprint(value)}
}

// around cuts a text at the messages of the errors that it quotes.
func around(text string, wrapped ...error) Message {
	var parts []any
	rest := text
	for _, err := range wrapped {
		inner := Of(err)
		before, after, found := strings.Cut(rest, inner.Text)
		if found && (inner.Code != "" || inner.Values != nil) {
			parts, rest = append(parts, before, inner), after
		}
	}
	if parts == nil {
		return Message{Text: text}
	}
	return Join(append(parts, rest)...)
}

// Join returns values one after another, with nothing between them.
func Join(values ...any) (joined Message) {
	for _, part := range all(values) {
		if part.Text != "" {
			joined.Text += part.Text
			joined.Values = append(joined.Values, part)
		}
	}
	if len(joined.Values) == 1 {
		return joined.Values[0]
	}
	return joined
}

func all(values []any) (messages []Message) {
	for _, value := range values {
		messages = append(messages, Of(value))
	}
	return messages
}

func (m Message) String() string { return m.Text }

// Map returns the message with a change made to its text, and to that of each value.
func (m Message) Map(change func(string) string) Message {
	changed := Message{Text: change(m.Text), Code: m.Code}
	for _, value := range m.Values {
		changed.Values = append(changed.Values, value.Map(change))
	}
	return changed
}

// Shorten cuts a text to so many characters, of which the last is then an ellipsis.
func Shorten(text string, longest int) string {
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest-1]) + "…"
	}
	return text
}
