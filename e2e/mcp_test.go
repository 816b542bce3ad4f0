//go:build e2e

package e2e

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

// look is one call of see_image, and what its result should be.
type look struct {
	arguments map[string]string
	fails     bool
	says      string
}

// lookAll makes the calls in one session of the official TypeScript client.
func lookAll(c *client, server []string, looks ...look) {
	c.t.Helper()
	var calls []map[string]string
	for _, look := range looks {
		calls = append(calls, look.arguments)
	}
	encoded, _ := json.Marshal(calls)
	printed, err := c.run(`node "$CLIENTS/mcp.ts" "$@"`, append([]string{string(encoded)}, server...)...)
	if err != nil {
		c.t.Fatalf("ended with %v:\n%s", err, printed)
	}
	lines := strings.Split(strings.TrimSpace(printed), "\n") // the server's log comes first
	session := gjson.Parse(lines[len(lines)-1])
	if got := session.Get(`tools.#.[name,inputSchema.required,annotations.readOnlyHint]`).Raw; got != `[["see_image",["file_path"],true]]` {
		c.t.Errorf("tools: %s", got)
	}
	for i, look := range looks {
		result := session.Get(fmt.Sprint("results.", i))
		if result.Get("isError").Bool() != look.fails || !strings.Contains(result.Get("content.0.text").Str, look.says) {
			c.t.Errorf("%v: got %s, want %q", look.arguments, result.Raw, look.says)
		}
	}
}

func (c *client) screenshotID() string {
	sum := sha256.Sum256(c.screenshot)
	return fmt.Sprintf("img_%x", sum[:8])
}

func TestMCPOverStandardIO(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	listener.Close()
	c := newClientWithoutProxy(t, fmt.Sprintf("listen: %s\nroutes: {default: {upstream: %q}}\n", address, testenv.Nowhere))
	c.env = append(c.env, "EYES_KEY="+c.vision.Key)
	t.Cleanup(func() {
		if printed, err := c.run(`"$1" stop`, binary); err != nil {
			t.Errorf("stop ended with %v:\n%s", err, printed)
		}
	})
	c.write("other.png", string(testenv.PNG(1, 200)))
	c.write(".private/secret.png", string(testenv.PNG(2, 200)))

	file, id := c.path("screenshot.png"), c.screenshotID()
	lookAll(c, []string{binary, "mcp"},
		look{arguments: map[string]string{"file_path": file}, says: "fake description 1 "},
		look{arguments: map[string]string{"file_path": id}, says: "fake description 1 "},
		look{arguments: map[string]string{"file_path": id, "question": "按钮是什么颜色？", "region": "0,0,0.5,0.5"}, says: "fake description 2 "},
		look{arguments: map[string]string{"file_path": file, "compare_with": c.path("other.png")}, says: "fake description 3 "},
		look{arguments: map[string]string{"file_path": c.path(".private/secret.png")}, fails: true, says: "allowedImageDirs"},
		look{arguments: map[string]string{"file_path": "screenshot.png"}, fails: true, says: "absolute path"},
		look{arguments: map[string]string{"file_path": file, "task": "paint"}, fails: true, says: "glance"},
	)

	calls := c.vision.Requests()
	if len(calls) != 3 {
		t.Fatalf("the describer was asked %d times, want 3", len(calls))
	}
	zoomed := slices.ContainsFunc(calls[1].Images, func(image fake.Image) bool { return !bytes.Equal(image.Data, calls[0].Images[0].Data) })
	if !strings.Contains(calls[1].Prompt, "按钮是什么颜色？") || !zoomed || len(calls[2].Images) != 2 {
		t.Errorf("zoomed: %v; %d images to compare; the question's prompt:\n%s", zoomed, len(calls[2].Images), calls[1].Prompt)
	}
	testenv.Eventually(t, "the server answers, with the session over", func() bool {
		health, err := http.Get("http://" + address + "/_vision/health")
		return err == nil && health.Body.Close() == nil
	})
}

func TestAgentLooksAgainThroughMCP(t *testing.T) {
	eachAgent(t, "", func(t *testing.T, a agent, c *client) {
		program, _, _ := strings.Cut(a.ask, " ")
		for line := range strings.Lines(c.recipe("Looking again")) {
			if strings.HasPrefix(line, program) {
				c.mustPrint(line, "vision")
			}
		}
		call := map[string]fake.Turn{
			"codex":    {Namespace: "mcp__vision", Tool: "see_image"},
			"claude":   {Tool: "mcp__vision__see_image"},
			"opencode": {Tool: "vision_see_image"},
		}[program]
		c.provider.Respond(func(request fake.Request) fake.Turn {
			if request.ToolResults > 0 || len(request.Tools) == 0 {
				return fake.Turn{}
			}
			turn := call
			turn.Args = map[string]any{"file_path": regexp.MustCompile(`img_[0-9a-f]{16}`).FindString(request.Text), "question": "Which button?"}
			return turn
		})
		if program == "claude" { // it would ask the user
			a.attach += " --allowedTools " + call.Tool
		}
		c.mustPrint(a.attach, fake.DefaultText)
		if !slices.ContainsFunc(c.provider.Requests(), func(request fake.Request) bool { return strings.Contains(request.Text, "fake description 2 ") }) {
			t.Errorf("the answer did not reach the model; the describer was asked %d times", c.vision.Calls())
		}
	})
}

func TestMCPOverHTTPLooksAgainAtWhatTheProxySaw(t *testing.T) {
	c := newClient(t, "")
	runSDK(c, "anthropic")
	id := c.screenshotID()
	if described := c.checkDescribedOnce(); !strings.Contains(described[0].Text, id) {
		t.Fatalf("the model was not told the id %s:\n%s", id, described[0].Text)
	}
	lookAll(c, []string{c.proxyURL + "/_vision/mcp"},
		look{arguments: map[string]string{"file_path": id}, says: "fake description 1 "},
		look{arguments: map[string]string{"file_path": id, "question": "Which button has the focus?"}, says: "fake description 2 "},
		look{arguments: map[string]string{"file_path": c.path("screenshot.png")}, fails: true, says: "only image ids"},
		look{arguments: map[string]string{"file_path": "img_0000000000000000"}, fails: true, says: "img_0000000000000000"},
	)
	if calls := c.vision.Requests(); len(calls) != 2 || !bytes.Equal(calls[1].Images[0].Data, c.screenshot) {
		t.Errorf("%d calls; want a second one, about the original", len(calls))
	}
}
