package backend_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/internal/fake"
)

// memoryGitHub answers in memory for any host, and notes who got which token.
type memoryGitHub struct {
	grant string // more fields of the token reply

	mu     sync.Mutex
	issued int
	log    []string
}

func (g *memoryGitHub) RoundTrip(request *http.Request) (*http.Response, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.log = append(g.log, request.URL.Host+" "+request.Header.Get("Authorization"))
	body := `{"choices":[{"message":{"content":"Summary: a"}}]}`
	if request.Method == http.MethodGet {
		g.issued++
		body = fmt.Sprintf(`{"token":"short-%d","expires_at":%d%s}`, g.issued, time.Now().Add(30*time.Minute).Unix(), g.grant)
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(body))}, nil
}

func (g *memoryGitHub) config(baseURL string) backend.Config {
	return backend.Config{API: "copilot", BaseURL: baseURL, Model: "m", Key: "account", Transport: g}
}

func TestCopilotTokenIsSharedAndRenewedBeforeItExpires(t *testing.T) {
	for grant, lifetime := range map[string]time.Duration{`,"refresh_in":1500`: 25 * time.Minute, "": 30 * time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			github := &memoryGitHub{grant: grant}
			model := connect(t, github.config(""))
			for i, pause := range []time.Duration{0, lifetime - 2*time.Minute, 90 * time.Second} {
				time.Sleep(pause)
				var calls sync.WaitGroup
				for range 8 {
					calls.Go(func() {
						if _, err := model.Ask(t.Context(), oneImage()); err != nil {
							t.Error(err)
						}
					})
				}
				calls.Wait()
				if want := []int{1, 1, 2}[i]; github.issued != want || !strings.HasSuffix(github.log[len(github.log)-1], fmt.Sprint("short-", want)) {
					t.Errorf("round %d: %d tokens, want %d: %v", i, github.issued, want, github.log)
				}
			}
		})
	}
}

func TestCopilotTokensGoOnlyWhereTheyBelong(t *testing.T) {
	for _, test := range []struct{ github, endpoint, want string }{
		{"api.github.com", "", "api.githubcopilot.com"},
		{"api.github.com", "https://api.business.githubcopilot.com", "api.business.githubcopilot.com"},
		{"api.acme.ghe.com", "https://copilot-api.acme.ghe.com", "copilot-api.acme.ghe.com"},
		{"api.acme.ghe.com", "https://copilot-api.other.ghe.com", ""},
		{"api.acme.ghe.com", "", ""},
		{"api.github.com", "http://api.githubcopilot.com", ""},
		{"api.github.com", "https://api.githubcopilot.com.example.test", ""},
	} {
		github := &memoryGitHub{grant: `,"endpoints":{"api":"` + test.endpoint + `"}`}
		_, err := ask(t, github.config("https://"+test.github))
		want := []string{test.github + " token account"}
		if test.want != "" {
			want = append(want, test.want+" Bearer short-1")
		}
		if fmt.Sprint(github.log) != fmt.Sprint(want) || (err == nil) != (test.want != "") {
			t.Errorf("%q: sent %q with error %v, want %q", test.endpoint, github.log, err, want)
		}
	}
}

func TestCopilotReplacesARevokedToken(t *testing.T) {
	d := newDescriber(t, "copilot")
	d.service.Respond(func(call fake.Call) fake.Answer {
		if call.N == 1 {
			return fake.Answer{}
		}
		return fake.Answer{Status: http.StatusUnauthorized}
	})
	model := connect(t, d.Config)
	var kinds []backend.Kind
	for range 3 {
		_, err := model.Ask(t.Context(), oneImage())
		if failed, ok := errors.AsType[*backend.Error](err); ok {
			kinds = append(kinds, failed.Kind)
		}
	}
	calls := d.service.Requests()
	if fmt.Sprint(kinds) != "[busy denied]" || calls[1].Header.Get("Authorization") == calls[2].Header.Get("Authorization") {
		t.Errorf("got %v, want a retry with a new token and then a denial", kinds)
	}
}

func TestCopilotAsksNewerModelsThroughResponses(t *testing.T) {
	d := newDescriber(t, "copilot")
	d.service.Model, d.Model = "gpt-6-luna", "gpt-6-luna"
	mustAsk(t, d.Config)
}

func TestCopilotSaysHowToSignIn(t *testing.T) {
	d := newDescriber(t, "copilot")
	for _, d.Key = range []string{"", "ghu_signed_out"} {
		mustFail(t, d.Config, backend.Denied, "dsh-vision login copilot")
	}
}

func TestCopilotLogin(t *testing.T) {
	for last, want := range map[string]string{
		`{"access_token":"ghu_token","token_type":"bearer"}`: "ghu_token",
		`{"error":"access_denied"}`:                          "declined",
		`{"error":"expired_token"}`:                          "run the command again",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			var shown string
			account, err := backend.CopilotLogin(t.Context(), fake.NewGitHubLogin(t, `{"error":"authorization_pending"}`, last), func(_, code string) { shown = code })
			if token := account.Token; shown != fake.UserCode || (token == "") == (err == nil) || !strings.Contains(fmt.Sprint(token, err), want) {
				t.Errorf("showed %q, got %q and %v", shown, token, err)
			}
		})
	}
}
