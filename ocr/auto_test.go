//go:build linux

package ocr

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/picture"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
	"github.com/dsh-vision/dsh-vision/ocr/rapidocr"
)

func TestAutoFollowsWhatIsInstalledUnderOneName(t *testing.T) {
	testenv.Tool(t, "tesseract")
	t.Setenv("WSL_DISTRO_NAME", "")
	folder := filepath.Join(t.TempDir(), "rapidocr")
	r := mustNew(t, Options{RapidOCR: folder})
	t.Cleanup(r.Close)
	own := r.Name()
	check := func(r *Reader, engine string) Status {
		t.Helper()
		status, err := r.Status(t.Context())
		text, readErr := r.Read(t.Context(), picture.Sample("VISION 4721"))
		if err != nil || readErr != nil || status.Engine != engine || text != "VISION 4721" || r.Name() != own || r.InUse(t.Context()) != engine {
			t.Errorf("%s read %q, %v; its status is %+v, %v; want %s", r.Name(), text, readErr, status, err, engine)
		}
		return status
	}
	if status := check(r, own); status.Better != rapidocr.InstallCommand {
		t.Errorf("RapidOCR is not offered: %+v", status)
	}

	if err := os.Symlink(rapidFolder(t), folder); err != nil {
		t.Fatal(err)
	}
	check(r, "rapidocr")
	check(mustNew(t, Options{RapidOCR: folder}), "rapidocr")
	if status, _ := mustNew(t, Options{RapidOCR: folder, Languages: []string{"eng", "kor"}}).Status(t.Context()); status.Engine != own {
		t.Errorf("Korean is left to %s", status.Engine)
	}

	r.Close()
	if err := os.Remove(folder); err != nil {
		t.Fatal(err)
	}
	check(r, own)
	testenv.Write(t, filepath.Join(folder, "bin", "python"), "not a program")
	if status := check(r, own); status.Bypassed == nil {
		t.Error("a broken RapidOCR is not reported")
	}
}
