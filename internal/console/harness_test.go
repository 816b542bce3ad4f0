package console

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/app"
	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
	"github.com/dsh-vision/dsh-vision/settings"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

type object = map[string]any

// rig is a console with two vision services. In the texts that it is given,
// $A and $B stand for their addresses and $MODEL for their model.
type rig struct {
	testing.TB
	*app.App
	a, b     *fake.Vision
	home     dsh.Home
	handler  http.Handler
	stopping chan struct{}
}

func newRig(t testing.TB, text string) *rig {
	r := &rig{TB: t, a: fake.NewVision(t, "openai"), b: fake.NewVision(t, "openai"), home: dsh.Home(t.TempDir()), stopping: make(chan struct{})}
	r.b.Key = ""
	t.Setenv("OLLAMA_HOST", testenv.Nowhere)
	t.Setenv("DSH_VISION_UPSTREAM", testenv.Nowhere)
	t.Setenv("A_KEY", r.a.Key)
	for _, name := range []string{"OPENAI_API_KEY", "ZHIPUAI_API_KEY", "DEEPSEEK_API_KEY"} {
		t.Setenv(name, "")
	}
	testenv.Write(t, settings.OwnFile(r.home), r.expand(text))
	var err error
	if r.App, err = app.Open(t.Context(), app.Options{Sources: settings.Sources{Home: r.home}, Log: slog.New(slog.DiscardHandler)}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	r.handler = New(Options{App: r.App, Stopping: r.stopping})
	return r
}

const oneDescriber = "describers:\n  - {name: a, baseURL: $A, model: $MODEL, apiKeyEnv: A_KEY}\n"

func (r *rig) expand(text string) string {
	return strings.NewReplacer("$A", r.a.URL, "$B", r.b.URL, "$MODEL", r.a.Model).Replace(text)
}

func (r *rig) file() string {
	text, _ := os.ReadFile(settings.OwnFile(r.home))
	return string(text)
}

func (r *rig) key(name string) string {
	keys, err := settings.LoadKeys(r.home)
	if err != nil {
		r.Fatal(err)
	}
	key, _ := keys.Lookup(name)
	return key
}

func (r *rig) send(method, path, body string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	r.handler.ServeHTTP(response, httptest.NewRequestWithContext(r.Context(), method, pagePath+path, strings.NewReader(r.expand(body))))
	return response
}

// want makes a call that must get a status, and returns the reply.
func (r *rig) want(status int, method, path, body string) gjson.Result {
	r.Helper()
	response := r.send(method, "api/"+path, body)
	if response.Code != status {
		r.Fatalf("%s %s %s: got %d %s; want %d", method, path, body, response.Code, response.Body, status)
	}
	return gjson.ParseBytes(response.Body.Bytes())
}

// current adds the present revision to the members of a JSON object.
func (r *rig) current(members string) string {
	r.Helper()
	return fmt.Sprintf(`{"revision":%q,%s}`, r.want(http.StatusOK, "GET", "settings", "").Get("revision").Str, members)
}

func (r *rig) change(members string) gjson.Result {
	r.Helper()
	return r.want(http.StatusOK, "PATCH", "settings", r.current(members))
}

func (r *rig) refuses(members, words string) {
	r.Helper()
	before := r.file()
	if message := r.want(http.StatusBadRequest, "PATCH", "settings", r.current(members)).Get("error.message").Str; !strings.Contains(message, words) {
		r.Errorf("the error is %q; want %q in it", message, words)
	}
	if r.file() != before {
		r.Errorf("a refused change was written:\n%s", r.file())
	}
}

// pass describes an image as a proxied request does.
func (r *rig) pass(file []byte) describe.Outcome {
	r.Helper()
	caller := describe.Caller{Deadline: time.Now().Add(time.Minute)}
	outcomes, err := r.Engine.Describe(r.Context(), r.Cache.View(r.Context()), caller, []describe.Image{describe.NewImage(file)})
	if err != nil {
		r.Fatal(err)
	}
	return outcomes[0]
}

func encoded(value any) string {
	text, _ := json.Marshal(value)
	return string(bytes.TrimSpace(text))
}
