package backend_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/settings"
)

func TestAntigravityGetsAnEmptyWorkspaceAndLeavesItEmpty(t *testing.T) {
	windows := newFakeWindows(t)
	config := backend.Config{API: "antigravity"}
	mustAsk(t, config)
	windows.model.Always(fake.Answer{Status: 500})
	mustFail(t, config, backend.Misconfigured, "language_server.exe")

	home := filepath.Join(windows.drive, windowsHome)
	if left, err := os.ReadDir(filepath.Join(home, "AppData/Local/dsh-vision/antigravity")); err != nil || len(left) > 0 {
		t.Errorf("in the workspace: %v, %v", left, err)
	}
	projects, _ := filepath.Glob(filepath.Join(home, ".gemini/config/projects/*"))
	if len(projects) != 1 {
		t.Fatalf("projects: %v", projects)
	}
	project, _ := os.ReadFile(projects[0])
	want := `["file:///C%3A/Users/%E6%9D%8E%20%E6%98%8E/AppData/Local/dsh-vision/antigravity"]`
	if got := gjson.GetBytes(project, "projectResources.resources.#.gitFolder.folderUri").Raw; got != want {
		t.Errorf("the agent is given %s, want %s", got, want)
	}
}

func TestAntigravityKeepsTheUsersOwnProject(t *testing.T) {
	windows := newFakeWindows(t)
	file := filepath.Join(windows.drive, windowsHome, ".gemini/config/projects/mine.json")
	project := `{"name":"Mine","projectResources":{"resources":[{"gitFolder":{"folderUri":"file:///C%3A/work%20%282%29"}}]}}`
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(project), 0o600); err != nil {
		t.Fatal(err)
	}
	mustAsk(t, backend.Config{API: "antigravity", Model: "Gemini-3-Pro", Antigravity: settings.Antigravity{Workspace: `C:\work (2)`, ProjectID: "mine"}})
	if after, _ := os.ReadFile(file); string(after) != project {
		t.Errorf("the project became %s", after)
	}
	if call := windows.model.Requests()[0]; gjson.GetBytes(call.Body, "user").Str != "--model=pro" || len(call.Images) != 1 {
		t.Errorf("asked with %s and %d images", gjson.GetBytes(call.Body, "user"), len(call.Images))
	}
}

func TestAntigravitySaysWhatIsWrongWithTheIDE(t *testing.T) {
	newFakeWindows(t)
	mustFail(t, backend.Config{API: "antigravity", Antigravity: settings.Antigravity{Workspace: "."}}, backend.Misconfigured, "not a full path")
	t.Setenv("FAKE_IDE", "closed")
	mustFail(t, backend.Config{API: "antigravity"}, backend.Unreachable, "not running")
	t.Setenv("FAKE_IDE", "restarted")
	mustFail(t, backend.Config{API: "antigravity"}, backend.Busy, "invalid CSRF token [key]")
}
