package backend_test

import (
	"io"
	"net/http"
	"slices"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/describe/backend"
)

func TestOllamaAddress(t *testing.T) {
	for host, want := range map[string]string{
		"":                       "http://127.0.0.1:11434",
		"0.0.0.0":                "http://127.0.0.1:11434",
		":8080":                  "http://127.0.0.1:8080",
		"::":                     "http://[::1]:11434",
		"[::]:9":                 "http://[::1]:9",
		"[fd00::1]":              "http://[fd00::1]:11434",
		` "gpu-box" `:            "http://gpu-box:11434",
		"http://gpu-box":         "http://gpu-box:80",
		"https://gpu-box/llm/":   "https://gpu-box:443/llm",
		"http://0.0.0.0:11434/":  "http://127.0.0.1:11434",
		"gpu-box:port":           "",
		"gpu-box:70000":          "",
		"unix:///run/ollama.txt": "",
		"two words":              "",
	} {
		if got, err := backend.OllamaAddress(host); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q and %v, want %q", host, got, err, want)
		}
	}
}

func TestOllamaModelsAreLocalAndSee(t *testing.T) {
	d := newDescriber(t, "ollama")
	if got, err := backend.OllamaModels(t.Context(), d.BaseURL); err != nil || !slices.Equal(got, []string{d.Model}) {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestNewerOllamaListsCapabilities(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/api/tags" {
			t.Errorf("asked %s", r.URL.Path)
		}
		_, _ = io.WriteString(w, `{"models":[{"name":"text","capabilities":["completion"]},{"name":"eyes","capabilities":["completion","vision"]}]}`)
	})
	if got, err := backend.OllamaModels(t.Context(), address); err != nil || !slices.Equal(got, []string{"eyes"}) {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestOlderOllamaIsAskedAboutEachModel(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		question, _ := io.ReadAll(r.Body)
		reply, known := map[string]string{
			"/api/tags":       `{"models":[{"name":"zed"},{"name":"broken"},{"name":"text"},{"name":"alias"},{"name":"big:235b-cloud"},{"name":"abe"}]}`,
			"/api/showzed":    `{"capabilities":["vision"]}`,
			"/api/showabe":    `{"capabilities":["completion","vision"]}`,
			"/api/showtext":   `{"capabilities":["completion"]}`,
			"/api/showalias":  `{"capabilities":["vision"],"remote_host":"https://ollama.com"}`,
			"/api/showbroken": `{"error":"bad manifest"}`,
		}[r.URL.Path+gjson.GetBytes(question, "model").Str]
		if !known {
			t.Errorf("asked %s %s", r.URL.Path, question)
		}
		_, _ = io.WriteString(w, reply)
	})
	if got, err := backend.OllamaModels(t.Context(), address+"/"); err != nil || !slices.Equal(got, []string{"abe", "zed"}) {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestOllamaGetsNoImageForACloudOrTextModel(t *testing.T) {
	d := newDescriber(t, "ollama")
	for model, words := range map[string]string{"a-remote-model": "cloud", "big:Cloud": "cloud", "a-text-model": "takes no images"} {
		d.Model = model
		mustFail(t, d.Config, backend.Misconfigured, words)
	}
	if d.service.Calls() != 0 {
		t.Error("an image was sent")
	}
}

func TestOllamaMayNotDropTheImageFromAFullContext(t *testing.T) {
	d := newDescriber(t, "ollama")
	d.Body = map[string]any{"options": map[string]any{"num_ctx": 1}}
	mustFail(t, d.Config, backend.Misconfigured, "context length")
	if shift := gjson.GetBytes(d.service.Requests()[0].Body, "shift"); shift.Type != gjson.False {
		t.Errorf("shift is %q, so a long reply may push the image out", shift.Raw)
	}
}

func TestOllamaNeedsNoAddressOrModelAndIsGivenRoom(t *testing.T) {
	d := newDescriber(t, "ollama")
	t.Setenv("OLLAMA_HOST", d.BaseURL)
	for _, limit := range []int{500, 8192, 20000} {
		mustAsk(t, backend.Config{API: "ollama", MaxTokens: limit})
	}
	var got []string
	for _, call := range d.service.Requests() {
		got = append(got, gjson.GetBytes(call.Body, "[options.num_ctx,think]").Raw)
	}
	if want := []string{"[16384,false]", "[16384,false]", "[32768,false]"}; !slices.Equal(got, want) {
		t.Errorf("context and thinking: %v, want %v", got, want)
	}
}
