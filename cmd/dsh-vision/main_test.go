package main

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

// With this variable set, the test binary is the product. That way the real
// processes in these tests run under the race detector when the tests do.
const asProduct = "RUN_AS_DSH_VISION=1"

func TestMain(m *testing.M) {
	if name, _, _ := strings.Cut(asProduct, "="); os.Getenv(name) != "" {
		main()
		return
	}
	m.Run()
}

// machine is a DSH home whose provider and one describer, "eyes", are fakes.
type machine struct {
	*testing.T
	home     string
	provider *fake.Provider
	vision   *fake.Vision
}

func newMachine(t *testing.T, yaml string) *machine {
	t.Parallel()
	m := &machine{t, t.TempDir(), fake.NewProvider(t), fake.NewVision(t, "openai")}
	m.configure(yaml)
	return m
}

// configure replaces the settings as an editor does, all at once.
func (m *machine) configure(yaml string) {
	if !strings.Contains(yaml, "routes:") {
		yaml += fmt.Sprintf("\nroutes: {default: {upstream: %q}}", m.provider.URL)
	}
	if !strings.Contains(yaml, "describers:") {
		yaml += "\ndescribers: [{$EYES}]"
	}
	path := filepath.Join(m.home, "dsh-vision", "settings.yaml")
	testenv.Write(m, path+".new", strings.ReplaceAll(yaml, "$EYES", fmt.Sprintf("name: eyes, baseURL: %q, model: %q, apiKeyEnv: VISION_KEY", m.vision.URL, m.vision.Model)))
	if err := os.Rename(path+".new", path); err != nil {
		m.Error(err)
	}
}

func (m *machine) command(args ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], args...)
	cmd.Dir, cmd.Env = m.home, append(testenv.Environ(m.home), asProduct, "VISION_KEY="+m.vision.Key,
		"GORACE=halt_on_error=1 atexit_sleep_ms=0", "GOCOVERDIR="+os.Getenv("GOCOVERDIR"))
	return cmd
}

func (m *machine) serve() *testenv.Process {
	return testenv.Serve(m, m.command("serve", "--listen", "127.0.0.1:0"))
}

func (m *machine) file(name string, data []byte) string {
	testenv.Write(m, filepath.Join(m.home, name), string(data))
	return name
}

func outputs(cmd *exec.Cmd) (stdout, stderr string, err error) {
	var results, remarks bytes.Buffer
	cmd.Stdout, cmd.Stderr = &results, &remarks
	err = cmd.Run()
	return results.String(), remarks.String(), err
}

// prints runs a command that must succeed, with a standard output that holds want.
func (m *machine) prints(want string, args ...string) string {
	m.Helper()
	stdout, stderr, err := outputs(m.command(args...))
	if err != nil || !strings.Contains(stdout, want) {
		m.Fatalf("%q ended with %v, and did not print %q:\n%s%s", args, err, want, stdout, stderr)
	}
	return stdout
}

// refuses runs a command that must fail with one line that holds want.
func (m *machine) refuses(want string, args ...string) {
	m.Helper()
	if stdout, stderr, err := outputs(m.command(args...)); err == nil || stdout != "" || !strings.Contains(stderr, want) || strings.Count(stderr, "\n") != 1 {
		m.Errorf("%q ended with %v, and did not say %q:\n%s%s", args, err, want, stdout, stderr)
	}
}

// history is a Chat request with one file in each of its user messages.
func history(files ...[]byte) []byte {
	var messages []any
	for _, file := range files {
		address := "data:" + http.DetectContentType(file) + ";base64," + base64.StdEncoding.EncodeToString(file)
		part := map[string]any{"type": "image_url", "image_url": map[string]any{"url": address}}
		if bytes.HasPrefix(file, []byte("%PDF")) {
			part = map[string]any{"type": "file", "file": map[string]any{"filename": "a.pdf", "file_data": address}}
		}
		messages = append(messages, map[string]any{"role": "user", "content": []any{part}})
	}
	body, _ := json.Marshal(map[string]any{"model": "blind", "messages": messages})
	return body
}

func send(client *http.Client, serverURL string, body []byte) (string, error) {
	response, err := client.Post(serverURL+"/v1/chat/completions", "application/json", bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, reply)
	}
	return string(reply), err
}

// forwarded sends a request through a server, and returns it as the provider got it.
func (m *machine) forwarded(server *testenv.Process, body []byte) fake.Request {
	m.Helper()
	if _, err := send(http.DefaultClient, server.URL, body); err != nil {
		m.Fatal(err)
	}
	requests := m.provider.Requests()
	return requests[len(requests)-1]
}

func (m *machine) wantCalls(want int) {
	m.Helper()
	if got := m.vision.Calls(); got != want {
		m.Errorf("the describer had %d calls, want %d", got, want)
	}
}
