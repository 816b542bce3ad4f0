package main

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

// releasedHome is a copy of a home that the first release set up and used. Its describer is gone.
func releasedHome(t *testing.T) *machine {
	m := newMachine(t, "")
	m.home = t.TempDir()
	if err := os.CopyFS(m.home, os.DirFS(testenv.Path("testdata/homes/format-1"))); err != nil {
		t.Fatal(err)
	}
	m.file("cordis.patch.yml", []byte(strings.ReplaceAll(m.read("cordis.patch.yml"), "$DSH_HOME", m.home)))
	program, download := filepath.Join(m.home, "bin", "dsh-vision"), filepath.Join(m.home, m.file("download", []byte("old")))
	if err := errors.Join(os.Mkdir(filepath.Dir(program), 0o700), os.Symlink(download, program)); err != nil {
		t.Fatal(err)
	}
	return m
}

func (m *machine) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(m.home, name))
	return string(text)
}

func (m *machine) idOf(name string) string { return describe.NewImage([]byte(m.read(name))).ID() }

func TestAReleasedHomeGivesTheSameTexts(t *testing.T) {
	m := releasedHome(t)
	runs := strings.Split(m.read("printed.txt"), "$ ")[1:]
	for _, run := range runs {
		command, printed, _ := strings.Cut(run, "\n")
		// A question of a page with a text layer now gets that text, so its stored answer is asked for by the page's id.
		if answer, isOfPage := strings.CutPrefix(printed, "Page 1:\n"); isOfPage {
			command, printed = strings.Replace(command, "--pages 1 scan.pdf", regexp.MustCompile(`img_\w+`).FindString(answer), 1), answer
		}
		if got := m.prints("", strings.Fields(command)...); got != printed {
			t.Errorf("%s now prints:\n%s", command, got)
		}
	}
	if len(runs) != 7 {
		t.Errorf("%d commands were run", len(runs))
	}
}

func TestAReleasedHomeIsUndone(t *testing.T) {
	m := releasedHome(t)
	if printed, _, _ := outputs(m.command("status")); !strings.Contains(printed, "connected through deepseek-official, mine") {
		t.Errorf("status prints:\n%s", printed)
	}
	m.prints("", "setup", "--undo", "--yes")
	if m.read("settings.yaml") != m.read("settings-before-setup.yaml") || strings.Contains(m.read("cordis.patch.yml"), "vision") {
		t.Errorf("DSH's files are now:\n%s\n%s", m.read("settings.yaml"), m.read("cordis.patch.yml"))
	}
}

func TestAReleasedHomeIsUpgradedAndThenUndone(t *testing.T) {
	m := releasedHome(t)
	program := filepath.Join(m.home, "bin", "dsh-vision")
	connected := m.read("settings.yaml")
	m.prints("copy ", "setup", "--yes", "--dsh-version", "0.1.1-rc.2")
	if info, err := os.Lstat(program); err != nil || !info.Mode().IsRegular() || m.read("settings.yaml") != connected {
		t.Errorf("the program is %v (%v), and DSH's settings are:\n%s", info, err, m.read("settings.yaml"))
	}
	m.prints("/compact", "setup", "--undo", "--yes")
	if _, err := os.Lstat(program); err == nil || m.read("settings.yaml") != m.read("settings-before-setup.yaml") || m.read("cordis.patch.yml") != "" {
		t.Errorf("the program gives %v, and DSH's files are now:\n%s\n%s", err, m.read("settings.yaml"), m.read("cordis.patch.yml"))
	}
}

func TestWhatAReleaseMadeFromAnImageIsForgottenWithIt(t *testing.T) {
	m := releasedHome(t)
	page := regexp.MustCompile(`as an image, (\w+)`).FindStringSubmatch(m.read("printed.txt"))[1]
	m.prints("", "cache", "clear", m.idOf("scan.pdf"), m.idOf("b.png"))
	m.wantNoTrace(page, m.idOf("scan.pdf"), m.idOf("b.png"), "Quarterly", "released text 3", "released text 4")
	m.prints("released text 5", "analyze", "--instructions", "Why?", m.idOf("a.png"))
}
