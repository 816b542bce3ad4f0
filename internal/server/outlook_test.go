package server

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/fake"
)

func TestTheNextImageGoesWhereItIsSaidTo(t *testing.T) {
	// None of these opens a breaker briefly, so no claim can lapse before its image is sent.
	answers := []fake.Answer{{}, {}, {}, {Refusal: true}, {Status: http.StatusTooManyRequests, RetryAfter: time.Hour}}
	seen := map[string]bool{}
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		r := start(t, []string{twoDescribers, specified}[seed%3/2]+noOCR)
		for range 12 {
			answer := answers[random.IntN(len(answers))]
			[]*fake.Vision{r.vision, r.backup}[random.IntN(2)].Respond(func(call fake.Call) fake.Answer {
				if answer.Status == 0 && string(call.Images[0].Data) == string(chain.SampleRequest("", 0).Images[0].Data) {
					return fake.Described(chain.SampleText)
				}
				return answer
			})
			if random.IntN(4) == 0 {
				r.do(http.MethodPost, api+"test", fmt.Sprintf(`{"name":%q,"vision":true}`, []string{"eyes", "backup"}[random.IntN(2)]))
			}
			claim, got := r.get("routes").Get(`routes.#(route=="default")`), ""
			eyes, backup := r.vision.Calls(), r.backup.Calls()
			r.post(chat(inline(newImage())))
			switch {
			case r.vision.Calls() > eyes:
				got = "eyes"
			case r.backup.Calls() > backup:
				got = "backup"
			}
			if got != claim.Get("next").Str {
				t.Fatalf("seed %d: the image went to %q, after the claim %s", seed, got, claim)
			}
			seen[got] = true
		}
	}
	if len(seen) != 3 {
		t.Errorf("only %v were reached", seen)
	}
}

func TestARoutesOwnModelIsShownAsItsAgentFindsIt(t *testing.T) {
	r := start(t, "routes: {default: {upstream: $PROVIDER, sees: [seer]}}\n"+noOCR)
	r.saveKey(r.app.Current().Chain.RoutePlan("").Keyless().Remedy.Values[0].Text, "a-stale-key")
	r.check(r.app.Reload())
	r.provider.Respond(func(request fake.Request) fake.Turn {
		if request.Header.Get("Authorization") != "Bearer callers-key" {
			return fake.Turn{Status: http.StatusUnauthorized, Message: "who are you"}
		}
		return fake.Turn{Text: fake.Described("seen").Text}
	})
	states := func(want string) {
		t.Helper()
		r.do(http.MethodPost, api+"doctor", "")
		status := r.get("status")
		if got := status.Get("[routes.#.state,checks.#(topic==\"describers\")#.level]").Raw; got != want {
			t.Errorf("got %s; want %s, in %s", got, want, status)
		}
		r.wantNone(status.Raw+fmt.Sprintf("%+v", r.app.Current().Chain.RoutePlan("default").Models(t.Context())), "callers-key")
	}
	r.wantAll(r.told(chat(inline(newImage()))), "seen")
	states(`[["ready","degraded"],["warning","ok"]]`)

	r.provider.Respond(func(request fake.Request) fake.Turn {
		if request.Model == "seer" {
			return fake.Turn{Status: http.StatusUnauthorized, Message: "out of credit"}
		}
		return fake.Turn{}
	})
	r.told(chat(inline(newImage())))
	r.wantAll(r.get("routes").Get("routes.0.faults.0").Raw, "out of credit", "the agent's own key")
}

func TestImagesThatReachTheProviderAreNotSaidToStayHere(t *testing.T) {
	r := start(t, "describers: []\nroutes: {default: {upstream: $PROVIDER, sees: ['*']}}\n")
	r.told(chatTo("seer", inline(newImage())))
	if summary := r.get("routes").Get("routes.0.summary"); r.last().Images != 1 || summary.Get("code").Str != "unless_seen" {
		t.Errorf("the provider got %d images, and the summary is %s", r.last().Images, summary)
	}
}

func TestWhatAModelSaidOfAnImageStaysOutOfTheStatus(t *testing.T) {
	r, file := start(t, twoDescribers), newImage()
	r.vision.Respond(func(call fake.Call) fake.Answer {
		if call.N == 1 {
			return fake.Answer{Text: "I cannot help with a picture of Jane Roe's passport."}
		}
		return fake.Described(chain.SampleText)
	})
	r.told(chat(inline(file)))
	status := r.get("status").Raw
	r.wantAll(status, "declined an image")
	r.wantNone(status, "Jane Roe")
}
