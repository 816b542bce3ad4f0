//go:build e2e

package e2e

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

const clientKey = "sk-the-clients-own-key"

// client is a user's machine with an empty home, a screenshot in it, and the
// agents and SDKs of clients/agents installed.
type client struct {
	t          *testing.T
	home       string
	screenshot []byte
	env        []string
	profile    string // shell lines that run before each command

	vision   *fake.Vision
	provider *fake.Provider
	proxyURL string
}

// newClient also starts the proxy. Its one describer is named eyes.
func newClient(t *testing.T, settings string) *client {
	t.Helper()
	c := newClientWithoutProxy(t, settings)
	c.proxyURL = serve(t, c.home, c.provider.URL, "EYES_KEY="+c.vision.Key).URL
	return c
}

func newClientWithoutProxy(t *testing.T, settings string) *client {
	t.Helper()
	clients := testenv.Path("e2e/clients/agents")
	if _, err := os.Stat(filepath.Join(clients, "node_modules")); err != nil {
		testenv.Missing(t, "the agents are not installed: run make e2e")
	}
	testenv.Tool(t, "node")
	home, err := filepath.EvalSymlinks(t.TempDir()) // macOS's is a link, which agents take for another folder
	if err != nil {
		t.Fatal(err)
	}
	c := &client{
		t: t, home: home, screenshot: testenv.Fixture(t, "screenshots/dialog-1.png"),
		vision: fake.NewVision(t, "openai"), provider: fake.NewProvider(t),
	}
	c.write("screenshot.png", string(c.screenshot))
	c.write("dsh-vision/settings.yaml", settings+fmt.Sprintf(
		"describers: [{name: eyes, api: openai, baseURL: %q, model: %s, apiKeyEnv: EYES_KEY}]\n", c.vision.URL, c.vision.Model))

	// Whatever a client tries to send off the machine stops here.
	wall := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("the client tried to reach %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(wall.Close)
	c.env = append(testenv.Environ(home),
		"PATH="+filepath.Join(clients, "node_modules", ".bin")+string(os.PathListSeparator)+os.Getenv("PATH"),
		"CLIENTS="+clients, "DEEPSEEK_API_KEY="+clientKey, "NODE_NO_WARNINGS=1",
		"HTTP_PROXY="+wall.URL, "HTTPS_PROXY="+wall.URL, "NO_PROXY=127.0.0.1", "NODE_USE_ENV_PROXY=1",
	)
	return c
}

func (c *client) path(name string) string { return filepath.Join(c.home, name) }

func (c *client) write(name, text string) { testenv.Write(c.t, c.path(name), text) }

// read returns a file of the home, or "" if there is none.
func (c *client) read(name string) string {
	text, _ := os.ReadFile(c.path(name))
	return string(text)
}

// recipe returns the first code block under a heading of docs/agents.md.
func (c *client) recipe(heading string) string {
	c.t.Helper()
	page, err := os.ReadFile(testenv.Path("docs/agents.md"))
	block := regexp.MustCompile("(?s)\n##+ " + heading + "\n.*?```\\w+\n(.*?)```").FindSubmatch(page)
	if block == nil {
		c.t.Fatalf("docs/agents.md has no recipe for %s (%v)", heading, err)
	}
	return strings.ReplaceAll(string(block[1]), "http://127.0.0.1:3081", c.proxyURL)
}

// run runs a shell command in the home, and returns all that it printed.
func (c *client) run(command string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute) // not the test's: cleanups run commands too
	defer cancel()
	shell := exec.CommandContext(ctx, "sh", append([]string{"-c", c.profile + "exec " + command, "sh"}, args...)...)
	shell.Dir, shell.Env, shell.WaitDelay = c.home, c.env, time.Second
	printed, err := shell.CombinedOutput()
	return string(printed), err
}

func (c *client) mustPrint(command, words string) {
	c.t.Helper()
	if printed, err := c.run(command); err != nil || !strings.Contains(printed, words) {
		c.t.Fatalf("%s ended with %v, and should have printed %q:\n%s", command, err, words, printed)
	}
}

// checkDescribedOnce checks that the provider got the screenshot's one
// description with the client's key, and never the image. It returns the
// requests that held the description.
func (c *client) checkDescribedOnce() (described []fake.Request) {
	c.t.Helper()
	calls := c.vision.Requests()
	if len(calls) != 1 || len(calls[0].Images) != 1 {
		c.t.Fatalf("the describer was asked %d times, want once, about one image", len(calls))
	}
	sample := base64.StdEncoding.EncodeToString(calls[0].Images[0].Data)[100:160]
	for _, request := range c.provider.Requests() {
		if request.Images > 0 || strings.Contains(string(request.Body), sample) {
			c.t.Errorf("the image reached the provider at %s", request.Path)
		}
		if strings.Contains(request.Text, "fake description 1 ") {
			described = append(described, request)
		}
	}
	if len(described) == 0 {
		c.t.Fatal("the description never reached the provider")
	}
	if headers := fmt.Sprint(described[0].Header); !strings.Contains(headers, clientKey) || strings.Contains(headers, c.vision.Key) {
		c.t.Errorf("the provider should get the client's key and no other: %s", headers)
	}
	return described
}
