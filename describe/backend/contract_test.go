package backend_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/internal/catalog"
	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

func TestImagesAndPromptArriveIntact(t *testing.T) {
	eachAPI(t, catalog.APIs, func(t *testing.T, d describer) {
		d.service.Always(fake.Answer{Text: "Summary: 两个方块 <b>&</b>\n", Reasoning: "Let me look."})
		request := backend.Request{Prompt: "--help \"比较\" $(both) \\ <images>\n", Images: []backend.Image{
			{MIME: "image/png", Data: testenv.PNG(1, 300)}, {MIME: "image/png", Data: testenv.PNG(2, 17)},
		}}
		reply, err := connect(t, d.Config).Ask(t.Context(), request)
		want := backend.Reply{Text: "Summary: 两个方块 <b>&</b>", InputTokens: fake.InputTokens, OutputTokens: fake.OutputTokens}
		if err != nil || reply != want {
			t.Fatalf("got %+v and %v, want %+v", reply, err, want)
		}
		call := d.service.Requests()[0]
		if !strings.Contains(call.Prompt, request.Prompt) || len(call.Images) != 2 {
			t.Fatalf("the service got %q and %d images", call.Prompt, len(call.Images))
		}
		for i, image := range call.Images {
			if !bytes.Equal(image.Data, request.Images[i].Data) {
				t.Errorf("image %d changed on the way", i)
			}
		}
	})
}

func TestConnectionTestNeedsNoImage(t *testing.T) {
	eachAPI(t, catalog.APIs, func(t *testing.T, d describer) {
		d.service.Always(fake.Answer{Text: "I don't see any image."})
		if _, err := connect(t, d.Config).Ask(t.Context(), backend.Request{Prompt: "Say OK.", MaxTokens: 5}); err != nil {
			t.Error(err)
		}
	})
}

func TestConcurrentCallsKeepTheirOwnImages(t *testing.T) {
	eachAPI(t, catalog.APIs, func(t *testing.T, d describer) {
		d.service.Respond(func(call fake.Call) fake.Answer { return fake.Answer{Text: fmt.Sprint(call.Images[0].Width)} })
		model := connect(t, d.Config)
		var calls sync.WaitGroup
		for side := 20; side < 28; side++ {
			calls.Go(func() {
				reply, err := model.Ask(t.Context(), backend.Request{Prompt: "Width?", Images: []backend.Image{{MIME: "image/png", Data: testenv.PNG(1, side)}}})
				if err != nil || reply.Text != fmt.Sprint(side) {
					t.Errorf("side %d: got %q and %v", side, reply.Text, err)
				}
			})
		}
		calls.Wait()
	})
}

func TestReasoningAloneIsAFailure(t *testing.T) {
	eachAPI(t, catalog.APIs, func(t *testing.T, d describer) {
		d.service.Always(fake.Answer{Text: "<think>The image shows"})
		mustFail(t, d.Config, backend.Empty, "")
	})
}

func TestCancellingEndsTheCall(t *testing.T) {
	eachAPI(t, catalog.APIs, func(t *testing.T, d describer) {
		ctx, cancel := context.WithCancel(t.Context())
		d.service.Respond(func(fake.Call) fake.Answer {
			cancel()
			return fake.Answer{Hang: true}
		})
		if _, err := connect(t, d.Config).Ask(ctx, oneImage()); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v, want the context's error", err)
		}
		<-d.service.Requests()[0].Context.Done()
	})
}

func TestBadDays(t *testing.T) {
	eachAPI(t, webAPIs, func(t *testing.T, d describer) {
		for name, test := range map[string]struct {
			answer fake.Answer
			kind   backend.Kind
			words  string
		}{
			"no text":          {fake.Answer{Empty: true}, backend.Empty, "no text"},
			"blank text":       {fake.Answer{Text: " \n"}, backend.Empty, "no text"},
			"reasoning alone":  {fake.Answer{Empty: true, Reasoning: "First, the image", CutOff: true}, backend.Empty, "used up its tokens"},
			"marked refusal":   {fake.Answer{Text: "Summary: a", Refusal: true}, backend.Rejected, ""},
			"error in a 200":   {fake.Answer{Status: 200, Message: "upstream fell over"}, backend.Busy, "upstream fell over"},
			"server fault":     {fake.Answer{Status: 503, Message: "try later"}, backend.Busy, "try later"},
			"gateway page":     {fake.Answer{Status: 502, Raw: "<html>nginx</html>"}, backend.Busy, "Bad Gateway"},
			"forbidden":        {fake.Answer{Status: 403}, backend.Denied, ""},
			"unexplained 400":  {fake.Answer{Status: 400}, backend.Misconfigured, ""},
			"too large":        {fake.Answer{Status: 413}, backend.Misconfigured, ""},
			"web page":         {fake.Answer{Raw: "<!doctype html>"}, backend.Misconfigured, "baseURL"},
			"another api":      {fake.Answer{Raw: `{"hello":"world"}`}, backend.Misconfigured, "baseURL"},
			"bare array":       {fake.Answer{Raw: `[1]`}, backend.Misconfigured, "baseURL"},
			"only keep-alives": {fake.Answer{Raw: "\n\n"}, backend.Busy, "empty reply"},
			"endless reply":    {fake.Answer{Raw: strings.Repeat("[", 9<<20)}, backend.Misconfigured, "MiB"},
			"deep reply":       {fake.Answer{Status: 500, Raw: strings.Repeat("[", 1<<20)}, backend.Busy, ""},
		} {
			if test.answer.Refusal && d.API == "ollama" {
				continue // it has no such mark
			}
			t.Run(name, func(t *testing.T) {
				before := d.service.Calls()
				d.service.Always(test.answer)
				mustFail(t, d.Config, test.kind, test.words)
				if calls := d.service.Calls() - before; calls != 1 {
					t.Errorf("%d calls, want one attempt", calls)
				}
			})
		}
	})
}

func TestCutOffTextIsKeptAndMarked(t *testing.T) {
	eachAPI(t, webAPIs, func(t *testing.T, d describer) {
		d.service.Always(fake.Answer{Text: "Summary: a long", CutOff: true})
		if reply := mustAsk(t, d.Config); !reply.CutOff || reply.Text != "Summary: a long" {
			t.Errorf("got %+v", reply)
		}
	})
}

func TestRateLimitSaysHowLong(t *testing.T) {
	eachAPI(t, webAPIs, func(t *testing.T, d describer) {
		d.service.Always(fake.Answer{Status: 429, RetryAfter: 7 * time.Second})
		if failed := mustFail(t, d.Config, backend.Busy, ""); failed.RetryAfter != 7*time.Second || failed.Status != 429 {
			t.Errorf("got %+v", failed)
		}
	})
}

func TestWrongKeyIsDeniedAndNotRepeated(t *testing.T) {
	eachAPI(t, webAPIs, func(t *testing.T, d describer) {
		d.service.Key, d.Key = "sk-the-right-key", "sk-the-wrong-key"
		if failed := mustFail(t, d.Config, backend.Denied, ""); strings.Contains(fmt.Sprintf("%#v", failed.Message), d.Key) {
			t.Errorf("the key is in %q", failed.Message)
		}
	})
}

func TestUnknownModelIsMisconfigured(t *testing.T) {
	eachAPI(t, webAPIs, func(t *testing.T, d describer) {
		d.Model = "no-such-model"
		mustFail(t, d.Config, backend.Misconfigured, "model")
	})
}

func TestBrokenImageIsRejected(t *testing.T) {
	eachAPI(t, webAPIs, func(t *testing.T, d describer) {
		request := oneImage()
		request.Images[0].Data = request.Images[0].Data[:100]
		want := backend.Rejected
		if d.API == "ollama" {
			want = backend.Busy // its runner crashes, and it reports only that
		}
		_, err := connect(t, d.Config).Ask(t.Context(), request)
		if failed, ok := errors.AsType[*backend.Error](err); !ok || failed.Kind != want {
			t.Errorf("got %v, want an error of kind %v", err, want)
		}
	})
}

func TestLlamaCppTakesAnyModelNameAndBlamesABrokenImage(t *testing.T) {
	d := newDescriber(t, "llama.cpp")
	d.API, d.Model = "openai", "any-name"
	mustAsk(t, d.Config)
	request := oneImage()
	request.Images[0].Data = request.Images[0].Data[:100]
	_, err := connect(t, d.Config).Ask(t.Context(), request)
	if failed, ok := errors.AsType[*backend.Error](err); !ok || failed.Kind != backend.Rejected {
		t.Errorf("got %v, want a rejection", err)
	}
}

func TestDeadServiceIsUnreachable(t *testing.T) {
	eachAPI(t, webAPIs, func(t *testing.T, d describer) {
		d.Transport = noNetwork
		d.BaseURL += "?key=secret-in-query"
		if failed := mustFail(t, d.Config, backend.Unreachable, "127.0.0.1"); strings.Contains(fmt.Sprintf("%#v", failed.Message), "secret-in-query") {
			t.Errorf("the query is in %q", failed.Message)
		}
	})
}

func TestEchoesStayOutOfMessages(t *testing.T) {
	eachAPI(t, webAPIs, func(t *testing.T, d describer) {
		d.Headers = map[string]string{"X-Gateway-Key": "gateway-secret"}
		d.service.Respond(func(call fake.Call) fake.Answer {
			credentials := call.Header.Get("Authorization") + call.Header.Get("X-Api-Key") + call.Header.Get("X-Goog-Api-Key")
			return fake.Answer{Status: 422, Message: fmt.Sprintf("bad\n\x1b[1minput %s gateway-secret %s", credentials, call.Body)}
		})
		message := mustFail(t, d.Config, backend.Misconfigured, "bad").Message.Text
		encoded := base64.StdEncoding.EncodeToString(oneImage().Images[0].Data)
		for _, leak := range []string{"sk-fake", "tid=", "gateway-secret", encoded[:12], encoded[100:112], "\n", "\x1b"} {
			if strings.Contains(message, leak) || len(message) > 400 {
				t.Errorf("%q is in %q, or it is too long", leak, message)
			}
		}
	})
}

func TestRedirectTakesNothingElsewhere(t *testing.T) {
	eachAPI(t, webAPIs, func(t *testing.T, d describer) {
		var reached atomic.Bool
		elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { reached.Store(true) })
		d.BaseURL = serve(t, func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere+"/v1", http.StatusTemporaryRedirect)
		})
		mustFail(t, d.Config, backend.Misconfigured, elsewhere)
		if reached.Load() {
			t.Error("the redirect was followed")
		}
	})
}

func TestTokenLimit(t *testing.T) {
	eachAPI(t, webAPIs, func(t *testing.T, d describer) {
		mustAsk(t, d.Config)
		d.MaxTokens = 777
		mustAsk(t, d.Config)
		if calls := d.service.Requests(); calls[0].MaxTokens != oneImage().MaxTokens || calls[1].MaxTokens != 777 {
			t.Errorf("limits %d and %d", calls[0].MaxTokens, calls[1].MaxTokens)
		}
	})
}

func TestExtraHeadersAndFieldsAreMergedIn(t *testing.T) {
	eachAPI(t, webAPIs, func(t *testing.T, d describer) {
		d.Headers = map[string]string{"x-team": "vision", "User-Agent": "mine"}
		path := "temperature"
		d.Body = map[string]any{path: 0.25}
		if parent := map[string]string{"gemini": "generationConfig", "ollama": "options"}[d.API]; parent != "" {
			d.Body, path = map[string]any{parent: d.Body}, parent+"."+path
		}
		mustAsk(t, d.Config)
		call := d.service.Requests()[0]
		if call.Header.Get("X-Team") != "vision" || call.Header.Get("User-Agent") != "mine" {
			t.Errorf("headers %v", call.Header)
		}
		if got := gjson.GetBytes(call.Body, path); got.Num != 0.25 || call.MaxTokens == 0 {
			t.Errorf("%s is %s, and the token limit %d", path, got.Raw, call.MaxTokens)
		}
	})
}
