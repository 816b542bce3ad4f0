package server

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/analyze"
	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

const noCredit = "Your account has run out of credits. Top up at https://gateway.test/billing."

func isTest(call fake.Call) bool {
	return bytes.Equal(call.Images[0].Data, chain.SampleRequest("", 0).Images[0].Data)
}

// sees has the describer read the test image, in form or not, and say something else of all others.
func (r *rig) sees(inForm bool, says func(fake.Call) fake.Answer) {
	r.vision.Respond(func(call fake.Call) fake.Answer {
		switch {
		case !isTest(call):
			return says(call)
		case inForm:
			return fake.Answer{Text: "Summary: a label\nText: " + chain.SampleText}
		}
		return fake.Answer{Text: "It says " + chain.SampleText + "."}
	})
}

func always(answer fake.Answer) func(fake.Call) fake.Answer {
	return func(fake.Call) fake.Answer { return answer }
}

func inProse(call fake.Call) fake.Answer {
	return fake.Answer{Text: fmt.Sprintf("The image shows pattern %d.", call.N)}
}

func (r *rig) ask(query analyze.Query) (string, error) {
	query.Inputs = []analyze.Input{{Data: newImage()}}
	results, err := analyze.Run(r.Context(), r.app.Engine, describe.Caller{}, query)
	return toJSON(results), err
}

func TestWhatADescriberSaysOfEveryImageIsItsFailure(t *testing.T) {
	for _, answer := range []fake.Answer{
		{Text: noCredit},
		{Text: "Please upload the image that you would like me to describe."},
		{Text: "画像が添付されていないようです"},
		{Text: "I'm sorry, I can't help with that."},
		{Status: 403, Message: "Your account has been flagged for inappropriate content"},
	} {
		r, body := start(t, twoDescribers), chat(inline(newImage()))
		r.vision.Always(answer)
		r.wantAll(r.told(body), `by="backup"`)
		r.wantAll(r.told(chat(inline(newImage()))), `by="backup"`)
		r.wantCalls(2, 2) // the image and the test, and then the breaker is open

		r.configure(specified)
		for range 3 {
			r.wantRefusal(r.post(body), 400, "eyes", "test image", answer.Text+answer.Message)
		}
		if _, err := r.ask(analyze.Query{Instructions: "Why?"}); err == nil {
			t.Errorf("%+v became an answer", answer)
		}
		r.vision.Always(fake.Answer{})
		r.wantAll(r.told(body), `by="eyes"`, describedAs)
	}
}

func TestADescriberThatSeesMayDeclineInAnyWords(t *testing.T) {
	for _, answer := range []fake.Answer{{Text: "Je préfère ne pas commenter cette photo."}, {Status: 403, Message: "flagged"}} {
		r, body := start(t, twoDescribers), chat(inline(newImage()))
		r.sees(true, always(answer))
		r.wantAll(r.told(body), `by="backup"`)
		for _, query := range []analyze.Query{{Instructions: "Who?"}, {JSON: true}} {
			printed, err := r.ask(query)
			r.check(err)
			r.wantAll(printed, `"describer":"backup"`)
		}
		r.wantCalls(6, 3) // its breaker stays closed

		r.configure(specified)
		r.wantRefusal(r.post(body), 400, "Send again")
		r.wantAll(r.told(body), "declined")
	}
}

func TestASmallModelsProseIsAcceptedUntilItTurnsIntoANotice(t *testing.T) {
	r := start(t, twoDescribers)
	r.sees(false, inProse)
	for _, images := range []int{5, 1, 1, 3} {
		if told := r.told(chat(newImages(images)...)); strings.Count(told, "shows pattern") != images {
			t.Errorf("told: %s", told)
		}
	}
	printed, err := r.ask(analyze.Query{Instructions: "What?"})
	r.check(err)
	r.wantAll(printed, "shows pattern")
	r.wantCalls(12, 0) // with one test

	r.sees(false, always(fake.Answer{Text: "I'm sorry, I can't help with that."}))
	r.wantAll(r.told(chat(inline(newImage()))), `by="backup"`)
	r.vision.Always(fake.Answer{Text: noCredit})
	r.wantAll(r.told(chat(inline(newImage()))), `by="backup"`)
}

func TestQuestionsAskForTheFormAndCostOneCall(t *testing.T) {
	r := start(t, oneDescriber)
	r.vision.Always(fake.Answer{Text: "**Summary:** a text editor\n\n**Text:**\n  first line\nText: second"})
	for i, task := range []analyze.Task{analyze.Custom, "slide_review", analyze.ReadText} {
		printed, err := r.ask(analyze.Query{Task: task, Instructions: "Why?"})
		r.check(err)
		r.wantAll(r.vision.Requests()[i].Prompt, "\nSummary: ", "\nText: ")
		r.wantAll(printed, `\n  first line\nText: second`)
		if strings.Contains(printed, "a text editor") == (task == analyze.ReadText) {
			t.Errorf("%s gave %s", task, printed)
		}
	}
	r.wantCalls(3, 0)
}

func TestALoopEarnsNoDeeperPass(t *testing.T) {
	r := start(t, oneDescriber)
	r.vision.Always(fake.Answer{Text: "Summary: a table\nText:\n" + strings.Repeat("| 0 | none |\n", 900), CutOff: true})
	if told := r.told(chat(inline(newImage()))); strings.Count(told, "| none |") != 3 || !strings.Contains(told, "Cut off") {
		t.Errorf("told: %s", told)
	}
	r.wantCalls(1, 0)
}

func TestADeeperPassThatGoesWrongLeavesTheFirst(t *testing.T) {
	for _, deep := range []func(fake.Call) string{
		func(fake.Call) string { return noCredit },
		func(call fake.Call) string { return call.Prompt },
	} {
		r := start(t, oneDescriber)
		r.vision.Respond(func(call fake.Call) fake.Answer {
			if call.N == 1 {
				return fake.Answer{Text: "Summary: a chart\nMeaning: it rises\n[needs a deeper pass]"}
			}
			return fake.Answer{Text: deep(call)}
		})
		r.wantAll(r.told(chat(inline(newImage()))), "it rises")
	}
}

func TestLimitsAreLearntInBothModes(t *testing.T) {
	var running atomic.Int32
	for name, test := range map[string]struct {
		image  func() []byte
		refuse func(fake.Call) fake.Answer
	}{
		"one call at a time": {newImage, func(fake.Call) fake.Answer {
			defer running.Add(-1)
			if running.Add(1) > 1 {
				return fake.Answer{Status: 429, Message: "slow down"}
			}
			time.Sleep(100 * time.Millisecond)
			return fake.Answer{}
		}},
		"a gateway's size": {func() []byte { return testenv.PNG(seeds.Add(1), 300) }, func(call fake.Call) fake.Answer {
			return map[bool]fake.Answer{true: {Status: 413, Raw: "<html>Too Large</html>"}}[len(call.Body) > 60_000]
		}},
		"pixels": {func() []byte { return testenv.Page(1500, 600+int(seeds.Add(1)%300)) }, func(call fake.Call) fake.Answer {
			return map[bool]fake.Answer{true: {Status: 400, Message: "image dimensions exceed 1024"}}[call.Images[0].Width > 1024]
		}},
		"a token cap": {newImage, func(call fake.Call) fake.Answer {
			return map[bool]fake.Answer{true: {Status: 400, Message: "max_tokens must be in the range [1,1024]"}}[call.MaxTokens > 1024]
		}},
		"thinking": {newImage, func(call fake.Call) fake.Answer {
			return map[bool]fake.Answer{true: {Empty: true, Reasoning: "hmm", CutOff: true}}[call.MaxTokens < 8000]
		}},
	} {
		t.Run(name, func(t *testing.T) {
			for _, mode := range []string{twoDescribers, specified} {
				r := start(t, mode)
				r.vision.Respond(test.refuse)
				five := func() string {
					return r.told(chat(inline(test.image()), inline(test.image()), inline(test.image()), inline(test.image()), inline(test.image())))
				}
				first := five()
				learning := r.vision.Calls()
				if told := first + five(); strings.Count(told, `by="eyes"`) != 10 {
					t.Errorf("told: %s", told)
				}
				r.wantCalls(learning+5, 0)
			}
		})
	}
}

func TestWhenNothingHelpsTheRemedyNamesTheSetting(t *testing.T) {
	for setting, answer := range map[string]fake.Answer{
		"imageSize":   {Status: 413},
		"longEdge":    {Status: 400, Message: "the request exceeds the available context size"},
		"maxTokens":   {Empty: true, CutOff: true},
		"concurrency": {Status: 429},
	} {
		r, body := start(t, specified), chat(inline(testenv.PNG(1, 600)))
		r.vision.Always(answer)
		r.wantRefusal(r.post(body), 400, setting)

		// Nothing was kept of it: neither a note for the image, nor a smaller size.
		r.vision.Always(fake.Answer{})
		r.wantAll(r.told(body), describedAs)
		if sent := r.vision.Requests()[r.vision.Calls()-1]; sent.Images[0].Width != 600 || sent.Images[0].MIME != "image/png" || sent.MaxTokens != 4096 {
			t.Errorf("after %s, %d tokens were asked for a %s of %d", setting, sent.MaxTokens, sent.Images[0].MIME, sent.Images[0].Width)
		}
	}
}

func TestALongPageIsTiledWhateverThePreset(t *testing.T) {
	for _, preset := range []string{"glm", "doubao"} {
		r := start(t, "describers: [{preset: "+preset+", $VISION}]\n")
		r.wantAll(r.told(chat(inline(testenv.Page(1080, 7200)))), "Part 5 of")
	}
}

func TestOnlyTheServicesWordsAreRewordedAndOnlyForDSH(t *testing.T) {
	r := start(t, "describers: [{name: budget-vl, $VISION}]\nmode: specified\nmodel: budget-vl\n")
	r.vision.Always(fake.Answer{Status: 429, Message: "rate limit"})
	r.wantRefusal(r.post(chat(inline(newImage()))), 400, "budget-vl", "HTTP 429: rate limit")
	r.wantRefusal(r.post(chat(inline(newImage())), asDSH...), 400, "budget-vl", "throttled: pace cap")

	r.configure("describers: [{name: a, baseURL: $PROVIDER, model: m, apiKeyEnv: LOAD_BALANCER_KEY}]\nmode: specified\nmodel: a\n")
	r.wantRefusal(r.post(chat(inline(newImage())), asDSH...), 400, "LOAD_BALANCER_KEY")
}

func TestTheRoutesOwnModelIsReachedAsTheCallerReachesItsProvider(t *testing.T) {
	var paths []string
	r := start(t, noOCR+"routes: {default: {upstream: $PROVIDER, sees: [seer]}}", func(r *rig) {
		gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			paths = append(paths, request.URL.RequestURI()+" "+request.Header.Get("X-Opencode-Session")+" "+request.Header.Get("Idempotency-Key"))
			fmt.Fprint(w, `{"choices":[{"message":{"content":"Summary: a\nText: b"}}]}`)
		}))
		t.Cleanup(gateway.Close)
		r.upstream = gateway.URL
	})
	r.do("POST", "/openai/deployments/blind/chat/completions?api-version=1", chat(inline(newImage())), "X-Opencode-Session", "s", "Idempotency-Key", "k")
	want := []string{"/openai/deployments/seer/chat/completions?api-version=1 s ", "/openai/deployments/blind/chat/completions?api-version=1 s k"}
	if !slices.Equal(paths, want) {
		t.Errorf("the gateway got %q", paths)
	}
}

func TestOCRSaysWhenItStandsInForAFailedModel(t *testing.T) {
	testenv.Tool(t, "tesseract")
	for settings, says := range map[string]bool{oneDescriber: true, "describers: []\n": false} {
		r := start(t, settings)
		r.vision.Always(fake.Answer{Status: 401})
		answer, err := r.ask(analyze.Query{Instructions: "Why?"})
		r.check(err)
		for _, text := range []string{r.told(chat(inline(newImage()))), answer} {
			if !strings.Contains(text, "OCR") || strings.Contains(text, "`dsh-vision doctor`") != says {
				t.Errorf("under %s: %s", settings, text)
			}
		}
	}
}
