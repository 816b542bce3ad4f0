//go:build e2e && packages

package e2e

import (
	"crypto/sha256"
	"debug/buildinfo"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

// packagedVersion is the tag that the test gives its own clone.
const packagedVersion = "1.234.5"

// The packages are made from the last commit, as a release is.
func TestPackages(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the packages that it installs are for Linux")
	}
	origin := filepath.Join(t.TempDir(), "dsh-vision")
	runIn(t, "", "git", "clone", "--quiet", "file://"+testenv.Path(""), origin)
	runIn(t, origin, "git", "tag", "--no-sign", "v"+packagedVersion)

	t.Run("go install", func(t *testing.T) {
		clone, bin := t.TempDir(), t.TempDir()
		runIn(t, "", "git", "clone", "--quiet", "file://"+origin, clone)
		t.Setenv("GOBIN", bin)
		runIn(t, clone, "go", "install", "-buildvcs=true", "./cmd/dsh-vision") // the default, which GOFLAGS may have turned off
		if err := os.RemoveAll(clone); err != nil {
			t.Fatal(err)
		}
		checkInstalled(t, filepath.Join(bin, "dsh-vision"))
	})

	t.Run("README", func(t *testing.T) { followREADME(t, origin) })

	dist := releaseForThisMachine(t, origin)
	runIn(t, origin, "node", "npm/pack.mjs", dist)
	if err := os.RemoveAll(origin); err != nil {
		t.Fatal(err)
	}
	t.Run("archive", func(t *testing.T) {
		dir := t.TempDir()
		runIn(t, dir, "tar", "-xzf", checksummed(t, dist, "dsh-vision_"+packagedVersion+"_linux_"+runtime.GOARCH+".tar.gz"))
		checkInstalled(t, filepath.Join(dir, "dsh-vision"))
		checkLicences(t, filepath.Join(dir, "dsh-vision"), filepath.Join(dir, "LICENSE"))
		for _, shell := range []string{"bash", "zsh", "fish", "ps1"} {
			checkHolds(t, filepath.Join(dir, "completions", "dsh-vision."+shell), "__complete")
		}
	})
	t.Run("npm", func(t *testing.T) { checkNPM(t, filepath.Join(dist, "npm")) })
	t.Run("deb", func(t *testing.T) {
		testenv.Tool(t, "dpkg")
		deb := checksummed(t, dist, "dsh-vision_"+packagedVersion+"_"+runtime.GOARCH+".deb")
		if got := runIn(t, "", "dpkg", "--field", deb, "Recommends"); got != "tesseract-ocr, tesseract-ocr-eng, tesseract-ocr-chi-sim" {
			t.Errorf("it recommends %q", got)
		}
		root := installDeb(t, deb)
		program := filepath.Join(root, "usr/bin/dsh-vision")
		checkInstalled(t, program)
		checkLicences(t, program, filepath.Join(root, "usr/share/doc/dsh-vision/copyright"))
		for _, completion := range []string{"bash-completion/completions/dsh-vision", "zsh/vendor-completions/_dsh-vision", "fish/vendor_completions.d/dsh-vision.fish"} {
			checkHolds(t, filepath.Join(root, "usr/share", completion), "__complete")
		}
	})
}

// runIn runs a program that must succeed, and returns what it printed.
func runIn(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(testenv.Tool(t, program), args...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return strings.TrimSpace(string(output))
}

// releaseForThisMachine runs GoReleaser on a clone and returns the folder of
// packages. The other five platforms would take minutes, and could not be run.
func releaseForThisMachine(t *testing.T, clone string) string {
	t.Helper()
	testenv.Tool(t, "micromamba")
	var config map[string]any
	if err := yaml.Unmarshal(contentsOf(t, filepath.Join(clone, ".goreleaser.yaml")), &config); err != nil {
		t.Fatal(err)
	}
	dist, narrowed := t.TempDir(), filepath.Join(t.TempDir(), "goreleaser.yaml")
	build := config["builds"].([]any)[0].(map[string]any)
	build["goos"], build["goarch"], config["dist"] = []string{runtime.GOOS}, []string{runtime.GOARCH}, dist
	text, err := yaml.Marshal(config)
	if err != nil {
		t.Fatal(err)
	}
	testenv.Write(t, narrowed, string(text))
	t.Setenv("GORELEASER_CURRENT_TAG", "v"+packagedVersion)
	runIn(t, clone, "goreleaser", "release", "--config", narrowed)
	return dist
}

// checksummed returns the path of a package, which checksums.txt must vouch for.
func checksummed(t *testing.T, dist, name string) string {
	t.Helper()
	path := filepath.Join(dist, name)
	checkHolds(t, filepath.Join(dist, "checksums.txt"), fmt.Sprintf("%x  %s\n", sha256.Sum256(contentsOf(t, path)), name))
	return path
}

// installDeb installs a package under a root of its own, with its own package
// database, so that the machine stays as it was.
func installDeb(t *testing.T, deb string) (root string) {
	t.Helper()
	root = t.TempDir()
	if os.Geteuid() != 0 {
		runIn(t, "", "dpkg", "--extract", deb, root)
		return root
	}
	testenv.Write(t, filepath.Join(root, "var/lib/dpkg/status"), "")
	dpkg := func(args ...string) {
		runIn(t, "", "dpkg", append([]string{"--root", root, "--log", os.DevNull, "--ignore-depends=ca-certificates"}, args...)...)
	}
	dpkg("--install", deb)
	t.Cleanup(func() {
		dpkg("--purge", "dsh-vision")
		if left := runIn(t, root, "find", ".", "-name", "*dsh-vision*"); left != "" {
			t.Errorf("a purge left:\n%s", left)
		}
	})
	return root
}

// followREADME types the README's commands that lead from a clean clone to a described screenshot.
func followREADME(t *testing.T, origin string) {
	testenv.Tool(t, "tesseract")
	clone, bin := t.TempDir(), t.TempDir()
	runIn(t, "", "git", "clone", "--quiet", "file://"+origin, clone)
	readme := string(contentsOf(t, filepath.Join(clone, "README.md")))
	line := func(start string) string { return regexp.MustCompile(`(?m)^` + start + ` .*`).FindString(readme) }
	t.Setenv("GOBIN", bin)
	runIn(t, clone, "sh", "-c", line("go install"))
	analyze := exec.Command("sh", "-c", line("dsh-vision analyze"))
	analyze.Dir = clone
	analyze.Env = append(testenv.Environ(t.TempDir()), "DSH_VISION_UPSTREAM="+testenv.Nowhere, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	if output, err := analyze.CombinedOutput(); err != nil || !strings.Contains(string(output), "panic: runtime error: index out of range") {
		t.Errorf("%s: %v\n%s", analyze, err, output)
	}
}

// checkInstalled has a program say its version and do the main job, in an empty folder.
func checkInstalled(t *testing.T, program string) {
	t.Helper()
	home, vision, provider := t.TempDir(), fake.NewVision(t, "openai"), fake.NewProvider(t)
	if got, want := runIn(t, home, program, "version"), "dsh-vision "+packagedVersion; got != want {
		t.Errorf("version printed %q, want %q", got, want)
	}

	const description = "A dialog says that the disk is full."
	vision.Always(fake.Described(description))
	testenv.Write(t, filepath.Join(home, "dsh-vision", "settings.yaml"),
		fmt.Sprintf("describers: [{baseURL: %q, model: %s, apiKeyEnv: EYES_KEY}]\n", vision.URL, vision.Model))
	cmd := exec.Command(program, "serve", "--listen", "127.0.0.1:0", "--upstream", provider.URL)
	cmd.Dir, cmd.Env = home, append(testenv.Environ(home), "EYES_KEY="+vision.Key)
	server := testenv.Serve(t, cmd)

	response, err := http.Post(server.URL+"/v1/chat/completions", "application/json", strings.NewReader(
		`{"model":"text","messages":[{"role":"user","content":[{"type":"image_url","image_url":{"url":"data:image/png;base64,`+
			base64.StdEncoding.EncodeToString(testenv.Fixture(t, "screenshots/dialog-1.png"))+`"}}]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if reply, err := io.ReadAll(response.Body); err != nil || !strings.Contains(string(reply), fake.DefaultText) {
		t.Fatalf("the reply was %s, %v:\n%s", response.Status, err, reply)
	}
	if got := provider.Requests()[0]; got.Images != 0 || !strings.Contains(got.Text, description) {
		t.Errorf("the provider got %d images and the text %q", got.Images, got.Text)
	}
}

// checkLicences looks for our licence, and beside it for a notice of each module that the program says it holds.
func checkLicences(t *testing.T, program, licence string) {
	t.Helper()
	checkHolds(t, licence, "the dsh-vision authors")
	info, err := buildinfo.ReadFile(program)
	if err != nil {
		t.Fatal(err)
	}
	wanted := []string{"The Go Authors", "The PDFium Authors", "The FreeType Project"}
	for _, module := range info.Deps {
		wanted = append(wanted, module.Path+"@"+module.Version+"/")
	}
	checkHolds(t, filepath.Join(filepath.Dir(licence), "THIRD-PARTY-NOTICES.txt"), wanted...)
}

func checkHolds(t *testing.T, path string, wanted ...string) {
	t.Helper()
	text := string(contentsOf(t, path))
	for _, words := range wanted {
		if !strings.Contains(text, words) {
			t.Errorf("%s lacks %q", filepath.Base(path), words)
		}
	}
}

func contentsOf(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
