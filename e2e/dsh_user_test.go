//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dsh-vision/dsh-vision/internal/daemon"
	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

const (
	dshSettingsFile = "settings.yaml"
	dshOwnSettings  = "dsh-vision/settings.yaml"
	// dshSeeingModel is the one model at a dshUser's provider that takes images.
	dshSeeingModel = "eyes"
	dshPatience    = 90 * time.Second
)

// dshUser is someone with real DSH, the built binary and an empty home. Every
// address that either could call is a fake of the test's own.
type dshUser struct {
	*testing.T
	home, work string
	listen     string
	env        []string
	provider   *fake.Provider
}

func newDSHUser(t *testing.T) *dshUser {
	t.Parallel()
	testenv.Tool(t, "node")
	if _, err := os.Stat(dshClient("node_modules/.bin/dsh")); err != nil {
		testenv.Missing(t, `DSH is not installed; run "make e2e"`)
	}
	u := &dshUser{T: t, home: t.TempDir(), work: t.TempDir(), listen: testenv.FreeAddress(), provider: fake.NewProvider(t, dshSeeingModel)}
	u.env = append(testenv.Environ(u.home),
		"PATH="+dshClient("node_modules/.bin")+string(os.PathListSeparator)+os.Getenv("PATH"),
		"DSH_TELEMETRY_DISABLED=1",
		"DEEPSEEK_API_KEY=sk-provider-key",
		"DEEPSEEK_BASE_URL="+u.provider.URL,
		"DEEPSEEK_SEARCH_BASE_URL="+u.provider.URL,
		"DSH_VISION_UPSTREAM="+u.provider.URL,
		"DSH_VISION_LISTEN="+u.listen,
	)
	t.Cleanup(u.stopServer)
	return u
}

func dshClient(name string) string { return testenv.Path("e2e/clients/dsh/" + name) }

func (u *dshUser) must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *dshUser) export(name, value string) { u.env = append(u.env, name+"="+value) }

// write saves a file in the home, with the fake provider's address for $PROVIDER.
func (u *dshUser) write(name, text string) {
	testenv.Write(u, filepath.Join(u.home, name), strings.ReplaceAll(text, "$PROVIDER", u.provider.URL))
}

// read returns a file of the home, or "" if there is none.
func (u *dshUser) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(u.home, name))
	return string(text)
}

// describer starts a vision service, and names it in the product's settings.
// Its key is only in the environment.
func (u *dshUser) describer(more string) *fake.Vision {
	vision := fake.NewVision(u, "openai")
	u.export("VISION_API_KEY", vision.Key)
	u.write(dshOwnSettings, u.read(dshOwnSettings)+more+fmt.Sprintf(
		"describers:\n  - {name: fake, baseURL: %q, model: %s, apiKeyEnv: VISION_API_KEY}\n", vision.URL, vision.Model))
	return vision
}

func (u *dshUser) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Env, command.Dir, command.WaitDelay = u.env, u.work, 5*time.Second
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	return command
}

func (u *dshUser) try(program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(u.Context()), dshPatience)
	defer cancel()
	output, err := u.command(ctx, program, args...).CombinedOutput()
	return string(output), err
}

func (u *dshUser) run(program string, args ...string) string {
	u.Helper()
	output, err := u.try(program, args...)
	if err != nil {
		u.Fatalf("%s %v: %v\n%s", filepath.Base(program), args, err, output)
	}
	return output
}

func (u *dshUser) vision(args ...string) string {
	u.Helper()
	return u.run(binary, args...)
}

func (u *dshUser) headless(prompt string) (string, error) {
	return u.try(dshClient("node_modules/.bin/dsh"), "--profile", "headless", prompt)
}

// readImage has the model read a file with DSH's own tool, and returns what DSH printed.
func (u *dshUser) readImage(image []byte) (string, error) {
	path := filepath.Join(u.work, "screenshot.png")
	u.must(os.WriteFile(path, image, 0o600))
	u.provider.Respond(func(request fake.Request) fake.Turn {
		if len(request.Tools) > 0 && request.ToolResults == 0 {
			return fake.Turn{Tool: "read_image", Args: map[string]any{"file_path": path}}
		}
		return fake.Turn{}
	})
	return u.headless("What is in screenshot.png?")
}

// succeeds takes the result of a headless run.
func (u *dshUser) succeeds(output string, err error) {
	u.Helper()
	if err != nil || !strings.Contains(output, fake.DefaultText) {
		u.Fatalf("DSH did not finish its turn: %v\n%s", err, output)
	}
}

// lastTurn is the newest request of a conversation. Those without tools ask for a title.
func (u *dshUser) lastTurn() (last fake.Request) {
	for _, request := range u.provider.Requests() {
		if len(request.Tools) > 0 {
			last = request
		}
	}
	return last
}

// wasTold checks that the last turn held some words, and no request an image.
func (u *dshUser) wasTold(words ...string) {
	u.Helper()
	text := u.lastTurn().Text
	for _, want := range words {
		if !strings.Contains(text, want) {
			u.Errorf("the model was not told %q; the request ends:\n%s", want, text[max(0, len(text)-1500):])
		}
	}
	for _, request := range u.provider.Requests() {
		const encodedPNG = "iVBORw0KGgo"
		if request.Model != dshSeeingModel && (request.Images > 0 || bytes.Contains(request.Body, []byte(encodedPNG))) {
			u.Errorf("request %d took an image to %s", request.N, request.Model)
		}
	}
}

// keptByDSH reports whether DSH's attachment store holds an image, byte for byte.
func (u *dshUser) keptByDSH(image []byte) (found bool) {
	u.must(filepath.WalkDir(filepath.Join(u.home, "attachments"), func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		found = found || bytes.Equal(content, image)
		return err
	}))
	return found
}

func (u *dshUser) eventually(what string, done func() bool) {
	u.Helper()
	testenv.Eventually(u, what, func() bool {
		time.Sleep(40 * time.Millisecond) // asking Node more often would slow it
		return done()
	})
}

// serverPID is 0 when no server answers.
func (u *dshUser) serverPID() int {
	health, _ := daemon.Probe(context.WithoutCancel(u.Context()), u.listen)
	return health.PID
}

// stopServer ends the server that the test's DSH started, before its files go.
func (u *dshUser) stopServer() {
	if u.Failed() {
		u.Logf("the server's log:\n%s%s", u.read("dsh-vision/server.log"), u.read("dsh-vision/server.out"))
	}
	if output, err := u.try(binary, "stop"); err != nil {
		u.Errorf("stop: %v\n%s", err, output)
	}
}
