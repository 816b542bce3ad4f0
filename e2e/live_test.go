//go:build e2e && live

package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

// liveWords are in liveScreenshot's pixels and in no prompt.
const (
	liveScreenshot = "screenshots/dialog-1.png"
	liveWords      = "unable to save workspace"
)

func TestLiveLlamaCpp(t *testing.T) {
	u := newDSHUser(t)
	model := newTap(t, startLlamaCpp(t))
	u.export("LLAMA_API_KEY", liveKey)
	u.write(dshOwnSettings, fmt.Sprintf(
		"describers: [{baseURL: %q, model: %s, apiKeyEnv: LLAMA_API_KEY, maxTokens: 256, body: {temperature: 0}}]\n", model.url+"/v1", liveModel))
	u.readsThrough(model)
}

func TestLiveOllama(t *testing.T) {
	u := newDSHUser(t)
	model := newTap(t, startOllama(t))
	u.write(dshOwnSettings, fmt.Sprintf("describers: [{api: ollama, baseURL: %q, model: %s, maxTokens: 256}]\n", model.url, liveModel))
	u.readsThrough(model)
}

func TestLiveOllamaIsFound(t *testing.T) {
	u := newDSHUser(t)
	model := newTap(t, startOllama(t))
	u.export("OLLAMA_HOST", model.url)
	u.readsThrough(model)
	u.wasTold(`by="ollama/` + liveModel)
}

// Ollama's OpenAI layer drops the image for a model without an encoder, which then makes something up.
// That layer samples at temperature 1 unless told otherwise, and a reply that happens to have the headings is accepted.
func TestLiveBlindModelsInventionIsNoDescription(t *testing.T) {
	home, model := t.TempDir(), newTap(t, startOllama(t))
	testenv.Write(t, filepath.Join(home, "dsh-vision", "settings.yaml"),
		fmt.Sprintf("describers: [{baseURL: %q, model: %s, maxTokens: 64, body: {temperature: 0}}]\nmode: specified\nmodel: %[2]s\n", model.url+"/v1", liveTextModel))
	analyze := exec.CommandContext(t.Context(), binary, "analyze", testenv.Path("testdata/"+liveScreenshot))
	analyze.Env = testenv.Environ(home)
	printed, err := analyze.CombinedOutput()
	t.Logf("the model said %q, and the command: %s", model.replies(), printed)
	if err == nil || len(model.replies()) == 0 || !strings.Contains(string(printed), "describer "+liveTextModel+" failed") {
		t.Errorf("it ended with %v", err)
	}
}

var framedText = regexp.MustCompile(`(?s)<image_content id="img_.*?</image_content>`)

// readsThrough pastes the screenshot, talks on, and then has a new conversation
// read it with DSH's tool. Only the first turn may call the model.
func (u *dshUser) readsThrough(model *tap) {
	image := testenv.Fixture(u, liveScreenshot)
	u.connect("deepseek-official")
	conversation := u.web().converse("", "deepseek-official", "text")
	conversation.say("What is this?", image)

	first, replies := framedText.FindString(u.lastTurn().Text), model.replies()
	u.Logf("the model said %q, and the provider was told:\n%s", replies, first)
	// OCR would find the same words, so they must also be the model's.
	// Any reply after the first is to a test image, since this model ignores the headings.
	if len(replies) == 0 || len(replies) > 3 || !strings.Contains(first, replies[0]) || !strings.Contains(strings.ToLower(replies[0]), liveWords) {
		u.Fatalf("want a first reply that holds %q and reaches the provider; the model said %q", liveWords, replies)
	}

	conversation.say("And again?")
	u.wasTold(first, "And again?")
	u.succeeds(u.readImage(image))
	u.wasTold(first, "What is in screenshot.png?")
	if later := model.replies(); len(later) != len(replies) {
		u.Errorf("the model was asked again: %q", later)
	}
}

// tap passes calls on to a model server, and keeps the text of each chat reply.
type tap struct {
	url string

	mu    sync.Mutex
	texts []string
}

func newTap(t *testing.T, server string) *tap {
	target, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	tap := &tap{}
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse = tap.keep
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// net/http closes a body once its reply begins, which can break a quick reply off.
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	tap.url = front.URL
	return tap
}

func (t *tap) keep(response *http.Response) error {
	if !strings.Contains(response.Request.URL.Path, "/chat") {
		return nil
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	response.Body = io.NopCloser(bytes.NewReader(body))
	text := gjson.GetBytes(body, "[choices.0.message.content,message.content,error]|0").String()

	t.mu.Lock()
	defer t.mu.Unlock()
	t.texts = append(t.texts, strings.TrimSpace(text))
	return err
}

func (t *tap) replies() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.texts)
}
