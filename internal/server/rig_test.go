package server

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/internal/app"
	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
	"github.com/dsh-vision/dsh-vision/settings"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

func TestMain(m *testing.M) {
	os.Setenv("OLLAMA_HOST", testenv.Nowhere)
	m.Run()
}

// Pieces of settings. $VISION and $BACKUP stand for the rig's vision services.
const (
	oneDescriber  = "describers: [{name: eyes, $VISION}]\n"
	twoDescribers = "describers: [{name: eyes, $VISION}, {name: backup, $BACKUP}]\n"
	specified     = twoDescribers + "mode: specified\nmodel: eyes\n"
	noOCR         = "ocr: {engine: tesseract, languages: [none]}\n"
)

// rig is the whole product on loopback, between fakes. At its provider only the model "seer" sees.
type rig struct {
	*testing.T
	home           dsh.Home
	provider       *fake.Provider
	upstream       string
	vision, backup *fake.Vision
	log            testenv.Output

	app  *app.App
	url  string
	stop func()
}

func start(t *testing.T, yaml string, prepare ...func(*rig)) *rig {
	t.Helper()
	r := &rig{T: t, home: dsh.Home(t.TempDir()), provider: fake.NewProvider(t, "seer"), vision: fake.NewVision(t, "openai"), backup: fake.NewVision(t, "anthropic")}
	r.upstream = r.provider.URL
	for _, step := range prepare {
		step(r)
	}
	r.saveKey("VISION_KEY", r.vision.Key)
	r.saveKey("BACKUP_KEY", r.backup.Key)
	r.write(yaml)
	r.serve()
	t.Cleanup(func() {
		if r.stop(); t.Failed() {
			t.Log(r.log.String())
		}
	})
	return r
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) saveKey(name, key string) { r.check(settings.SaveKey(r.home, name, key)) }

func (r *rig) write(yaml string) {
	if !strings.Contains(yaml, "routes:") {
		yaml += "routes: {default: {upstream: $PROVIDER, sees: ['seer*']}}\n"
	}
	testenv.Write(r, settings.OwnFile(r.home), strings.NewReplacer(
		"$PROVIDER", fmt.Sprintf("%q", r.upstream),
		"$VISION", fmt.Sprintf("baseURL: %q, model: %q, apiKeyEnv: VISION_KEY", r.vision.URL, r.vision.Model),
		"$BACKUP", fmt.Sprintf("api: anthropic, baseURL: %q, model: %q, apiKeyEnv: BACKUP_KEY", r.backup.URL, r.backup.Model),
	).Replace(yaml))
}

func (r *rig) configure(yaml string) {
	r.write(yaml)
	r.check(r.app.Reload())
}

func (r *rig) serve() {
	r.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	metrics := NewMetrics()
	a, err := app.Open(ctx, app.Options{Sources: settings.Sources{Home: r.home}, Log: slog.New(slog.NewTextHandler(&r.log, nil)), Observer: metrics})
	r.check(err)
	listener, err := Listen(ctx, "127.0.0.1:0")
	r.check(err)
	ended := make(chan error)
	go func() { ended <- New(a, metrics, "test").Serve(ctx, listener) }()
	r.app, r.url, r.stop = a, "http://"+listener.Addr().String(), func() {
		cancel()
		r.check(<-ended)
		r.check(a.Close())
	}
}

func (r *rig) restart() {
	r.stop()
	r.serve()
}

func (r *rig) forget(id string) {
	r.Helper()
	_, err := r.app.Engine.Forget(r.Context(), id)
	r.check(err)
}

type reply struct {
	status int
	header http.Header
	body   string
}

func (r reply) message() string { return gjson.Get(r.body, "error.message").Str }

// client leaves no idle connection for a stopping server to wait on.
var client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true, DisableCompression: true}}

func (r *rig) request(ctx context.Context, method, path, body string, headers ...string) *http.Request {
	request, err := http.NewRequestWithContext(ctx, method, r.url+path, strings.NewReader(body))
	r.check(err)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer callers-key")
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	return request
}

func (r *rig) do(method, path, body string, headers ...string) reply {
	r.Helper()
	response, err := client.Do(r.request(r.Context(), method, path, body, headers...))
	if err != nil {
		r.Error(err)
		return reply{}
	}
	defer response.Body.Close()
	read, err := io.ReadAll(response.Body)
	if err != nil {
		r.Error(err)
	}
	return reply{response.StatusCode, response.Header, string(read)}
}

const chatPath = "/v1/chat/completions"

func (r *rig) post(body string, headers ...string) reply {
	r.Helper()
	return r.do(http.MethodPost, chatPath, body, headers...)
}

// told sends a request that must succeed, and returns what the provider was told.
func (r *rig) told(body string, headers ...string) string {
	r.Helper()
	if got := r.post(body, headers...); got.status != http.StatusOK {
		r.Fatalf("status %d: %s", got.status, got.body)
	}
	return r.last().Text
}

func (r *rig) last() fake.Request {
	requests := r.provider.Requests()
	return requests[len(requests)-1]
}

func (r *rig) wantCalls(vision, backup int) {
	r.Helper()
	if r.vision.Calls() != vision || r.backup.Calls() != backup {
		r.Errorf("the describers had %d and %d calls, want %d and %d", r.vision.Calls(), r.backup.Calls(), vision, backup)
	}
}

func (r *rig) wantAll(text string, words ...string) {
	r.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			r.Errorf("%q is missing from:\n%s", word, text)
		}
	}
}

func (r *rig) wantNone(text string, words ...string) {
	r.Helper()
	for _, word := range words {
		if strings.Contains(text, word) {
			r.Errorf("%q must not be in:\n%s", word, text)
		}
	}
}

func (r *rig) wantRefusal(got reply, status int, words ...string) {
	r.Helper()
	if got.status != status {
		r.Errorf("status %d, want %d: %s", got.status, status, got.body)
	}
	r.wantAll(got.message(), words...)
}

type object = map[string]any

func toJSON(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

var seeds atomic.Uint64

func newImage() []byte { return testenv.PNG(seeds.Add(1), 48) }

func encoded(data []byte) string { return base64.StdEncoding.EncodeToString(data) }

func byURL(address string) object {
	return object{"type": "image_url", "image_url": object{"url": address}}
}

func inline(data []byte) object { return byURL("data:image/png;base64," + encoded(data)) }

func chatTo(model string, parts ...object) string {
	parts = append([]object{{"type": "text", "text": "my private question"}}, parts...)
	return toJSON(object{"model": model, "messages": []object{{"role": "user", "content": parts}}})
}

func chat(parts ...object) string { return chatTo("blind", parts...) }

func newImages(count int) (parts []object) {
	for range count {
		parts = append(parts, inline(newImage()))
	}
	return parts
}

// hold makes a vision service keep its calls waiting until the function is called.
func hold(vision *fake.Vision) (release func()) {
	released := make(chan struct{})
	vision.Respond(func(call fake.Call) fake.Answer {
		select {
		case <-released:
		case <-call.Context.Done():
		}
		return fake.Answer{}
	})
	return func() { close(released) }
}

// describedAs begins what a fake vision service says unless it is scripted.
const describedAs = "fake description"
