//go:build e2e

package e2e

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/fake"
)

// agent is a coding agent, set up by hand as docs/agents.md says.
type agent struct {
	name  string
	setUp func(c *client)
	// attach sends the screenshot with a prompt; ask sends a prompt alone.
	attach, ask string
	// The tool that opens an image, and its argument.
	tool, argument string
	// attempts is how many requests it makes of a prompt that gets a 400.
	attempts int
}

// Codex's analytics and its plugin sync would leave the machine.
const quietCodex = "codex exec --skip-git-repo-check -c analytics.enabled=false -c features.plugins=false -c check_for_update_on_startup=false"

var agents = []agent{
	{
		name:   "Codex",
		setUp:  func(c *client) { c.write(".codex/config.toml", c.recipe("Codex")) },
		attach: quietCodex + " Explain. -i screenshot.png",
		ask:    quietCodex + " Explain.",
		tool:   "view_image", argument: "path",
		attempts: 1,
	},
	{
		name: "Claude Code",
		setUp: func(c *client) {
			c.profile = c.recipe("Claude Code") + "export CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1\n"
			c.paste()
		},
		attach: "claude -p --verbose --input-format stream-json --output-format stream-json <pasted.jsonl",
		ask:    "claude -p Explain.",
		tool:   "Read", argument: "file_path",
		attempts: 4, // with fewer of its beta features each time
	},
	{
		name: "OpenCode",
		setUp: func(c *client) {
			c.write("opencode.json", c.recipe("OpenCode"))
			// On its first run it would install its plugin library from npm.
			c.profile = "export OPENCODE_DISABLE_MODELS_FETCH=1 OPENCODE_DISABLE_AUTOUPDATE=1 npm_config_offline=true\n"
		},
		attach: "opencode run Explain. -f screenshot.png",
		ask:    "opencode run Explain.",
		tool:   "read", argument: "filePath",
		attempts: 2, // one is for the session's title
	},
}

// paste writes what Claude Code is given when the screenshot is pasted.
func (c *client) paste() {
	c.write("pasted.jsonl", fmt.Sprintf(`{"type":"user","message":{"role":"user","content":[{"type":"text","text":"Explain."},`+
		`{"type":"image","source":{"type":"base64","media_type":"image/png","data":%q}}]}}`+"\n", base64.StdEncoding.EncodeToString(c.screenshot)))
}

func eachAgent(t *testing.T, settings string, test func(t *testing.T, a agent, c *client)) {
	for _, a := range agents {
		t.Run(a.name, func(t *testing.T) {
			c := newClient(t, settings)
			a.setUp(c)
			test(t, a, c)
		})
	}
}

func TestAgentAttachesAScreenshot(t *testing.T) {
	eachAgent(t, "", func(_ *testing.T, a agent, c *client) {
		c.mustPrint(a.attach, fake.DefaultText)
		c.checkDescribedOnce()
	})
}

func TestAgentOpensAScreenshotWithItsOwnTool(t *testing.T) {
	eachAgent(t, "", func(t *testing.T, a agent, c *client) {
		c.provider.Respond(func(request fake.Request) fake.Turn {
			if request.ToolResults == 0 && slices.Contains(request.Tools, a.tool) {
				return fake.Turn{Tool: a.tool, Args: map[string]any{a.argument: c.path("screenshot.png")}}
			}
			return fake.Turn{}
		})
		c.mustPrint(a.ask, fake.DefaultText)
		if described := c.checkDescribedOnce(); described[0].ToolResults != 1 {
			t.Errorf("the description came with %d tool results", described[0].ToolResults)
		}
	})
}

func TestAgentShowsWhyTheSpecifiedModelFailed(t *testing.T) {
	eachAgent(t, "mode: specified\nmodel: eyes\n", func(t *testing.T, a agent, c *client) {
		c.vision.Always(fake.Answer{Status: 402, Message: "The account is empty."})
		printed, err := c.run(a.attach)
		if err == nil || !strings.Contains(printed, "The account is empty.") {
			t.Errorf("ended with %v:\n%s", err, printed)
		}
		if calls := c.vision.Calls(); calls > a.attempts {
			t.Errorf("the describer was asked %d times", calls)
		}
		for _, request := range c.provider.Requests() {
			if request.API != "" {
				t.Errorf("the provider got %s", request.Path)
			}
		}
	})
}

// Codex's built-in provider opens a WebSocket, whose frames the proxy cannot rewrite.
func TestCodexFallsBackFromItsWebSocket(t *testing.T) {
	c := newClient(t, "")
	c.write(".codex/config.toml", fmt.Sprintf("model = \"deepseek-v4-pro\"\nopenai_base_url = %q\n", c.proxyURL+"/v1"))
	c.profile = "export CODEX_API_KEY=$DEEPSEEK_API_KEY\n"
	c.mustPrint(agents[0].attach, fake.DefaultText)
	c.checkDescribedOnce()
	for _, request := range c.provider.Requests() {
		if request.Header.Get("Upgrade") != "" {
			t.Errorf("an upgrade reached the provider at %s", request.Path)
		}
	}
}
