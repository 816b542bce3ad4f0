package server

import (
	"regexp"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

// What DSH looks for in a 400, to retry it, blame the key or compact the conversation.
var misleadsDSH = regexp.MustCompile(`(?i)\b(401|403|429)\b|rate.?limit|context|quota|too long`)

func TestSpecifiedMakesOneAttemptForEachRequest(t *testing.T) {
	r, body := start(t, specified), chat(inline(newImage()))
	for i, answer := range []fake.Answer{
		{Status: 500, Message: "boom"},
		{Status: 429, Message: "boom: rate limit reached"},
		{Status: 401, Message: "boom: error 401"},
		{Status: 403, Message: "boom: quota exceeded"},
		{Status: 400, Message: "boom: prompt is too long for the maximum context length"},
	} {
		r.vision.Always(answer)
		got := r.post(body, asDSH...)
		r.wantRefusal(got, 400, "describer eyes", "boom")
		if r.wantCalls(i+1, 0); misleadsDSH.MatchString(got.body) || r.provider.Calls() > 0 {
			t.Errorf("%d requests reached the provider, after: %s", r.provider.Calls(), got.body)
		}
	}
	r.told(chat())
	r.vision.Always(fake.Answer{})
	r.wantAll(r.told(body), describedAs)
}

func TestSpecifiedRefusalIsAnErrorOnceAndThenANote(t *testing.T) {
	r, body := start(t, specified), chat(inline(newImage()))
	r.vision.Always(fake.Answer{Refusal: true})
	r.wantRefusal(r.post(body), 400, "eyes", "Send again")
	note := r.told(body)
	if r.restart(); r.told(body) != note {
		t.Error("the note changed")
	}
	r.wantAll(note, "declined")
	r.wantCalls(1, 0)

	r.configure(twoDescribers + "mode: specified\nmodel: backup\n")
	r.wantAll(r.told(body), `by="backup"`)
}

func TestEachSpecifiedModelHasItsOwnText(t *testing.T) {
	r, body := start(t, specified), chat(inline(newImage()))
	byEyes := r.told(body)
	r.configure(twoDescribers + "mode: specified\nmodel: backup\n")
	r.wantAll(r.told(body), `by="backup"`)
	for _, settings := range []string{specified, "describers: [{$BACKUP}]\n"} {
		if r.configure(settings); r.told(body) != byEyes {
			t.Errorf("the text changed under %s", settings)
		}
	}
	r.wantCalls(1, 1)
}

func TestSpecifiedNamesWhatIsMissing(t *testing.T) {
	for settings, words := range map[string][]string{
		twoDescribers + "mode: specified\nmodel: absent\n":                                                           {"absent", "eyes, backup, ocr"},
		"describers: [{name: a, baseURL: $PROVIDER, model: m, apiKeyEnv: NO_SUCH_KEY}]\nmode: specified\nmodel: a\n": {"NO_SUCH_KEY is not set"},
		noOCR + "mode: specified\nmodel: ocr\n":                                                                      {"ocr", "none"},
	} {
		r := start(t, settings)
		if r.wantRefusal(r.post(chat(inline(testenv.Fixture(t, "screenshots/dialog-1.png")))), 400, words...); r.provider.Calls() > 0 {
			t.Error("the provider was called")
		}
	}
}

func TestSpecifiedSaysToSendAgainAtTheDeadline(t *testing.T) {
	r, body := start(t, specified+"limits: {describing: 50ms}\n"), chat(inline(newImage()))
	release := hold(r.vision)
	r.wantRefusal(r.post(body), 400, "send the message again")
	release()
	testenv.Eventually(t, "it succeeds", func() bool { return r.post(body).status == 200 })
	r.wantCalls(1, 0)
}
