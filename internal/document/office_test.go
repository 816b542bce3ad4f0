package document

import (
	"bytes"
	"strings"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

func TestOfficeFilesBecomePages(t *testing.T) {
	testenv.Tool(t, "soffice")
	for _, name := range []string{"report.doc", "report.docx", "slides.ppt.gz", "slides.pptx"} {
		t.Run(name, func(t *testing.T) {
			office := fixture(t, name)
			if !IsOffice(office) {
				t.Fatal("not recognised")
			}
			pdf, err := ToPDF(t.Context(), office)
			if err != nil {
				t.Fatal(err)
			}
			if text := mustCollect(t, pdf, Options{})[0].Text; !strings.Contains(text, "Quarterly report 2026") {
				t.Errorf("text = %q", text)
			}
		})
	}
}

func TestOfficeRefusalsNeedNoLibreOffice(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	docx := fixture(t, "report.docx")
	if _, err := ToPDF(t.Context(), docx); err == nil || isUnreadable(err) || !strings.Contains(err.Error(), "needs LibreOffice") {
		t.Errorf("without LibreOffice: %v", err)
	}
	// Only the marks of encryption are real here: Word's flag, and the stream
	// that wraps an encrypted DOCX.
	flagged := fixture(t, "report.doc")
	container := append(bytes.Clone(flagged[:512]), "E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00a\x00c\x00k\x00a\x00g\x00e\x00\x00\x00"...)
	flagged[bytes.Index(flagged, []byte("\xec\xa5"))+11] |= 1
	for name, c := range map[string]struct {
		data   []byte
		reason string
	}{
		"half a DOCX":    {docx[:len(docx)-100], "cut short"},
		"encrypted DOCX": {container, "encrypted"},
		"encrypted DOC":  {flagged, "encrypted"},
	} {
		if !IsOffice(c.data) {
			t.Errorf("%s is not recognised", name)
		}
		_, err := ToPDF(t.Context(), c.data)
		wantUnreadable(t, err, c.reason)
	}
	for _, other := range [][]byte{nil, numberedPages(1), testenv.PNG(1, 8), []byte("PK\x03\x04 some other archive")} {
		if IsOffice(other) {
			t.Errorf("IsOffice(%.20q) = true", other)
		}
	}
}
