package wire

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func events(data ...string) string {
	return "data: " + strings.Join(data, "\n\ndata: ") + "\n\n"
}

func TestAppendText(t *testing.T) {
	const (
		chatWords    = `{"choices":[{"delta":{"content":"Sum"},"finish_reason":null}]}`
		messageWords = `{"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":"Sum"}}`
	)
	for _, test := range []struct {
		name     string
		protocol *Protocol
		stream   string
		want     []string // in order; nil for an unchanged stream
	}{
		{"chat", Chat, ": ping\n\n" + events(chatWords, `{"choices":[{"delta":{"content":"mary"},"finish_reason":"stop"}]}`, "[DONE]"),
			[]string{": ping", chatWords, `"content":"mary LIST"`, "[DONE]"}},
		{"chat, cut off", Chat, events(chatWords, `{"choices":[{"delta":{},"finish_reason":"length"}]}`), nil},
		{"chat, empty", Chat, events(`{"choices":[{"delta":{"reasoning_content":"hm"},"finish_reason":"stop"}]}`), nil},
		{"messages", Messages, events(messageWords) + "event: message_delta\r\n" + `data: {"delta":{"stop_reason":"end_turn"}}` + "\r\n\r\n",
			[]string{messageWords, "event: content_block_start", `"index":2`, `"text":" LIST"`, "event: content_block_stop", "event: message_delta\r\ndata:"}},
		{"messages, cut off", Messages, events(messageWords, `{"delta":{"stop_reason":"max_tokens"}}`), nil},
		{"responses", Responses, events(`{"type":"response.output_text.delta","output_index":0,"delta":"Sum"}`, `{"type":"response.completed","sequence_number":4,"response":{"output":[{}]}}`),
			[]string{"response.output_item.added", `"delta":" LIST"`, `"output_index":1`, "response.output_item.done", `"sequence_number":10`, `"text":" LIST"`}},
	} {
		t.Run(test.name, func(t *testing.T) {
			read, err := io.ReadAll(test.protocol.AppendText(iotest.OneByteReader(strings.NewReader(test.stream)), " LIST"))
			rest := string(read)
			if err != nil || test.want == nil && rest != test.stream {
				t.Fatalf("%v: %s", err, read)
			}
			for _, want := range test.want {
				var found bool
				if _, rest, found = strings.Cut(rest, want); !found {
					t.Fatalf("%q is not in its place in:\n%s", want, read)
				}
			}
		})
	}
}

func TestAppendTextPassesABreakOn(t *testing.T) {
	broken := io.MultiReader(strings.NewReader("data: {"), iotest.ErrReader(io.ErrUnexpectedEOF))
	if read, err := io.ReadAll(Chat.AppendText(broken, "LIST")); string(read) != "data: {" || !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %q, %v", read, err)
	}
}
