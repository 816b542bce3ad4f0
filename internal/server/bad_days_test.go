package server

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/analyze"
	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

// failOn gives one image a scripted answer, and describes every other.
func (r *rig) failOn(image []byte, answer fake.Answer) {
	r.sees(true, func(call fake.Call) fake.Answer {
		if bytes.Equal(call.Images[0].Data, image) {
			return answer
		}
		return fake.Answer{}
	})
}

var vagueFailures = []fake.Answer{{Empty: true}, {Status: 400, Message: "no"}, {Text: "I don't see any image in your message."}}

func TestOneBadImageDoesNotBlockASpecifiedConversationForGood(t *testing.T) {
	for _, answer := range vagueFailures {
		r, bad := start(t, specified), newImage()
		r.failOn(bad, answer)
		r.wantRefusal(r.post(chat(inline(bad))), 400, "eyes")
		r.told(chat(inline(newImage())))
		r.post(chat(inline(bad))) // a vague failure takes a second time to be blamed on the image
		r.wantAll(r.told(chat(inline(bad))), "is not shown")
	}
}

func TestOneBadImageDoesNotOpenTheBreaker(t *testing.T) {
	for _, answer := range vagueFailures {
		r, bad := start(t, twoDescribers), newImage()
		r.failOn(bad, answer)
		r.told(chat(inline(newImage())))
		r.wantAll(r.told(chat(inline(bad))), `by="backup"`)
		r.wantAll(r.told(chat(inline(newImage()))), `by="eyes"`)
	}
}

func TestUploadsThatDoNotFitInMemoryTogetherAreAllDescribed(t *testing.T) {
	r := start(t, oneDescriber+"limits: {body: 10KB, buffered: 10KB}\n")
	body := chat(byID(r.uploaded(newImage())), byID(r.uploaded(newImage())), byID(r.uploaded(newImage()))) // 7 KB each
	if told := r.told(body); strings.Count(told, describedAs) != 3 {
		t.Errorf("told: %s", told)
	}
}

func TestOnlyTheTileThatFailedIsPaidForAgain(t *testing.T) {
	r, body := start(t, specified), chat(inline(testenv.Page(900, 9000)))
	r.vision.Respond(func(call fake.Call) fake.Answer { return fake.Answer{Empty: call.N == 1} })
	r.wantRefusal(r.post(body), 400)
	tiles := r.vision.Calls()
	r.wantAll(r.told(body), fmt.Sprintf("Part %d of %[1]d", tiles))
	r.wantCalls(tiles+1, 0)
}

func TestAServerStaysReadyWhileItsStoreIsDown(t *testing.T) {
	store := testenv.StartRedis(t)
	r, body := start(t, oneDescriber+"store: "+store.URL+"\n"), chat(inline(newImage()))
	wantReady := func(state string) {
		if got := r.do("GET", "/_vision/ready", ""); got.status != 200 || !strings.Contains(got.body, `"store":"`+state+`"`) {
			t.Errorf("with the store %s: %d %s", state, got.status, got.body)
		}
	}
	wantReady("ok")
	store.Kill()
	wantReady("down")
	if first := r.told(body); r.told(body) != first || strings.Count(r.log.String(), "the store is failing") != 1 {
		t.Error("the text changed, or the outage was not logged once")
	}
	r.wantCalls(1, 0)
}

func TestAskingForADeeperPassIsNoDescription(t *testing.T) {
	r := start(t, twoDescribers)
	r.vision.Always(fake.Answer{Text: "[needs a deeper pass]"})
	r.wantAll(r.told(chat(inline(newImage()))), `by="backup"`)
}

func TestAnOllamasAnswerIsFoundAfterARestart(t *testing.T) {
	ollama := fake.NewVision(t, "ollama")
	t.Setenv("OLLAMA_HOST", ollama.URL)
	r, input := start(t, ""), analyze.Input{Data: newImage()}
	for _, describer := range []string{"", "", "ollama/" + ollama.Model} {
		r.restart()
		_, err := analyze.Run(t.Context(), r.app.Engine, describe.Caller{}, analyze.Query{Inputs: []analyze.Input{input}, Instructions: "Why?", Describer: describer})
		r.check(err)
	}
	if ollama.Calls() != 1 {
		t.Errorf("%d calls", ollama.Calls())
	}
}

func TestNoImageLeavesOnceTheFileSaysOCRAlone(t *testing.T) {
	r := start(t, noOCR+"describers: [{name: eyes, concurrency: 1, $VISION}]\n")
	r.vision.Respond(func(fake.Call) fake.Answer {
		r.write(noOCR + "describers: []\n") // sooner than any timer would notice
		return fake.Answer{}
	})
	if told := r.told(chat(newImages(6)...)); strings.Count(told, "is not shown") < 5 {
		t.Errorf("told: %s", told)
	}
	r.wantCalls(1, 0)
}

func TestAProvidersBrokenStreamIsAWarning(t *testing.T) {
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "data: start\n\n")
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	}))
	defer provider.Close()
	r := start(t, oneDescriber, func(r *rig) { r.upstream = provider.URL })
	if response, err := client.Do(r.request(t.Context(), "POST", chatPath, chat())); err == nil {
		_, _ = io.Copy(io.Discard, response.Body)
		response.Body.Close()
	}
	testenv.Eventually(t, "it is logged", func() bool { return strings.Contains(r.log.String(), "msg=request") })
	r.wantAll(r.log.String(), "level=WARN msg=request", "broke off")
}

func TestAZstdWindowPastHTTPsLimitIsRefused(t *testing.T) {
	const header = "\x28\xb5\x2f\xfd\x00\x88" // asks for 128 MiB
	r := start(t, oneDescriber)
	r.wantRefusal(r.post(header+"\x11\x00\x00{}", "Content-Encoding", "zstd"), 400, "8 MiB", "--long")
}
