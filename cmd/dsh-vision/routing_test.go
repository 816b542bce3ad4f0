package main

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

const (
	chatPath   = "/v1/chat/completions"
	searchPath = "/v1/tools/search"
	dshAgent   = "deepseek-harness/0.0.1"
)

// post sends a request with a key, and returns the status and the reply.
func (m *machine) post(address, userAgent, key string) string {
	m.Helper()
	request, _ := http.NewRequestWithContext(m.Context(), http.MethodPost, address, strings.NewReader(`{"model":"m","messages":[]}`))
	request.Header.Set("User-Agent", userAgent)
	request.Header.Set("Authorization", "Bearer "+key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		m.Fatal(err)
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(response.Body)
	return response.Status + " " + string(reply)
}

func (m *machine) wantReply(reply string, words ...string) {
	m.Helper()
	for _, want := range words {
		if !strings.Contains(reply, want) {
			m.Errorf("the reply lacks %q: %s", want, reply)
		}
	}
}

func (m *machine) serveInBackground() *testenv.Process {
	return testenv.Serve(m, m.command("serve", "--background"))
}

// seen lists each request that reached a provider, as its path and its key.
func seen(provider *fake.Provider) string {
	var lines []string
	for _, request := range provider.Requests() {
		lines = append(lines, request.Path+" "+strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer "))
	}
	return strings.Join(lines, ", ")
}

func (m *machine) wantSeen(provider *fake.Provider, want string) {
	m.Helper()
	if got := seen(provider); got != want {
		m.Errorf("a provider got %q, want %q", got, want)
	}
}

func TestAServerThatAnAgentStartsDoesNotForgetTheUpstreamFlag(t *testing.T) {
	listen := testenv.FreeAddress()
	m, theirs := newMachine(t, "listen: "+listen), fake.NewProvider(t)
	testenv.Serve(t, m.command("serve", "--upstream", theirs.URL)).Kill()

	server := m.serveInBackground()
	m.wantReply(m.post(server.URL+chatPath, "claude-cli", "theirs"), "400", "nothing was sent", strings.TrimPrefix(theirs.URL, "http://"), "routes.default.upstream")
	m.wantSeen(m.provider, "")

	m.configure(fmt.Sprintf("listen: %s\nroutes: {default: {upstream: %q}}", listen, theirs.URL))
	testenv.Eventually(t, "the remedy works", func() bool { return strings.HasPrefix(m.post(server.URL+chatPath, "claude-cli", "theirs"), "200") })
	m.wantSeen(theirs, chatPath+" theirs")
	m.wantSeen(m.provider, "")
}

func TestAServerThatAnAgentStartsSendsNothingToAProviderThatNobodyChose(t *testing.T) {
	m := newMachine(t, "listen: "+testenv.FreeAddress()+"\nroutes: {}")
	// The default route is DeepSeek's, so the machine's proxy stands in for it.
	start := func(args ...string) *testenv.Process {
		cmd := m.command(args...)
		cmd.Env = append(cmd.Env, "HTTPS_PROXY="+m.provider.URL)
		return testenv.Serve(t, cmd)
	}
	server := start("serve", "--background")
	m.wantReply(m.post(server.URL+chatPath, "claude-cli", "k"), "400", "no setting says which provider")
	m.wantSeen(m.provider, "")
	server.Kill()

	start("serve").Kill() // which is how DeepSeek is chosen
	m.post(start("serve", "--background").URL+chatPath, "claude-cli", "k")
	if requests := m.provider.Requests(); len(requests) == 0 || requests[0].Method != http.MethodConnect {
		t.Errorf("the request was not passed on: %v", requests)
	}
}

func TestDSHsKeyDoesNotFollowTheUpstreamFlag(t *testing.T) {
	m, other := newMachine(t, "listen: "+testenv.FreeAddress()), fake.NewProvider(t)
	m.file("settings.yaml", fmt.Appendf(nil, "llm-deepseek: {baseURL: %q}", m.provider.URL))
	m.prints("", "setup", "--yes", "--dsh-version", "0.1.1")
	server := testenv.Serve(t, m.command("serve", "--upstream", other.URL))
	m.wantReply(m.post(server.URL+chatPath, dshAgent, "of-dsh"), "400", "run `dsh-vision setup` again")
	m.post(server.URL+chatPath, "codex", "of-codex")
	m.wantSeen(other, chatPath+" of-codex")

	m.prints("/r/deepseek-official", "setup", "--yes", "--dsh-version", "0.1.1")
}

func TestDSHsWebSearchGoesWhereItWentBeforeSetup(t *testing.T) {
	m, gateway, second := newMachine(t, "listen: "+testenv.FreeAddress()), fake.NewProvider(t), fake.NewProvider(t)
	profile := func(name string, at *fake.Provider, keyName string) {
		m.file("profiles/"+name+"/cordis.patch.yml", fmt.Appendf(nil, "- {id: llm-deepseek, config: {baseURL: '%s/ds/anthropic', apiKeyEnv: %s}}", at.URL, keyName))
	}
	setUp := func() *testenv.Process {
		m.prints("", "setup", "--yes", "--dsh-version", "0.2.2")
		return m.serveInBackground()
	}
	m.file(".credentials.yaml", []byte("version: 1\nrefs: {FIRST: first, SECOND: second}"))
	profile("web", gateway, "FIRST")
	profile("headless", gateway, "FIRST")
	server := setUp()
	m.post(server.URL+searchPath, dshAgent, "exported")
	m.post(server.URL+"/v1/tools/fetch", "another name", "first")
	m.wantSeen(gateway, searchPath+" exported, /v1/tools/fetch first")
	server.Kill()

	profile("headless", second, "SECOND")
	server = setUp()
	m.post(server.URL+searchPath, dshAgent, "second")
	m.wantReply(m.post(server.URL+searchPath, dshAgent, "neither"), "400", "searchBaseURL")
	m.wantSeen(second, searchPath+" second")
	server.Kill()

	m.file("profiles/web/cordis.patch.yml", []byte("- ["))
	server = m.serveInBackground()
	m.wantReply(m.post(server.URL+searchPath, dshAgent, "first"), "400", "DSH's files cannot be read")
	m.wantSeen(m.provider, "")
	m.post(server.URL+searchPath, "another client", "its-own")
	m.wantSeen(m.provider, searchPath+" its-own")
}

func TestAnExportedKeyIsTheOnlyOneThatTakesItsRoute(t *testing.T) {
	m, gateway := newMachine(t, "listen: "+testenv.FreeAddress()), fake.NewProvider(t)
	setUp := m.command("setup", "claude", "--yes")
	setUp.Env = append(setUp.Env, "ANTHROPIC_BASE_URL="+gateway.URL, "ANTHROPIC_AUTH_TOKEN=of-gateway")
	if _, stderr, err := outputs(setUp); err != nil {
		t.Fatal(stderr)
	}
	m.serveInBackground()
	address := gjson.Get(m.read(".claude/settings.json"), "env.ANTHROPIC_BASE_URL").Str + "/v1/messages"
	m.wantReply(m.post(address, "claude-cli", "of-anthropic"), "400", "dsh-vision setup claude --undo")
	m.post(address, "claude-cli", "of-gateway")
	m.wantSeen(gateway, "/v1/messages of-gateway")
}
