package backend_test

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/internal/catalog"
	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
	"github.com/dsh-vision/dsh-vision/settings"
)

// sent returns the request that a describer makes, which goes nowhere.
func sent(t *testing.T, config backend.Config) (address string, body gjson.Result) {
	t.Helper()
	config.Transport = transportFunc(func(request *http.Request) (*http.Response, error) {
		data, _ := io.ReadAll(request.Body)
		address, body = request.URL.String(), gjson.ParseBytes(data)
		return noNetwork(request)
	})
	mustFail(t, config, backend.Unreachable, "")
	return address, body
}

func TestBaseURLsAsPeoplePasteThem(t *testing.T) {
	for _, test := range [][3]string{
		{"openai", "https://h.test", "https://h.test/chat/completions"},
		{"openai", " https://h.test/v1/ ", "https://h.test/v1/chat/completions"},
		{"openai", "https://h.test/v1/chat/completions", "https://h.test/v1/chat/completions"},
		{"openai", "https://h.test/deployments/d?api-version=1", "https://h.test/deployments/d/chat/completions?api-version=1"},
		{"responses", "https://h.test/v1", "https://h.test/v1/responses"},
		{"anthropic", "https://h.test/anthropic/", "https://h.test/anthropic/v1/messages"},
		{"anthropic", "https://h.test/v1", "https://h.test/v1/messages"},
		{"anthropic", "https://h.test/v1/messages", "https://h.test/v1/messages"},
		{"gemini", "https://h.test", "https://h.test/v1beta/models/m:generateContent"},
		{"gemini", "https://h.test/v1beta/", "https://h.test/v1beta/models/m:generateContent"},
		{"gemini", "https://h.test/v1", "https://h.test/v1/models/m:generateContent"},
		{"ollama", "http://h.test/v1/", "http://h.test/api/show"},
		{"ollama", "http://h.test/api", "http://h.test/api/show"},
	} {
		if got, _ := sent(t, backend.Config{API: test[0], BaseURL: test[1], Model: "m"}); got != test[2] {
			t.Errorf("%s at %q: got %s, want %s", test[0], test[1], got, test[2])
		}
	}
}

func TestBadConfigurationNamesTheField(t *testing.T) {
	for field, config := range map[string]backend.Config{
		"api":            {API: "opneai"},
		"baseURL":        {API: "openai", BaseURL: "h.test/v1", Model: "m"},
		"model":          {API: "anthropic", BaseURL: "https://h.test"},
		"maxTokensField": {API: "openai", BaseURL: "https://h.test", Model: "m", MaxTokensField: "tokens"},
		"line break":     {API: "openai", BaseURL: "https://h.test", Model: "m", Key: "sk-first\nsecond"},
		"header":         {API: "openai", BaseURL: "https://h.test", Model: "m", Headers: map[string]string{"X Team": "a"}},
		"projectId":      {API: "antigravity", Antigravity: settings.Antigravity{ProjectID: "../x"}},
	} {
		if _, err := backend.New(config); err == nil || !strings.Contains(err.Error(), field) || strings.Contains(err.Error(), "sk-first") {
			t.Errorf("%s: got %v", field, err)
		}
	}
}

func TestFieldsThatDependOnTheModel(t *testing.T) {
	type fields = map[string]any
	for _, test := range []struct {
		preset, api, model string
		body               fields
		path, want         string // want is JSON; empty: absent
	}{
		{preset: "deepseek", path: "thinking.type", want: `"disabled"`},
		{preset: "deepseek", api: "responses", body: fields{}, path: "reasoning.effort", want: `"none"`},
		{preset: "glm", path: "thinking.type", want: `"disabled"`},
		{preset: "glm", model: "glm-4v-flash", path: "[max_tokens,thinking]", want: "[1024]"},
		{preset: "glm", model: "glm-5.3-flash", path: "[reasoning_effort,thinking]", want: `["low"]`},
		{preset: "qwen", path: "enable_thinking", want: "false"},
		{preset: "qwen", model: "qwen3-vl-235b-a22b-thinking", path: "enable_thinking"},
		{preset: "doubao", path: "thinking.type", want: `"disabled"`},
		{preset: "siliconflow", path: "enable_thinking"},
		{preset: "openrouter", path: "reasoning.enabled", want: "false"},
		{preset: "openai", path: "[reasoning_effort,max_completion_tokens,max_tokens]", want: `["none",2000]`},
		{preset: "openai", model: "gpt-4o", path: "reasoning_effort"},
		{preset: "openai", api: "responses", model: "gpt-6-astra", path: "[reasoning.effort,store]", want: `["low",false]`},
		{preset: "openai", api: "responses", model: "gpt-5.5-pro", path: "reasoning"},
		{preset: "openai", body: fields{"reasoning_effort": "high"}, path: "reasoning_effort", want: `"high"`},
		{preset: "openai", body: fields{"reasoning_effort": nil, "max_completion_tokens": nil}, path: "@keys", want: `["model","messages","stream"]`},
		{preset: "anthropic", path: "output_config.effort", want: `"low"`},
		{preset: "anthropic", model: "claude-haiku-4-5", path: "output_config"},
		{preset: "gemini", path: "generationConfig.thinkingConfig", want: `{"thinkingLevel":"LOW"}`},
		{preset: "gemini", model: "models/gemini-2.5-flash", path: "generationConfig.thinkingConfig", want: `{"thinkingBudget":0}`},
		{
			preset: "gemini", body: fields{"generationConfig": fields{"thinkingConfig": fields{"thinkingBudget": 9}}},
			path: "generationConfig", want: `{"maxOutputTokens":2000,"thinkingConfig":{"thinkingBudget":9}}`,
		},
		{preset: "lmstudio", model: "qwen3.8-flash", path: "[max_tokens,enable_thinking]", want: "[2000]"},
		{preset: "lmstudio", model: "gpt-5.4", path: "[max_completion_tokens,max_tokens,reasoning_effort]", want: "[2000]"},
	} {
		config := presetConfig(t, test.preset)
		config.API, config.Model = cmp.Or(test.api, config.API), cmp.Or(test.model, config.Model)
		if test.body != nil {
			config.Body = test.body
		}
		if _, body := sent(t, config); body.Get(test.path).Raw != test.want {
			t.Errorf("%s %s: %s is %s, want %s", test.preset, config.Model, test.path, body.Get(test.path).Raw, test.want)
		}
	}
}

func presetConfig(t *testing.T, name string) backend.Config {
	t.Helper()
	for _, p := range catalog.Presets {
		if p.Name == name {
			return backend.Config{API: p.API, BaseURL: p.BaseURL, Model: p.Model, MaxTokensField: p.MaxTokensField, Body: p.Body}
		}
	}
	t.Fatalf("no preset %s", name)
	return backend.Config{}
}

func TestPresetForMatchesTheWholeHost(t *testing.T) {
	for address, want := range map[string]string{
		"https://API.deepseek.com:443/anthropic": "deepseek",
		"http://localhost:1234/v1":               "lmstudio",
		"http://127.0.0.1:12345/v1":              "",
		"https://api.deepseek.com.example.test":  "",
		"":                                       "",
	} {
		if preset, found := catalog.At(address); preset.Name != want || found != (want != "") {
			t.Errorf("%q: got %q, want %q", address, preset.Name, want)
		}
	}
}

func TestAnthropicGatewaysGetTheKeyBothWays(t *testing.T) {
	d := newDescriber(t, "anthropic")
	mustAsk(t, d.Config)
	if header := d.service.Requests()[0].Header; header.Get("X-Api-Key") != d.Key || header.Get("Authorization") != "Bearer "+d.Key {
		t.Errorf("headers %v", header)
	}
}

func TestExtraFieldsCannotDropTheImage(t *testing.T) {
	d := newDescriber(t, "openai")
	d.Body = map[string]any{"messages": []any{map[string]any{"role": "user", "content": "hello"}}}
	mustFail(t, d.Config, backend.Misconfigured, "extra body fields")
}

func TestReplyShapesOfParticularServices(t *testing.T) {
	for _, test := range []struct {
		api, body string
		kind      backend.Kind
		text      string // empty: a failure of that kind
	}{
		{api: "openai", body: `{"choices":[{"message":{"content":[{"type":"thinking","text":"x"},{"type":"text","text":"a"},{"type":"text","text":"b"}]}}]}`, text: "ab"},
		{api: "openai", body: "\n\n" + `{"error":null,"created":1.5,"choices":[{"message":{"content":null}},{"message":{"content":"a"}}]}`, text: "a"},
		{api: "openai", body: `{"choices":[{"message":{"content":null,"refusal":"No."}}]}`, kind: backend.Rejected},
		{api: "openai", body: `{"choices":[{"message":{"content":"half"},"finish_reason":"network_error"}]}`, kind: backend.Busy},
		{api: "openai", body: `{"id":"1","choices":[]}`, kind: backend.Empty},
		{api: "responses", body: `{"status":"incomplete","incomplete_details":{"reason":"content_filter"},"output":[]}`, kind: backend.Rejected},
		{api: "responses", body: `{"status":"cancelled","output":[{"type":"message","content":[{"type":"output_text","text":"half"}]}]}`, kind: backend.Busy},
		{api: "anthropic", body: `{"content":[{"type":"text","text":"a"},{"type":"redacted_thinking"},{"type":"text","text":"b"}]}`, text: "ab"},
		{api: "gemini", body: `{"promptFeedback":{"blockReason":"PROHIBITED_CONTENT"}}`, kind: backend.Rejected},
		{api: "gemini", body: `{"candidates":[{"content":{"parts":[{"text":"half"}]},"finishReason":"OTHER"}]}`, kind: backend.Busy},
		{api: "gemini", body: `{"candidates":[{"content":{"parts":[{"text":"a","thought":false},{"text":"b"}]}}]}`, text: "ab"},
		{api: "ollama", body: `{"message":{"content":"half"},"done":false}`, kind: backend.Busy},
	} {
		t.Run(test.api, func(t *testing.T) {
			d := newDescriber(t, test.api)
			if d.service.Always(fake.Answer{Raw: test.body}); test.text == "" {
				mustFail(t, d.Config, test.kind, "")
			} else if reply := mustAsk(t, d.Config); reply.Text != test.text {
				t.Errorf("got %q, want %q", reply.Text, test.text)
			}
		})
	}
}

func TestReplyThatBreaksOffIsUnreachable(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Length", "100")
		_, _ = io.WriteString(w, `{"choices":[`)
	})
	mustFail(t, backend.Config{API: "openai", BaseURL: address, Model: "m"}, backend.Unreachable, "broke off")
}

func TestRedirectWithinTheServiceResendsTheImage(t *testing.T) {
	d := newDescriber(t, "openai")
	service := forwarder(t, d.service)
	d.BaseURL = serve(t, func(w http.ResponseWriter, r *http.Request) {
		if moved, found := strings.CutPrefix(r.URL.Path, "/old"); found {
			_, _ = io.Copy(io.Discard, r.Body)
			http.Redirect(w, r, moved, http.StatusPermanentRedirect)
			return
		}
		service.ServeHTTP(w, r)
	}) + "/old/v1"
	mustAsk(t, d.Config)
}

// forwarder passes any request on to a fake, under the same path.
func forwarder(t *testing.T, service *fake.Vision) http.Handler {
	target, err := url.Parse(strings.TrimSuffix(service.URL, "/v1"))
	if err != nil {
		t.Fatal(err)
	}
	return &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }}
}

// net/http reads the proxy variables once, so the call is made by a new process.
func TestProxyVariablesAreHonoured(t *testing.T) {
	if address := os.Getenv("DESCRIBER_BEHIND_PROXY"); address != "" {
		mustAsk(t, backend.Config{API: "openai", BaseURL: address, Model: "fake-vision"})
		return
	}
	service := fake.NewVision(t, "openai")
	service.Key = ""
	// A server of ours that only answers 404, under a loopback name that net/http does not exempt.
	direct := strings.Replace(serve(t, http.NotFound), "127.0.0.1", "vision.localhost", 1)
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "DESCRIBER_BEHIND_PROXY="+direct+"/v1", "HTTP_PROXY="+serve(t, forwarder(t, service).ServeHTTP), "NO_PROXY=none", "http_proxy=")
	if printed, err := child.CombinedOutput(); err != nil || service.Calls() != 1 {
		t.Errorf("%d calls through the proxy, %v: %s", service.Calls(), err, printed)
	}
}

// BenchmarkAsk shows that a call allocates far less than its image's size.
func BenchmarkAsk(b *testing.B) {
	address := serve(b, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(w, `{"choices":[{"message":{"content":"Summary: noise"}}]}`)
	})
	model := connect(b, backend.Config{API: "openai", BaseURL: address, Model: "m"})
	request := backend.Request{Prompt: "Describe it.", Images: []backend.Image{{MIME: "image/png", Data: testenv.PNG(1, 410)}}}
	b.SetBytes(int64(len(request.Images[0].Data)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := model.Ask(b.Context(), request); err != nil {
			b.Fatal(err)
		}
	}
}
