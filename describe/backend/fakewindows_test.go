package backend_test

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/internal/fake"
)

// The test binary plays these programs when it is started under their names.
var windowsPrograms = map[string]func(drive string, args []string) (string, error){
	"powershell.exe":      fakePowerShell,
	"netstat.exe":         fakeNetstat,
	"wslpath":             fakeWSLPath,
	"language_server.exe": fakeAgentAPI,
}

func TestMain(m *testing.M) {
	program, isFake := windowsPrograms[filepath.Base(os.Args[0])]
	if !isFake {
		os.Exit(m.Run())
	}
	printed, err := program(os.Getenv("FAKE_DRIVE_C"), os.Args[1:])
	if fmt.Print(printed); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

const (
	csrfToken   = "0f8fad5b-d9cb-469f-a165-70867728950e"
	windowsHome = "Users/李 明"
)

// fakeWindows is a Windows with Antigravity running, as WSL sees it. The IDE's
// agent passes what it is asked to model.
type fakeWindows struct {
	drive string
	model *fake.Vision
}

func newFakeWindows(t *testing.T) fakeWindows {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the fake plays WSL")
	}
	windows := fakeWindows{t.TempDir(), fake.NewVision(t, "openai")}
	windows.model.Key = ""
	self, err := os.Executable()
	for name := range windowsPrograms {
		err = errors.Join(err, os.Symlink(self, filepath.Join(windows.drive, name)))
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", windows.drive)
	t.Setenv("FAKE_DRIVE_C", windows.drive)
	t.Setenv("FAKE_MODEL_URL", windows.model.URL)
	t.Setenv("WSLENV", "KEPT/p")
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	return windows
}

func fakePowerShell(_ string, args []string) (string, error) {
	script := args[len(args)-1]
	switch {
	case strings.ContainsAny(script, "\"\n"):
		return "", errors.New("the script would not survive a Windows command line")
	case strings.Contains(script, "Win32_Process") && os.Getenv("FAKE_IDE") == "closed":
		return "", nil
	case strings.Contains(script, "Win32_Process"):
		found, err := json.Marshal(map[string]any{
			"ProcessId": 4242, "ExecutablePath": `C:\language_server.exe`, "Home": `C:\` + strings.ReplaceAll(windowsHome, "/", `\`),
			"CommandLine": `C:\language_server.exe --app_data_dir antigravity --extension_server_csrf_token 11111111-2222-3333-4444 --csrf_token ` + csrfToken,
		})
		return string(found) + "\r\n", err
	case strings.Contains(script, "in 50001,50002)"):
		return "50002\r\n", nil
	}
	return "", nil
}

func fakeNetstat(_ string, args []string) (string, error) {
	if !slices.Contains(args, "-ano") {
		return "", errors.New("without -ano there are no listeners, numbers or process ids")
	}
	return strings.ReplaceAll(`
Aktive Verbindungen

  Proto  Lokale Adresse         Remoteadresse          Status           PID
  TCP    127.0.0.1:3000         0.0.0.0:0              ABHÖREN          14242
  TCP    127.0.0.1:50001        0.0.0.0:0              ABHÖREN          4242
  TCP    127.0.0.1:50002        0.0.0.0:0              ABHÖREN          4242
  TCP    127.0.0.1:50003        127.0.0.1:3000         HERGESTELLT      4242
`, "\n", "\r\n"), nil
}

func fakeWSLPath(drive string, args []string) (string, error) {
	if rest, found := strings.CutPrefix(args[1], `C:\`); found && args[0] == "-u" {
		return filepath.Join(drive, strings.ReplaceAll(rest, `\`, "/")) + "\n", nil
	}
	if rest, found := strings.CutPrefix(args[1], drive); found && args[0] == "-m" {
		return "C:" + rest + "\n", nil
	}
	return "", errors.New("wslpath: Invalid argument")
}

func fakeAgentAPI(drive string, args []string) (string, error) {
	// WSL passes on only the variables that WSLENV names.
	env := func(name string) string {
		if !slices.Contains(strings.Split(os.Getenv("WSLENV"), ":"), name) {
			return ""
		}
		return os.Getenv(name)
	}
	switch {
	case len(args) != 4 || !regexp.MustCompile(`^agentapi new-conversation --model=(flash_lite|flash|pro) [^-]`).MatchString(strings.Join(args, " ")):
		return "", errors.New("usage: agentapi new-conversation [--model=TIER] PROMPT")
	case env("ANTIGRAVITY_LS_ADDRESS") != "http://127.0.0.1:50002" || !strings.HasSuffix(os.Getenv("WSLENV"), ":KEPT/p"):
		return `{"error":"connection refused"}`, nil
	case env("ANTIGRAVITY_CSRF_TOKEN") != csrfToken || os.Getenv("FAKE_IDE") == "restarted":
		return `{"error":"invalid CSRF token ` + env("ANTIGRAVITY_CSRF_TOKEN") + `"}`, errors.New("exit")
	}
	gemini := filepath.Join(drive, windowsHome, ".gemini")
	project, err := os.ReadFile(filepath.Join(gemini, "config", "projects", env("ANTIGRAVITY_PROJECT_ID")+".json"))
	if err != nil {
		return "", err
	}
	answer, err := askFakeModel(drive, gjson.GetBytes(project, "projectResources.resources.0.gitFolder.folderUri").Str, args[2], args[3])
	if err != nil {
		return "", err
	}
	conversation := rand.Text()
	logs := filepath.Join(gemini, "antigravity", "brain", conversation, ".system_generated", "logs")
	transcript := fmt.Sprintf(`{"source":"USER_EXPLICIT","type":"USER_INPUT","status":"DONE","content":"the prompt"}
{"source":"MODEL","type":"PLANNER_RESPONSE","status":"DONE","content":"Let me look.","tool_calls":[{"name":"view_file"}]}
{"source":"MODEL","type":"PLANNER_RESPONSE","status":"DONE","content":"half a li
{"source":"MODEL","type":"PLANNER_RESPONSE","status":"DONE","content":%s,"input_tokens":%d,"output_tokens":%d}
`, answer, fake.InputTokens, fake.OutputTokens)
	err = errors.Join(os.MkdirAll(logs, 0o700), os.WriteFile(filepath.Join(logs, "transcript_full.jsonl"), []byte(transcript), 0o600))
	return `{"response":{"newConversation":{"conversationId":"` + conversation + `"}}}`, err
}

// askFakeModel opens the linked images, if the project holds them, and returns
// the answer as a JSON string. The tier travels in the user field.
func askFakeModel(drive, projectURI, tier, prompt string) (string, error) {
	content := []map[string]any{{"type": "text", "text": prompt}}
	for _, link := range regexp.MustCompile(`!\[[^\]]*\]\(([^\s()]+)\)`).FindAllStringSubmatch(prompt, -1) {
		path, err := url.PathUnescape(strings.TrimPrefix(link[1], "file:///C%3A"))
		if err != nil || !strings.HasPrefix(link[1], projectURI+"/") {
			return "", fmt.Errorf("%s is outside the project", link[1])
		}
		image, err := os.ReadFile(drive + path)
		if err != nil {
			return "", err
		}
		address := "data:image/" + filepath.Ext(path)[1:] + ";base64," + base64.StdEncoding.EncodeToString(image)
		content = append(content, map[string]any{"type": "image_url", "image_url": map[string]any{"url": address}})
	}
	question, _ := json.Marshal(map[string]any{"model": "fake-vision", "user": tier, "messages": []any{map[string]any{"role": "user", "content": content}}})
	response, err := http.Post(os.Getenv("FAKE_MODEL_URL")+"/chat/completions", "application/json", bytes.NewReader(question))
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return "", errors.New(string(reply))
	}
	return gjson.GetBytes(reply, "choices.0.message.content").Raw, err
}
