package ocr

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/image/font/gofont/goregular"

	"github.com/dsh-vision/dsh-vision/internal/testenv"
	"github.com/dsh-vision/dsh-vision/ocr/tesseract"
)

// onlyLanguages hides all of Tesseract's other models from the program.
func onlyLanguages(t *testing.T, installed string, names ...string) {
	t.Helper()
	folder := t.TempDir()
	for _, name := range names {
		model := filepath.Join(installed, name+".traineddata")
		if _, err := os.Stat(model); err != nil {
			testenv.Missing(t, "Tesseract lacks "+name+"; run scripts/need tesseract-russian")
		}
		if err := os.Symlink(model, filepath.Join(folder, name+".traineddata")); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("TESSDATA_PREFIX", folder)
}

func TestAnotherScript(t *testing.T) {
	const russian = "Не удалось подключиться к серверу базы данных\nПроверьте настройки и повторите попытку позже\nЖурнал ошибок находится в папке приложения"
	s := newScreen(t, 620, 170, paper)
	s.write(goregular.TTF, dark, 20, 36, 34, "Connection refused\n"+russian)
	list, _ := exec.Command(testenv.Tool(t, "tesseract"), "--list-langs").Output()
	_, installed, _ := strings.Cut(string(list), `"`)
	installed, _, _ = strings.Cut(installed, `"`)

	// The second is what auto is on Linux, once RapidOCR is installed.
	withRapid := mustNew(t, Options{RapidOCR: rapidFolder(t)})
	withRapid.engine = mustNew(t, Options{Engine: "tesseract"}).engine
	for _, r := range []*Reader{mustNew(t, Options{Engine: "tesseract"}), withRapid} {
		onlyLanguages(t, installed, "eng", "osd")
		want := "Connection refused\n[unreadable]\n\n[Some text could not be read, and seems to be in Cyrillic script. To read it: " + tesseract.Engine{}.Remedy([]string{"rus"}) + "]"
		if got, err := r.Read(t.Context(), s.png()); err != nil || got != want {
			t.Errorf("without Russian: got %v and\n%s", err, got)
		}
		if lines, err := r.Lines(t.Context(), s.png()); err != nil || len(lines) != 1 {
			t.Errorf("lines are %v, %v", lines, err)
		}
		onlyLanguages(t, installed, "eng")
		if got, err := r.Read(t.Context(), s.png()); err != nil || !strings.Contains(got, "If it is in another language") {
			t.Errorf("without the detector of scripts: got %v and\n%s", err, got)
		}
		onlyLanguages(t, installed, "eng", "osd", "rus")
		if got, err := r.Read(t.Context(), s.png()); err != nil || got != "Connection refused\n"+russian {
			t.Errorf("with Russian: got %v and\n%s", err, got)
		}
	}
	named := mustNew(t, Options{Engine: "tesseract", Languages: []string{"eng"}})
	if got, err := named.Read(t.Context(), s.png()); err != nil || !strings.Contains(got, "rus to `ocr.languages`") {
		t.Errorf("with only English named: got %v and\n%s", err, got)
	}
}
