package backend_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/internal/fake"
)

func TestAStreamIsReadThoughNoneWasAskedFor(t *testing.T) {
	events := func(data ...string) string {
		return ": ping\r\n\r\nevent: x\r\ndata: " + strings.Join(data, "\r\n\r\ndata:") + "\r\n\r\n"
	}
	for api, stream := range map[string]string{
		"openai": events(`{"choices":[{"delta":{"role":"assistant","reasoning_content":"hmm"}}]}`, `{"choices":[{"delta":{"content":"一 "}}]}`,
			`{"choices":[{"delta":{"content":"two"},"finish_reason":"length"}],"usage":null}`, `{"choices":[],"usage":{"prompt_tokens":3,"completion_tokens":2}}`, " [DONE]"),
		"anthropic": events(`{"type":"message_start","message":{"usage":{"input_tokens":3,"output_tokens":1}}}`, `{"type":"content_block_delta","delta":{"thinking":"hmm"}}`,
			`{"type":"content_block_delta","delta":{"text":"一 "}}`, `{"type":"content_block_delta","delta":{"text":"two"}}`,
			`{"type":"message_delta","delta":{"stop_reason":"max_tokens"},"usage":{"output_tokens":2}}`),
		"responses": events(`{"type":"response.output_text.delta","delta":"一 two"}`, `{"type":"response.incomplete","response":{"status":"incomplete",`+
			`"output":[{"type":"message","content":[{"type":"output_text","text":"一 two"}]}],"usage":{"input_tokens":3,"output_tokens":2}}}`),
		"gemini": events(`{"candidates":[{"content":{"parts":[{"text":"hmm","thought":true},{"text":"一 "}]}}]}`,
			`{"candidates":[{"content":{"parts":[{"text":"two"}]},"finishReason":"MAX_TOKENS"}],"usageMetadata":{"promptTokenCount":3,"candidatesTokenCount":2}}`),
		"ollama": `{"message":{"content":"一 "},"done":false}` + "\n" + `{"message":{"content":"two"},"done":false}` + "\n" +
			`{"message":{"content":""},"done":true,"done_reason":"length","prompt_eval_count":3,"eval_count":2}`,
	} {
		t.Run(api, func(t *testing.T) {
			d := newDescriber(t, api)
			d.service.Always(fake.Answer{Raw: stream})
			if got := mustAsk(t, d.Config); got != (backend.Reply{Text: "一 two", CutOff: true, InputTokens: 3, OutputTokens: 2}) {
				t.Errorf("got %+v", got)
			}
		})
	}

	d, begun := newDescriber(t, "openai"), `{"choices":[{"delta":{"content":"half"}}]}`
	d.service.Always(fake.Answer{Raw: events(begun)})
	mustFail(t, d.Config, backend.Busy, "did not finish")
	d.service.Always(fake.Answer{Raw: events(begun, `{"error":{"message":"Insufficient Balance"}}`)})
	mustFail(t, d.Config, backend.Denied, "Balance")
}

func TestACallIsSentAgainIfItsIdleConnectionIsReset(t *testing.T) {
	service, calls := fake.NewVision(t, "openai"), new(atomic.Int32)
	forward := forwarder(t, service)
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1) == 2 {
			conn, _, _ := http.NewResponseController(w).Hijack()
			conn.Close()
			return
		}
		forward.ServeHTTP(w, r)
	})
	config := backend.Config{API: "openai", BaseURL: address + "/v1", Model: service.Model, Key: service.Key}
	mustAsk(t, config)
	mustAsk(t, config)
	if calls.Load() != 3 {
		t.Errorf("%d calls", calls.Load())
	}
}
