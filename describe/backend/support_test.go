package backend_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/internal/catalog"
	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

var webAPIs = slices.DeleteFunc(slices.Clone(catalog.APIs), func(api string) bool { return api == "antigravity" })

// describer is a configuration, and the fake that it points at.
type describer struct {
	backend.Config
	service *fake.Vision
}

func newDescriber(t *testing.T, api string) describer {
	t.Helper()
	if api == "antigravity" {
		return describer{backend.Config{API: api, Model: "flash"}, newFakeWindows(t).model}
	}
	service := fake.NewVision(t, api)
	return describer{backend.Config{API: api, BaseURL: service.URL, Model: service.Model, Key: service.Key}, service}
}

func eachAPI(t *testing.T, apis []string, test func(t *testing.T, d describer)) {
	for _, api := range apis {
		t.Run(api, func(t *testing.T) { test(t, newDescriber(t, api)) })
	}
}

func connect(t testing.TB, config backend.Config) backend.Backend {
	t.Helper()
	model, err := backend.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func oneImage() backend.Request {
	return backend.Request{Prompt: "Describe it.", Images: []backend.Image{{MIME: "image/png", Data: testenv.PNG(1, 32)}}, MaxTokens: 2000}
}

func ask(t *testing.T, config backend.Config) (backend.Reply, error) {
	t.Helper()
	return connect(t, config).Ask(t.Context(), oneImage())
}

func mustAsk(t *testing.T, config backend.Config) backend.Reply {
	t.Helper()
	reply, err := ask(t, config)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

// mustFail asks, and checks the kind of the failure and words of its message.
func mustFail(t *testing.T, config backend.Config, kind backend.Kind, words string) backend.Error {
	t.Helper()
	reply, err := ask(t, config)
	failed, ok := errors.AsType[*backend.Error](err)
	if !ok {
		t.Fatalf("got %+v and %v, want an error of kind %v", reply, err, kind)
	}
	if failed.Kind != kind || !strings.Contains(failed.Message.Text, words) || reply != (backend.Reply{}) {
		t.Errorf("got %+v and %v %q, want %v with %q", reply, failed.Kind, failed.Message.Text, kind, words)
	}
	return *failed
}

func serve(t testing.TB, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

var noNetwork = transportFunc(func(*http.Request) (*http.Response, error) { return nil, errors.New("network is unreachable") })
