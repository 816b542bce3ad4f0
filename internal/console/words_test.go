package console

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

func phrasebook(t *testing.T, name string) (book map[string]string) {
	t.Helper()
	text, err := web.ReadFile("web/zh/" + name + ".json")
	if err == nil {
		err = json.Unmarshal(text, &book)
	}
	if err != nil {
		t.Fatal(err)
	}
	for english, chinese := range book {
		if strings.Count(english, "%") != strings.Count(chinese, "%") {
			t.Errorf("%q and %q differ in their blanks", english, chinese)
		}
	}
	return book
}

// sourceOf joins the files below a folder that match a pattern, with every verb of a format as %s.
func sourceOf(t *testing.T, folder, pattern string) string {
	t.Helper()
	var all []byte
	err := filepath.WalkDir(testenv.Path(folder), func(path string, entry fs.DirEntry, err error) error {
		if matches, _ := filepath.Match(pattern, filepath.Base(path)); err != nil || !matches || strings.HasSuffix(entry.Name(), "_test.go") {
			return err
		}
		text, err := os.ReadFile(path)
		all = append(all, text...)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return regexp.MustCompile(`%[dvw]`).ReplaceAllString(string(all), "%s")
}

func TestThePagesWordsAreAllTranslated(t *testing.T) {
	book, used := phrasebook(t, "page"), map[string]bool{}
	for _, call := range regexp.MustCompile(`\bt\("([^"]+)"`).FindAllStringSubmatch(sourceOf(t, "internal/console/web", "*.js"), -1) {
		if used[call[1]] = true; book[call[1]] == "" {
			t.Errorf("zh/page.json lacks %q", call[1])
		}
	}
	for english := range book {
		if !used[english] {
			t.Errorf("zh/page.json has %q, which the page does not say", english)
		}
	}
}

func TestTheDoctorsWordsAreAllTranslated(t *testing.T) {
	book := phrasebook(t, "server")
	// What only the command says is never on the page.
	source := strings.Replace(sourceOf(t, "internal/doctor", "*.go"), sourceOf(t, "internal/doctor", "command.go"), "", 1)
	for _, call := range regexp.MustCompile(`(?:found\(\w+, |remedy\(| = )"([A-Z][a-z][^"]+|DSH[^"]+|%s [^"]+)"`).FindAllStringSubmatch(source, -1) {
		if book[call[1]] == "" {
			t.Errorf("zh/server.json lacks %q", call[1])
		}
	}
}

func TestTheServerStillSaysWhatIsTranslated(t *testing.T) {
	var sources []string
	for _, folder := range []string{"cache", "describe", "internal", "ocr", "settings"} {
		sources = append(sources, sourceOf(t, folder, "*.go"))
	}
	source := strings.Join(sources, "")
	for english := range phrasebook(t, "server") {
		for piece := range strings.SplitSeq(english, "%s") {
			if !strings.Contains(source, piece) {
				t.Errorf("zh/server.json has %q, which the server no longer says", english)
			}
		}
	}
}
