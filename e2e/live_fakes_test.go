//go:build e2e && live

package e2e

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

type object = map[string]any

// probe is a request for a real server and for its fake.
type probe struct {
	name string
	path string
	key  string
	body object // nil: a GET
	// status is what both must answer.
	status int
	// same is a gjson path to what must be equal in two good replies.
	same string
}

func TestLiveLlamaCppAgreesWithItsFake(t *testing.T) {
	double := fake.NewVision(t, "llama.cpp")
	double.Key = liveKey
	double.Always(fake.Answer{CutOff: true})
	chat := func(model, mime string, image []byte) object {
		address := "data:" + mime + ";base64," + base64.StdEncoding.EncodeToString(image)
		return object{"model": model, "max_tokens": 1, "temperature": 0, "messages": []object{{"role": "user", "content": []object{
			{"type": "image_url", "image_url": object{"url": address}}, {"type": "text", "text": "Describe the image."},
		}}}}
	}
	const path, finish = "/chat/completions", "choices.0.finish_reason"
	png := testenv.Fixture(t, liveScreenshot)
	compare(t, startLlamaCpp(t)+"/v1", double.URL, []probe{
		{"the token limit", path, liveKey, chat(liveModel, "image/png", png), 200, finish},
		{"an unknown model", path, liveKey, chat("no-such-model", "image/png", png), 200, finish},
		{"a wrong key", path, "sk-wrong-key", chat(liveModel, "image/png", png), 401, ""},
		{"a corrupt image", path, liveKey, chat(liveModel, "image/png", png[:100]), 400, ""},
		{"WebP", path, liveKey, chat(liveModel, "image/webp", webP(t)), 400, ""},
	})
}

func TestLiveOllamaAgreesWithItsFake(t *testing.T) {
	double := fake.NewVision(t, "ollama")
	double.Model = liveModel + ":latest"
	double.Always(fake.Answer{CutOff: true})
	chat := func(model, prompt string, images ...[]byte) object {
		return object{
			"model": model, "stream": false, "think": false, "truncate": false, "options": object{"num_predict": 1, "num_ctx": 2048},
			"messages": []object{{"role": "user", "content": prompt, "images": images}},
		}
	}
	const path, prompt, finish = "/api/chat", "Describe the image.", "[done,done_reason]"
	png := testenv.Fixture(t, liveScreenshot)
	compare(t, startOllama(t), double.URL, []probe{
		{"the list", "/api/tags", "", nil, 200, `models.#(name=="smolvlm:latest").[name,capabilities]`},
		{"a vision model", "/api/show", "", object{"model": liveModel}, 200, "capabilities"},
		{"a text model", "/api/show", "", object{"model": liveTextModel}, 200, "capabilities"},
		{"no such model", "/api/show", "", object{"model": "no-such-model"}, 404, ""},
		{"an unknown model", path, "", chat("no-such-model", prompt, png), 404, ""},
		{"an image for a text model", path, "", chat(liveTextModel, prompt, png), 200, finish},
		{"the token limit", path, "", chat(liveModel, prompt), 200, finish},
		{"a full context", path, "", chat(liveModel, strings.Repeat("word ", 3000)), 400, ""},
		{"WebP", path, "", chat(liveModel, prompt, webP(t)), 500, ""},
	})
}

func webP(t *testing.T) []byte {
	image, err := os.ReadFile(testenv.Path("internal/picture/testdata/lossy.webp"))
	if err != nil {
		t.Fatal(err)
	}
	return image
}

// compare wants the fake's errors word for word, and its good replies to hold
// no field that the real ones lack.
func compare(t *testing.T, realURL, fakeURL string, probes []probe) {
	for _, p := range probes {
		t.Run(p.name, func(t *testing.T) {
			const canonical = `@pretty:{"sortKeys":true}`
			want, got := p.send(t, realURL), p.send(t, fakeURL)
			same := p.same
			if p.status != http.StatusOK {
				same = canonical
			}
			if !want.Get(same).Exists() || got.Get(same).Raw != want.Get(same).Raw || !fitsShape(got, want) {
				t.Errorf("the server said\n%.2000s\nand the fake\n%s", want.Raw, got.Raw)
			}
		})
	}
}

func (p probe) send(t *testing.T, server string) gjson.Result {
	method, body := http.MethodGet, []byte(nil)
	if p.body != nil {
		method = http.MethodPost
		body, _ = json.Marshal(p.body) // it holds only plain values
	}
	request, err := http.NewRequestWithContext(t.Context(), method, server+p.path, bytes.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + p.key}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != p.status {
		t.Fatalf("%s answered %s and %v, want %d:\n%s", server, response.Status, err, p.status, reply)
	}
	return gjson.ParseBytes(reply)
}

// fitsShape reports whether whole has each field of part, with the same type.
// Of a list it compares the last item, since the fake's first model is a cloud entry.
func fitsShape(part, whole gjson.Result) bool {
	if part.IsArray() {
		const last = "@reverse.0"
		return whole.IsArray() && fitsShape(part.Get(last), whole.Get(last))
	}
	for name, value := range part.Map() {
		if !fitsShape(value, whole.Get(gjson.Escape(name))) {
			return false
		}
	}
	return whole.Exists() && part.Type == whole.Type
}
