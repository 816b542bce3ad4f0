package ocr

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/agnivade/levenshtein"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/goregular"

	"github.com/dsh-vision/dsh-vision/internal/picture"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
	"github.com/dsh-vision/dsh-vision/ocr/rapidocr"
	"github.com/dsh-vision/dsh-vision/ocr/tesseract"
)

// newReader returns the library's engine in a build that has it, so the same
// tests cover both.
func newReader(t *testing.T, languages ...string) *Reader {
	t.Helper()
	options := Options{Engine: "gosseract", Languages: languages}
	if tesseract.Library() == nil {
		testenv.Tool(t, "tesseract")
		options.Engine = "tesseract"
	}
	return mustNew(t, options)
}

// rapidFolder returns the folder that scripts/need installs RapidOCR in.
func rapidFolder(t *testing.T) string {
	t.Helper()
	folder := testenv.Path(".tools/rapidocr/dsh-vision/rapidocr")
	if !(rapidocr.Engine{Folder: folder}).IsInstalled() {
		testenv.Missing(t, "RapidOCR is not installed; run scripts/need rapidocr")
	}
	return folder
}

func mustNew(t *testing.T, options Options) *Reader {
	t.Helper()
	r, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// withEachEngine runs a test with Tesseract and with RapidOCR.
func withEachEngine(t *testing.T, test func(t *testing.T, r *Reader)) {
	t.Helper()
	t.Run("tesseract", func(t *testing.T) { test(t, newReader(t)) })
	t.Run("rapidocr", func(t *testing.T) { test(t, mustNew(t, Options{Engine: "rapidocr", RapidOCR: rapidFolder(t)})) })
}

func wantText(t *testing.T, file []byte, want string) {
	t.Helper()
	withEachEngine(t, func(t *testing.T, r *Reader) {
		if got, err := r.Read(t.Context(), file); err != nil || got != want {
			t.Errorf("got %v and\n%s\nwant\n%s", err, got, want)
		}
	})
}

const code = `def load_rows(path, limit=100):
    rows = []
    for line in open(path):
        if line[0] == "#":
            continue

        rows.append({"id": 2048 ^ limit})
    return rows`

func TestIndentationIsKept(t *testing.T) {
	s := newScreen(t, 620, 260, dark)
	s.fill(image.Rect(0, 66, 620, 94), blue) // the current line
	s.write(gomono.TTF, light, 20, 30, 28, code)
	wantText(t, s.png(), code)
}

func TestIndentGuidesDoNotJoinLines(t *testing.T) {
	const short = "func size(name string) int {\n    return len(name) + 10\n}"
	s := newScreen(t, 420, 110, dark)
	s.write(gomono.TTF, light, 20, 30, 26, short)
	s.fill(image.Rect(21, 36, 22, 64), blue)
	wantText(t, s.png(), short)
}

func TestPanesComeOneAfterAnother(t *testing.T) {
	const files, terminal = "Explorer\nloader\nparser\ntests\nchanges", "$ python load.py --limit 500\nKeyError: 'user_id'"
	s := newScreen(t, 820, 380, dark)
	s.fill(image.Rect(0, 0, 180, 380), darker)
	s.fill(image.Rect(180, 270, 820, 380), paper)
	s.write(goregular.TTF, light, 16, 30, 28, files) // level with the code, line for line
	s.write(gomono.TTF, light, 200, 30, 28, code)
	s.write(gomono.TTF, dark, 200, 305, 28, terminal)
	wantText(t, s.png(), files+"\n\n"+code+"\n\n"+terminal)
}

func TestTableRowsStayTogether(t *testing.T) {
	s := newScreen(t, 560, 180, paper)
	for i, column := range []string{"Service\nsearch\nmailer\ngateway", "Errors\n125\n37\n9046", "Status\nHealthy\nDown\nSlow"} {
		s.write(goregular.TTF, dark, 24+180*i, 38, 40, column)
	}
	for i := range 5 {
		s.fill(image.Rect(10, 10+40*i, 551, 11+40*i), dark)
		s.fill(image.Rect(10+180*i, 10, 11+180*i, 171), dark)
	}
	wantText(t, s.png(), "Service  Errors  Status\nsearch  125  Healthy\nmailer  37  Down\ngateway  9046  Slow")
}

func TestIconsAndButtons(t *testing.T) {
	s := newScreen(t, 420, 130, paper)
	s.fill(image.Rect(20, 22, 40, 42), dark) // a checkbox
	s.fill(image.Rect(22, 24, 38, 40), paper)
	s.write(goregular.TTF, dark, 54, 40, 0, "Remember this choice")
	s.fill(image.Rect(20, 60, 150, 100), blue)
	s.write(goregular.TTF, paper, 44, 87, 0, "Continue")
	wantText(t, s.png(), "Remember this choice\nContinue")
}

func TestLongPageLosesAndDoublesNoLine(t *testing.T) {
	lines := make([]string, 120)
	for i := range lines {
		lines[i] = fmt.Sprintf("step %d finished in %d ms", i+1, 1000+37*i)
	}
	s := newScreen(t, 420, 26*len(lines)+20, dark)
	s.write(gomono.TTF, light, 12, 26, 26, strings.Join(lines, "\n"))
	wantText(t, s.png(), strings.Join(lines, "\n"))
}

func TestSample(t *testing.T) { wantText(t, picture.Sample("VISION 4721"), "VISION 4721") }

func TestScreenshots(t *testing.T) {
	r := newReader(t)
	if status, err := r.Status(t.Context()); err != nil || len(status.Missing) > 0 {
		testenv.Missing(t, fmt.Sprint("Tesseract lacks a language: ", status.Missing, err))
	}
	for name, mostWrong := range map[string]int{"terminal-1": 1, "dialog-1": 2, "chinese-2": 10} {
		text, err := r.Read(t.Context(), testenv.Fixture(t, "screenshots/"+name+".png"))
		got := strings.Join(strings.Fields(text), "")
		want := strings.Join(strings.Fields(string(testenv.Fixture(t, "screenshots/"+name+".txt"))), "")
		if err != nil || 100*levenshtein.ComputeDistance(got, want) > mostWrong*len([]rune(want)) {
			t.Errorf("%s: got %v and\n%s", name, err, text)
		}
		if name == "chinese-2" && !strings.Contains(text, "无法解压 runtime-x64.zip。请清理至少") {
			t.Errorf("spaces are wrong in\n%s", text)
		}
	}
}

func TestFailures(t *testing.T) {
	sample := picture.Sample("text")
	if _, err := newReader(t).Read(t.Context(), sample[:len(sample)/2]); !errors.As(err, new(*picture.UnreadableError)) {
		t.Errorf("half a file: %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := newReader(t).Read(cancelled, sample); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
	status, err := newReader(t, "eng+xyz").Status(t.Context())
	if err == nil || !slices.Equal(status.Missing, []string{"xyz"}) || !strings.Contains(err.Error(), status.Remedy) || status.Version == "" {
		t.Errorf("a missing language: %+v, %v", status, err)
	}
	if _, err := New(Options{Engine: "paddle"}); err == nil {
		t.Error("an unknown engine was accepted")
	}
}

func TestMissingProgramsSayWhatToDo(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for engine, remedy := range map[string]string{"tesseract": "install it with: ", "rapidocr": rapidocr.InstallCommand, "macos": "osascript on PATH", "windows": "powershell.exe on PATH"} {
		r, err := New(Options{Engine: engine})
		if err == nil {
			_, err = r.Read(t.Context(), picture.Sample("text"))
		}
		if err == nil || !strings.Contains(err.Error(), remedy) {
			t.Errorf("%s: %v", engine, err)
		}
	}
}
