//go:build e2e && packages

package e2e

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

// npmRegistry serves the packed files in a folder, as a registry would once they are published.
func npmRegistry(t *testing.T, packed string) string {
	mux := http.NewServeMux()
	registry := httptest.NewServer(mux)
	t.Cleanup(registry.Close)
	files, _ := filepath.Glob(filepath.Join(packed, "*.tgz"))
	for _, file := range files {
		var manifest map[string]any
		if err := json.Unmarshal([]byte(runIn(t, "", "tar", "-xzOf", file, "package/package.json")), &manifest); err != nil || manifest["scripts"] != nil {
			t.Fatalf("%s has the scripts %v (%v)", file, manifest["scripts"], err)
		}
		tarball := "/-/" + filepath.Base(file)
		manifest["dist"] = map[string]string{"tarball": registry.URL + tarball}
		mux.HandleFunc(tarball, func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, file) })
		mux.HandleFunc("/"+manifest["name"].(string), func(w http.ResponseWriter, _ *http.Request) {
			_ = json.NewEncoder(w).Encode(map[string]any{ // npm reports a reply that breaks off
				"name": manifest["name"], "dist-tags": map[string]string{"latest": packagedVersion}, "versions": map[string]any{packagedVersion: manifest},
			})
		})
	}
	return registry.URL
}

// checkNPM installs with nothing but "npx dsh-vision setup", whose copy must outlive the package.
func checkNPM(t *testing.T, packed string) {
	home, cache, registry := t.TempDir(), t.TempDir(), npmRegistry(t, packed)
	run := func(program string, args ...string) (string, error) {
		cmd := exec.Command(testenv.Tool(t, program), args...)
		cmd.Dir, cmd.Env = home, append(testenv.Environ(home), "DSH_VISION_LISTEN="+testenv.FreeAddress(),
			"npm_config_registry="+registry, "npm_config_cache="+cache, "npm_config_update_notifier=false", "npm_config_audit=false")
		printed, err := cmd.CombinedOutput()
		return string(printed), err
	}
	testenv.Write(t, filepath.Join(home, ".claude", "settings.json"), `{"env": {"ANTHROPIC_BASE_URL": "`+testenv.Nowhere+`"}}`)
	if printed, err := run("npx", "--yes", "dsh-vision", "setup", "claude", "--yes"); err != nil || !strings.Contains(printed, "Start Claude Code as always") {
		t.Fatalf("npx ended with %v:\n%s", err, printed)
	}
	if printed, err := run("npx", "--yes", "dsh-vision", "status"); err == nil || !strings.Contains(printed, "is not running") {
		t.Errorf("the program's exit status was lost (%v):\n%s", err, printed)
	}

	programs, _ := filepath.Glob(filepath.Join(cache, "_npx", "*", "node_modules", "dsh-vision-*", "bin", "dsh-vision"))
	if len(programs) != 1 {
		t.Fatalf("npx installed the programs %v", programs)
	}
	platform := filepath.Dir(filepath.Dir(programs[0]))
	checkLicences(t, programs[0], filepath.Join(platform, "LICENSE"))
	if err := os.RemoveAll(platform); err != nil {
		t.Fatal(err)
	}
	if printed, err := run("node", filepath.Join(filepath.Dir(platform), ".bin", "dsh-vision")); err == nil || !strings.Contains(printed, "--omit=optional") {
		t.Errorf("without its platform's package, the launcher ended with %v:\n%s", err, printed)
	}
	checkInstalled(t, filepath.Join(home, "bin", "dsh-vision"))
}
