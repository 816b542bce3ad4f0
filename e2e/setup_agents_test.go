//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/daemon"
	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

// gatewayUser is how someone has an agent behind a gateway, before setup.
type gatewayUser struct {
	files   map[string]string
	profile string
	// seeImage is a call of the tool, by the name that the agent gives it.
	seeImage fake.Turn
}

var gatewayUsers = map[string]gatewayUser{
	"claude": {
		files: map[string]string{".claude/settings.json": "\ufeff{\r\n\t\"env\": {\r\n" +
			"\t\t\"ANTHROPIC_BASE_URL\": \"$GATEWAY/anthropic\",\r\n\t\t\"ANTHROPIC_AUTH_TOKEN\": \"" + clientKey + "\",\r\n" +
			"\t\t\"ANTHROPIC_MODEL\": \"deepseek-v4-pro\"\r\n\t},\r\n\t\"permissions\": {\"allow\": [\"mcp__vision__see_image\"]}\r\n}\r\n"},
		profile:  "export CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1\n",
		seeImage: fake.Turn{Tool: "mcp__vision__see_image"},
	},
	"codex": {
		files: map[string]string{
			".codex/config.toml": `# my settings
model = "deepseek-v4-pro"
model_provider = "gateway"
model_catalog_json = "~/.codex/models.json"

[model_providers.gateway]
name = "Gateway"
base_url = "$GATEWAY/v1" # at work
env_key = "DEEPSEEK_API_KEY"
`,
			".codex/models.json": `{"models": [{
    "slug": "deepseek-v4-pro", "display_name": "Pro", "base_instructions": "Help.", "priority": 1, "visibility": "list",
    "supported_in_api": true, "supported_reasoning_levels": [], "shell_type": "shell_command", "support_verbosity": false,
    "truncation_policy": {"mode": "tokens", "limit": 10000}, "experimental_supported_tools": [],
    "input_modalities": ["text"]
}]}`,
		},
		seeImage: fake.Turn{Namespace: "mcp__vision", Tool: "see_image"},
	},
	"opencode": {
		files: map[string]string{".config/opencode/opencode.jsonc": `{
    "$schema": "https://opencode.ai/config.json",
    "model": "gateway/deepseek-v4-pro", // the usual one
    "provider": {
        "gateway": {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": "$GATEWAY/v1", "apiKey": "{env:DEEPSEEK_API_KEY}"},
            "models": {"deepseek-v4-pro": {}},
        },
    },
}
`},
		profile:  "export OPENCODE_DISABLE_MODELS_FETCH=1 OPENCODE_DISABLE_AUTOUPDATE=1 npm_config_offline=true\n",
		seeImage: fake.Turn{Tool: "vision_see_image"},
	},
}

// download is a copy of the binary, as a new release would be: no two are alike.
func download(t *testing.T) string {
	program, err := os.ReadFile(binary)
	path := filepath.Join(t.TempDir(), "dsh-vision")
	if err == nil {
		// A child that is forked meanwhile would hold the file open, and it could not be run.
		syscall.ForkLock.RLock()
		err = os.WriteFile(path, append(program, path...), 0o700)
		syscall.ForkLock.RUnlock()
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// No server is started by hand, and every route but the gateway's leads to a decoy.
func TestSetupConnectsAnAgentBehindAGateway(t *testing.T) {
	for _, a := range agents {
		name, _, _ := strings.Cut(a.ask, " ")
		t.Run(a.name, func(t *testing.T) {
			user, decoy, listen := gatewayUsers[name], fake.NewProvider(t), testenv.FreeAddress()
			c := newClientWithoutProxy(t, fmt.Sprintf("listen: %s\nroutes: {default: {upstream: %[2]q}, other: {upstream: %[2]q}}\n", listen, decoy.URL))
			c.env, c.profile = append(c.env, "EYES_KEY="+c.vision.Key), user.profile
			c.paste()
			before := map[string]string{"dsh-vision/settings.yaml": c.read("dsh-vision/settings.yaml")}
			for file, text := range user.files {
				before[file] = strings.ReplaceAll(text, "$GATEWAY", c.provider.URL)
				c.write(file, before[file])
			}
			serverPID := func() int {
				health, _ := daemon.Probe(context.WithoutCancel(t.Context()), listen)
				return health.PID
			}
			t.Cleanup(func() { c.mustPrint(binary+" stop", "The server") })

			first := download(t)
			c.mustPrint(first+" setup "+name+" --yes", "1. eyes at ")
			if err := os.Remove(first); err != nil || serverPID() != 0 {
				t.Fatalf("removing the download gave %v, and the server is process %d", err, serverPID())
			}
			c.mustPrint(a.attach, fake.DefaultText)
			c.checkDescribedOnce()
			c.mustPrint(binary+" status", "connected through "+name+"_127.0.0.1")

			// A reboot. Then the model looks again, and an upgrade comes in the middle of its turn.
			if server, err := os.FindProcess(serverPID()); err != nil || server.Kill() != nil {
				t.Fatalf("the server could not be killed: %v", err)
			}
			testenv.Eventually(t, "the server is gone", func() bool { return serverPID() == 0 })
			second := download(t)
			upgrade := sync.OnceFunc(func() {
				old := serverPID()
				if printed, err := c.run(second + " setup " + name + " --yes"); err != nil || serverPID() == old {
					t.Errorf("the upgrade ended with %v, and the server is process %d:\n%s", err, serverPID(), printed)
				}
			})
			c.provider.Respond(func(request fake.Request) fake.Turn {
				if request.ToolResults > 0 || len(request.Tools) == 0 {
					return fake.Turn{}
				}
				upgrade()
				turn := user.seeImage
				turn.Args = map[string]any{"file_path": regexp.MustCompile(`img_[0-9a-f]{16}`).FindString(request.Text), "question": "Which button?"}
				return turn
			})
			c.mustPrint(a.attach, fake.DefaultText)
			if !slices.ContainsFunc(c.provider.Requests(), func(request fake.Request) bool { return strings.Contains(request.Text, "fake description 2 ") }) {
				t.Errorf("the answer did not reach the model; the describer was asked %d times", c.vision.Calls())
			}

			c.provider.Always(fake.Turn{})
			c.mustPrint(binary+" setup "+name+" --undo --yes", "The server has stopped")
			for file, text := range before {
				if c.read(file) != text {
					t.Errorf("after undo, %s is:\n%s", file, c.read(file))
				}
			}
			c.mustPrint(a.ask, fake.DefaultText)
			if serverPID() != 0 || decoy.Calls() > 0 || strings.Contains(c.read(".claude.json"), "bin/dsh-vision") {
				t.Errorf("the server is process %d, the decoy had %d requests, and .claude.json is:\n%s", serverPID(), decoy.Calls(), c.read(".claude.json"))
			}
		})
	}
}

// Offline, OpenCode saves no catalog, so setup has to ask the program.
func TestSetupKnowsOpenCodesBuiltInProviders(t *testing.T) {
	c := newClientWithoutProxy(t, "listen: "+testenv.FreeAddress()+"\n")
	c.write(".config/opencode/opencode.json", `{"model": "deepseek/deepseek-v4-pro"}`)
	c.mustPrint(binary+" setup opencode --dry-run", "/r/opencode_api.deepseek.com -> https://api.deepseek.com\n"+
		"  gets descriptions: deepseek-v4-pro\n  gets real images: deepseek-flash\n")
	if written, _ := os.ReadDir(c.path(".config/opencode")); len(written) != 1 {
		t.Errorf("a dry run left %v", written)
	}
}

func TestClaudeCodeIsToldWhyARestartedServerSendsNothing(t *testing.T) {
	decoy, listen := fake.NewProvider(t), testenv.FreeAddress()
	c := newClientWithoutProxy(t, fmt.Sprintf("listen: %s\nroutes: {default: {upstream: %q}}\n", listen, decoy.URL))
	byHand := exec.Command(binary, "serve", "--upstream", c.provider.URL)
	byHand.Env = c.env
	testenv.Serve(t, byHand).Kill()
	t.Cleanup(func() { c.mustPrint(binary+" stop", "The server") })

	c.profile = gatewayUsers["claude"].profile + "export ANTHROPIC_BASE_URL=http://" + listen + " ANTHROPIC_AUTH_TOKEN=" + clientKey + "\n"
	c.mustPrint("claude mcp add --scope user vision "+binary+" mcp", "vision")
	if printed, err := c.run("claude -p Explain."); err == nil || !strings.Contains(printed, "set routes.default.upstream") || decoy.Calls() > 0 {
		t.Errorf("the decoy had %d requests, and Claude Code ended with %v:\n%s", decoy.Calls(), err, printed)
	}
}
