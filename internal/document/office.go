package document

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"

	"github.com/dsh-vision/dsh-vision/internal/message"
)

// IsOffice reports whether data is a DOC, DOCX, PPT or PPTX file, even a
// damaged or an encrypted one.
func IsOffice(data []byte) bool {
	extension, err := identifyOffice(data)
	return extension != "" || err != nil
}

// identifyOffice returns an office file's extension, or why it cannot be read.
// mimetype alone sees only a file's start, and these formats keep their index at the end.
func identifyOffice(data []byte) (extension string, err error) {
	const compoundFile, zipFile = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "PK\x03\x04"
	hasStream := func(name string) bool {
		return bytes.Contains(data, []byte(strings.Join(strings.Split(name, ""), "\x00")+"\x00\x00\x00")) // UTF-16, terminated
	}
	switch {
	case bytes.HasPrefix(data, []byte(zipFile)):
		archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			if slices.Contains([]string{".docx", ".pptx"}, mimetype.Detect(data).Extension()) {
				return "", unreadable("document_damaged", "the document is damaged or cut short; download or save it again")
			}
			return "", nil
		}
		for _, file := range archive.File {
			switch {
			case strings.HasPrefix(file.Name, "word/"):
				return ".docx", nil
			case strings.HasPrefix(file.Name, "ppt/"):
				return ".pptx", nil
			}
		}
	case !bytes.HasPrefix(data, []byte(compoundFile)):
	case hasStream("EncryptedPackage"), hasStream("EncryptedSummary"), isEncryptedDoc(data):
		return "", unreadable("document_encrypted", "the document is encrypted; save a copy without its password")
	case hasStream("PowerPoint Document"):
		return ".ppt", nil
	case hasStream("WordDocument"):
		return ".doc", nil
	}
	return "", nil
}

// isEncryptedDoc looks for Word's file information block, which starts a
// sector of 64 bytes or more, and reads its fEncrypted flag.
func isEncryptedDoc(data []byte) bool {
	const word97, word2007 = 0xc1, 0x112
	for sector := range slices.Chunk(data, 64) {
		if len(sector) < 64 || !bytes.HasPrefix(sector, []byte("\xec\xa5")) {
			continue
		}
		if version := binary.LittleEndian.Uint16(sector[2:]); version >= word97 && version <= word2007 {
			return sector[11]&1 != 0
		}
	}
	return false
}

// profileSettings keep a document from running macros, and from pulling in
// files or addresses that it links to.
const profileSettings = `<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting"><prop oor:name="DisableMacrosExecution"><value>true</value></prop></item>
<item oor:path="/org.openoffice.Office.Common/Security/Scripting"><prop oor:name="BlockUntrustedRefererLinks"><value>true</value></prop></item>
</oor:items>`

// ToPDF converts an office file with LibreOffice. It uses a profile of its own,
// so a LibreOffice that the user has open is left alone.
func ToPDF(ctx context.Context, office []byte) ([]byte, error) {
	extension, err := identifyOffice(office)
	if err != nil {
		return nil, err
	}
	if extension == "" {
		return nil, unreadable("not_a_document", "the file is not a Word or PowerPoint document; use DOC, DOCX, PPT or PPTX")
	}
	soffice, err := findLibreOffice()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "dsh-vision-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	input, settings := filepath.Join(dir, "document"+extension), filepath.Join(dir, "user", "registrymodifications.xcu")
	if err := errors.Join(os.WriteFile(input, office, 0o600), os.Mkdir(filepath.Dir(settings), 0o700), os.WriteFile(settings, []byte(profileSettings), 0o600)); err != nil {
		return nil, err
	}

	profile := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(dir), "/")}
	cmd := exec.CommandContext(ctx, soffice, "-env:UserInstallation="+profile.String(), "--headless", "--norestore", "--convert-to", "pdf", "--outdir", dir, input)
	cancelWithChildren(cmd)
	output, err := cmd.CombinedOutput()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, fmt.Errorf("LibreOffice failed (%w); save the file as PDF instead: %s", err, bytes.TrimSpace(output))
	}
	pdf, err := os.ReadFile(filepath.Join(dir, "document.pdf"))
	if errors.Is(err, fs.ErrNotExist) { // LibreOffice exits with success even so
		return nil, unreadable("libreoffice_failed", "LibreOffice could not open the document, which is damaged or needs Writer or Impress installed; save it as PDF")
	}
	return pdf, err
}

func findLibreOffice() (string, error) {
	for _, name := range []string{"soffice", "libreoffice"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", message.Errorf("libreoffice_missing", "reading Word and PowerPoint files needs LibreOffice, and soffice is not on PATH; install it, or save the file as PDF")
}
