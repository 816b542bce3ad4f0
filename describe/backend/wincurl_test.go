package backend_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

// throughCurl cuts a describer off the network, and gives it the real curl
// behind a script that notes its command line.
func throughCurl(t *testing.T, d *describer) (commandLines func() string) {
	if runtime.GOOS == "windows" {
		t.Skip("winCurlPath is for WSL")
	}
	folder := t.TempDir()
	log := filepath.Join(folder, "log")
	d.WinCurlPath, d.StateDir, d.Transport = filepath.Join(folder, "curl.exe"), t.TempDir(), noNetwork
	t.Setenv("no_proxy", "*")
	script := "#!/bin/sh\necho \"$@\" >>'" + log + "'\nexec '" + testenv.Tool(t, "curl") + "' \"$@\"\n"
	if err := os.WriteFile(d.WinCurlPath, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if left, _ := os.ReadDir(d.StateDir); len(left) > 0 {
			t.Errorf("files are left: %v", left)
		}
	})
	return func() string {
		lines, _ := os.ReadFile(log)
		return string(lines)
	}
}

func TestCurlCarriesACallThatTheNetworkFails(t *testing.T) {
	eachAPI(t, webAPIs, func(t *testing.T, d describer) {
		commandLines := throughCurl(t, &d)
		d.Headers = map[string]string{"X-Note": `say "hi" \n`}
		long := "Summary: " + strings.Repeat("很长", 5000) + "。" // long enough to be sent in chunks
		d.service.Always(fake.Answer{Text: long})
		if reply := mustAsk(t, d.Config); reply.Text != long {
			t.Errorf("got %d bytes, want %d", len(reply.Text), len(long))
		}
		if got := d.service.Requests()[0]; got.Header.Get("X-Note") != d.Headers["X-Note"] || len(got.Images) != 1 {
			t.Errorf("the service got %v and %d images", got.Header, len(got.Images))
		}
		if rest := strings.ReplaceAll(commandLines(), "-q --config -\n", ""); rest != "" {
			t.Errorf("on the command line: %s", rest)
		}
	})
}

func TestCurlKeepsStatusAndHeaders(t *testing.T) {
	d := newDescriber(t, "openai")
	throughCurl(t, &d)
	d.service.Always(fake.Answer{Status: 429, RetryAfter: 3 * time.Second})
	if failed := mustFail(t, d.Config, backend.Busy, ""); failed.RetryAfter != 3*time.Second {
		t.Errorf("got %+v", failed)
	}
}

func TestCurlIsNotForAServiceThatAnswered(t *testing.T) {
	d := newDescriber(t, "openai")
	commandLines := throughCurl(t, &d)
	d.Transport = nil
	d.service.Always(fake.Answer{Status: 500})
	if mustFail(t, d.Config, backend.Busy, ""); commandLines() != "" {
		t.Error("curl ran")
	}
}

func TestCurlEndsWithTheCall(t *testing.T) {
	d := newDescriber(t, "openai")
	throughCurl(t, &d)
	ctx, cancel := context.WithCancel(t.Context())
	d.service.Respond(func(fake.Call) fake.Answer {
		cancel()
		return fake.Answer{Hang: true}
	})
	if _, err := connect(t, d.Config).Ask(ctx, oneImage()); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	<-d.service.Requests()[0].Context.Done()
}

func TestMissingCurlNamesBothFailures(t *testing.T) {
	d := newDescriber(t, "openai")
	d.Transport, d.WinCurlPath = noNetwork, filepath.Join(t.TempDir(), "curl.exe")
	mustFail(t, d.Config, backend.Unreachable, "network is unreachable; through winCurlPath: curl.exe")
}
