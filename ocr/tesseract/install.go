package tesseract

import (
	"os/exec"
	"runtime"
	"strings"
)

// Remedy returns the command that installs languages on this system,
// or with none, Tesseract itself with English and Chinese.
func (Engine) Remedy(languages []string) string {
	return installCommand(runtime.GOOS, func(program string) bool {
		_, err := exec.LookPath(program)
		return err == nil
	}, languages)
}

func installCommand(system string, has func(program string) bool, languages []string) string {
	packages := func(install, engine, prefix, underscore string) string {
		names := languages
		if len(names) == 0 {
			install, names = install+" "+engine, []string{"eng", "chi_sim"}
		}
		for _, name := range names {
			install += " " + prefix + strings.ReplaceAll(name, "_", underscore)
		}
		return install
	}
	switch {
	case system == "darwin":
		return "brew install tesseract tesseract-lang"
	case system == "windows":
		return "winget install --interactive UB-Mannheim.TesseractOCR (tick the languages, and add its folder to PATH)"
	case has("dnf"):
		return packages("sudo dnf install", "tesseract", "tesseract-langpack-", "_")
	case has("pacman"):
		return packages("sudo pacman -S", "tesseract", "tesseract-data-", "_")
	case has("apk"):
		return packages("apk add", "tesseract-ocr", "tesseract-ocr-data-", "_")
	}
	return packages("sudo apt install", "tesseract-ocr", "tesseract-ocr-", "-")
}
