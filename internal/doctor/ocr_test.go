package doctor

import (
	"path/filepath"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/testenv"
	"github.com/dsh-vision/dsh-vision/settings"
)

func TestRapidOCRIsOfferedAndItsFailureShown(t *testing.T) {
	testenv.Tool(t, "tesseract")
	sources := newHome(t, "describers: []\n")
	expect(t, open(t, sources).Look(t.Context()), Note, "RapidOCR reads photos")

	testenv.Write(t, filepath.Join(settings.RapidOCRDir(sources.Home), "bin", "python"), "not a program")
	report := open(t, sources).Examine(t.Context())
	expect(t, report, Warning, "install it again with: dsh-vision ocr --install-rapidocr")
	expect(t, report, OK, "Read the test image, with eng")
}
