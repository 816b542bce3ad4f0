//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dsh-vision/dsh-vision/internal/fake"
)

// Each SDK's script makes these calls, with one image in every position that
// its protocol has for a user's message and a tool's result.
var sdkResults = map[string]map[string]string{
	"openai": {
		"chat": fake.DefaultText, "chatStream": fake.DefaultText, "response": fake.DefaultText, "responseStream": fake.DefaultText,
		"count": fmt.Sprint(fake.InputTokens), "compact": "response.compaction",
	},
	"anthropic": {"message": fake.DefaultText, "messageStream": fake.DefaultText, "count": fmt.Sprint(fake.InputTokens)},
	"gemini":    {"content": fake.DefaultText, "contentStream": fake.DefaultText, "count": fmt.Sprint(fake.InputTokens)},
}

func runSDK(c *client, sdk string) (results map[string]string) {
	c.t.Helper()
	c.profile = c.recipe("SDKs") + "export OPENAI_API_KEY=$DEEPSEEK_API_KEY ANTHROPIC_API_KEY=$DEEPSEEK_API_KEY GEMINI_API_KEY=$DEEPSEEK_API_KEY\n"
	printed, err := c.run(`node "$CLIENTS/` + sdk + `.ts" screenshot.png`)
	if err != nil || json.Unmarshal([]byte(printed), &results) != nil {
		c.t.Fatalf("ended with %v:\n%s", err, printed)
	}
	return results
}

func TestSDKSendsAScreenshot(t *testing.T) {
	for sdk, want := range sdkResults {
		t.Run(sdk, func(t *testing.T) {
			c := newClient(t, "")
			if diff := cmp.Diff(want, runSDK(c, sdk)); diff != "" {
				t.Errorf("results (-want +got):\n%s", diff)
			}
			if described := c.checkDescribedOnce(); len(described) != len(want) {
				t.Errorf("%d of %d calls held the description", len(described), len(want))
			}
		})
	}
}

func TestSDKThrowsTheSpecifiedModelsFailure(t *testing.T) {
	for sdk, calls := range sdkResults {
		t.Run(sdk, func(t *testing.T) {
			c := newClient(t, "mode: specified\nmodel: eyes\n")
			c.vision.Always(fake.Answer{Status: 402, Message: "The account is empty."})
			results := runSDK(c, sdk)
			for call := range calls {
				if got := results[call]; !strings.HasPrefix(got, "threw 400: ") || !strings.Contains(got, "The account is empty.") {
					t.Errorf("%s: %s", call, got)
				}
			}
			if c.vision.Calls() != len(calls) || c.provider.Calls() != 0 {
				t.Errorf("%d requests made %d describer calls and %d provider calls", len(calls), c.vision.Calls(), c.provider.Calls())
			}
		})
	}
}
