//go:build e2e

package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

func TestDoctorUsesTheServersKeysAndNotTheShells(t *testing.T) {
	testenv.Tool(t, "tesseract")
	home, vision := t.TempDir(), fake.NewVision(t, "openai")
	vision.Always(fake.Answer{Text: chain.SampleText})
	file, listen := filepath.Join(home, "dsh-vision", "settings.yaml"), testenv.FreeAddress()
	naming := func(key string) string {
		return fmt.Sprintf("listen: %s\ndescribers:\n  - {name: eye, baseURL: %q, model: %s, apiKeyEnv: %s}\n", listen, vision.URL, vision.Model, key)
	}
	command := func(key string, args ...string) *exec.Cmd {
		cmd := exec.Command(binary, args...)
		cmd.Env = append(testenv.Environ(home), "DSH_VISION_UPSTREAM="+testenv.Nowhere, key+"="+vision.Key)
		return cmd
	}
	says := func(passes bool, words ...string) {
		t.Helper()
		output, err := command("SHELL_KEY", "doctor").CombinedOutput()
		for _, want := range words {
			if (err == nil) != passes || !strings.Contains(string(output), want) || strings.Contains(string(output), vision.Key) {
				t.Fatalf("doctor ended with %v, and should say %q:\n%s", err, want, output)
			}
		}
	}

	testenv.Write(t, file, naming("SERVER_KEY"))
	says(false, "is not running", "this shell's keys", "its key SERVER_KEY is not set")

	testenv.Serve(t, command("SERVER_KEY", "serve"))
	says(true, "SERVER_KEY: Set, from the environment", "Read the test image in", file+":3")
	output, err := command("SHELL_KEY", "doctor", "--json").Output()
	if level := gjson.GetBytes(output, `checks.#(subject=="eye").level`).Str; err != nil || level != "ok" {
		t.Errorf("doctor --json ended with %v:\n%s", err, output)
	}

	testenv.Write(t, file, naming("SHELL_KEY"))
	says(false, "SHELL_KEY: Set in this shell, but the server does not have it")

	testenv.Write(t, file, naming("SERVER_KEY")+"mode: atuo\n")
	says(false, "is running at", `did you mean "auto"?`, "last good settings")
}

func TestDoctorFollowsRealDSH(t *testing.T) {
	u := newDSHUser(t)
	u.describer("").Always(fake.Answer{Text: chain.SampleText})
	if output, err := u.try(binary, "doctor"); err == nil || !strings.Contains(output, "DSH is not connected") {
		t.Errorf("before setup, doctor ended with %v:\n%s", err, output)
	}
	u.vision("setup", "--yes")
	u.web()
	u.eventually("DSH has started the server", func() bool { _, err := u.try(binary, "status"); return err == nil })
	if output := u.vision("doctor"); !strings.Contains(output, "Setup is up to date") || !strings.Contains(output, "Read the test image in") {
		t.Errorf("after setup, doctor says:\n%s", output)
	}
}
