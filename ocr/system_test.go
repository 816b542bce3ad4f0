//go:build unix

package ocr

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// TestMain lets the test binary stand in for the systems' programs. The fakes
// check how they are called; they cannot run the scripts.
func TestMain(m *testing.M) {
	fakes := map[string]func(args []string, input string) (string, error){"osascript": fakeOsascript, "powershell.exe": fakePowerShell}
	fake, ok := fakes[filepath.Base(os.Args[0])]
	if !ok {
		m.Run()
		return
	}
	input, _ := io.ReadAll(os.Stdin)
	reply, err := fake(os.Args[1:], string(input))
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println(reply)
}

func fakeOsascript(args []string, script string) (string, error) {
	if len(args) < 3 || !slices.Equal(args[:3], []string{"-l", "JavaScript", "-"}) || !strings.Contains(script, "function run(argv)") {
		return "", errors.New("syntax error")
	}
	if len(args) == 3 {
		return `{"version":"Version 15.1","languages":["en-US","fr-FR","zh-Hans","zh-Hant"]}`, nil
	}
	file, err := os.ReadFile(args[3])
	if err == nil {
		_, err = png.Decode(bytes.NewReader(file))
	}
	if !slices.Equal(args[4:], []string{"zh-Hans", "en-US"}) {
		err = errors.New("only the first language may be Chinese")
	}
	// Vision's origin is the bottom left, and its order is its own.
	return "a warning from the framework\n" + strings.ReplaceAll(`[
		{"text":"连接 失败","x":0.02,"y":0.5,"w":0.08,"h":0.05},
		{"text":"while queue.pending():","x":0.02,"y":0.8,"w":0.2175,"h":0.05},
		{"text":"job = queue.take()","x":0.06,"y":0.7,"w":0.1775,"h":0.05},
		{"text":"job.run(retries=3)","x":0.06,"y":0.6,"w":0.1775,"h":0.05}]`, "\n", ""), err
}

func fakePowerShell(args []string, request string) (string, error) {
	encoded, _ := base64.StdEncoding.DecodeString(args[len(args)-1])
	script, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Bytes(encoded)
	if args[len(args)-2] != "-EncodedCommand" || !bytes.Contains(script, []byte("RecognizeAsync")) || len(strings.Join(args, " ")) > 32_000 {
		return "", errors.New("bad command line")
	}
	reply := `{"version":"10.0.22631.0","languages":["en-US","zh-Hans-CN"],"maxSide":2600}`
	if tags, image, _ := strings.Cut(request, "\n"); tags != "none" {
		img, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(image)))
		if err != nil || tags != "zh-Hans-CN en-US" || max(img.Bounds().Dx(), img.Bounds().Dy()) > 2600 {
			return "", fmt.Errorf("bad request for %q: %w", tags, err)
		}
		word := func(text string, x int) string {
			return fmt.Sprintf(`{"text":%q,"x":%d,"y":20,"w":18,"h":18}`, text, x)
		}
		reply = fmt.Sprintf(`{"width":%d,"height":%d,"readings":[{"lines":[{"words":[%s,%s,%s]}]},{"lines":[{"words":[%s]}]}]}`,
			img.Bounds().Dx(), img.Bounds().Dy(), word("错", 10), word("误", 30), word("404", 56), word("404", 56))
	}
	return base64.StdEncoding.EncodeToString([]byte(reply)), nil
}

func withFake(t *testing.T, program string, options Options) *Reader {
	t.Helper()
	self, err := os.Executable()
	dir := t.TempDir()
	if err := errors.Join(err, os.Symlink(self, filepath.Join(dir, program))); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	r, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestMacOS(t *testing.T) {
	temporary := t.TempDir()
	r := withFake(t, "osascript", Options{Engine: "macos"})
	t.Setenv("TMPDIR", temporary)
	const want = "while queue.pending():\n    job = queue.take()\n    job.run(retries=3)\n连接失败"
	if got, err := r.Read(t.Context(), newScreen(t, 1200, 400, paper).png()); err != nil || got != want {
		t.Errorf("got %v and\n%s", err, got)
	}
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("%s was left behind", left[0].Name())
	}
}

func TestWindows(t *testing.T) {
	r := withFake(t, "powershell.exe", Options{Engine: "windows"})
	if got, err := r.Read(t.Context(), newScreen(t, 3000, 200, paper).png()); err != nil || got != "错误 404" {
		t.Errorf("a wide image: got %q, %v", got, err)
	}
	if got, err := r.Read(t.Context(), newScreen(t, 200, 4000, paper).png()); err != nil || strings.Count(got, "错误 404") != 2 {
		t.Errorf("a long page, in two tiles: got %q, %v", got, err)
	}
	_, err := withFake(t, "powershell.exe", Options{Engine: "windows", Languages: []string{"eng", "jpn"}}).Status(t.Context())
	if err == nil || !strings.Contains(err.Error(), "Add-WindowsCapability -Online -Name 'Language.OCR~~~ja-JP~0.0.1.0'") {
		t.Errorf("a missing language: %v", err)
	}
}

func TestAutoInWSL(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("WSL is Linux")
	}
	for distribution, want := range map[string]bool{"Ubuntu": true, "": false} {
		t.Setenv("WSL_DISTRO_NAME", distribution)
		if name := withFake(t, "powershell.exe", Options{}).Name(); (name == "windows") != want {
			t.Errorf("in %q, auto is %s", distribution, name)
		}
	}
}
