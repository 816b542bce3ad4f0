//go:build e2e

package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

// The entries are as short as docs/describers.md says that they can be.
func TestDescriberWorksFromItsShortestEntry(t *testing.T) {
	for _, test := range []struct{ api, entry, variable string }{
		{"openai", "preset: glm, baseURL: URL, model: fake-vision", "ZHIPUAI_API_KEY"},
		{"responses", "preset: openai, api: responses, baseURL: URL, model: fake-vision", "OPENAI_API_KEY"},
		{"anthropic", "preset: anthropic, baseURL: URL, model: fake-vision", "ANTHROPIC_API_KEY"},
		{"gemini", "preset: gemini, baseURL: URL, model: fake-vision", "GEMINI_API_KEY"},
		{"copilot", "api: copilot, baseURL: URL, model: fake-vision", "GITHUB_COPILOT_TOKEN"},
		{"ollama", "api: ollama", "OLLAMA_HOST"},
	} {
		t.Run(test.api, func(t *testing.T) {
			home, vision := t.TempDir(), fake.NewVision(t, test.api)
			entry := strings.Replace(test.entry, ": URL", fmt.Sprintf(": %q", vision.URL), 1)
			testenv.Write(t, filepath.Join(home, "dsh-vision", "settings.yaml"), "describers: [{"+entry+"}]\n")
			value := vision.Key
			if test.api == "ollama" {
				value = vision.URL
			}
			analyze := exec.CommandContext(t.Context(), binary, "analyze", testenv.Path("testdata/screenshots/dialog-1.png"))
			analyze.Env = append(testenv.Environ(home), test.variable+"="+value)
			if printed, err := analyze.CombinedOutput(); err != nil || !strings.Contains(string(printed), "fake description 1 ") {
				t.Errorf("ended with %v:\n%s", err, printed)
			}
		})
	}
}
