package document

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gabriel-vasile/mimetype"

	"github.com/dsh-vision/dsh-vision/internal/picture"
)

// IsOffice reports whether data is a DOC, DOCX, PPT or PPTX file.
func IsOffice(data []byte) bool {
	switch mimetype.Detect(data).Extension() {
	case ".doc", ".docx", ".ppt", ".pptx":
		return true
	}
	return false
}

// ToPDF converts an office file with LibreOffice.
func ToPDF(ctx context.Context, office []byte) ([]byte, error) {
	soffice, err := exec.LookPath("soffice")
	if err != nil {
		return nil, errors.New("reading Word and PowerPoint files needs LibreOffice, and soffice is not on PATH; install it, or save the file as PDF")
	}
	dir, err := os.MkdirTemp("", "dsh-vision-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	input := filepath.Join(dir, "input"+mimetype.Detect(office).Extension())
	if err := os.WriteFile(input, office, 0o600); err != nil {
		return nil, err
	}
	profile := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(dir), "/") + "/profile"}
	if err := exec.CommandContext(ctx, soffice, "-env:UserInstallation="+profile.String(), "--headless", "--convert-to", "pdf", "--outdir", dir, input).Run(); err != nil {
		return nil, fmt.Errorf("LibreOffice: %w", err)
	}
	pdf, err := os.ReadFile(filepath.Join(dir, "input.pdf"))
	if err != nil {
		return nil, &picture.UnreadableError{Reason: "LibreOffice could not open the file; save it as PDF"}
	}
	return pdf, nil
}
