package svg

import (
	"bytes"
	"cmp"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
)

// Fonts returns the regular, bold and monospace fonts, then those for other scripts.
func (d Drawing) Fonts() [][]byte {
	fonts := [][]byte{goregular.TTF, gobold.TTF, gomono.TTF}
	for _, path := range d.fontFiles {
		if font, err := os.ReadFile(path); err == nil {
			fonts = append(fonts, font)
		}
	}
	return fonts
}

// findFonts returns the fonts of this machine that have letters of text which
// Go's fonts lack, and the letters that none has.
func findFonts(text string) (paths []string, missing map[rune]bool) {
	missing = map[rune]bool{}
	for _, r := range text {
		if unicode.IsGraphic(r) && !unicode.Is(unicode.Variation_Selector, r) {
			missing[r] = true
		}
	}
	removeCovered(missing, bytes.NewReader(goregular.TTF))
	if len(missing) == 0 {
		return nil, missing
	}
	room := int64(96 << 20)
	for _, path := range installedFonts() {
		file, err := os.Open(path)
		if err != nil {
			continue
		}
		if info, err := file.Stat(); err == nil && info.Size() <= room && removeCovered(missing, file) {
			paths = append(paths, path)
			room -= info.Size()
		}
		file.Close()
		if len(missing) == 0 {
			break
		}
	}
	return paths, missing
}

// removeCovered removes the letters that a file's first face has, and reports whether there were any.
func removeCovered(letters map[rune]bool, file io.ReaderAt) bool {
	collection, err := sfnt.ParseCollectionReaderAt(file)
	if err != nil {
		return false
	}
	face, err := collection.Font(0)
	if err != nil {
		return false
	}
	before := len(letters)
	var buffer sfnt.Buffer
	maps.DeleteFunc(letters, func(r rune, _ bool) bool {
		glyph, _ := face.GlyphIndex(&buffer, r) // zero on any failure
		return glyph != 0
	})
	return len(letters) < before
}

func fontFolders() []string {
	home, _ := os.UserHomeDir() // without one, the system's folders remain
	switch runtime.GOOS {
	case "darwin":
		return []string{"/System/Library/Fonts", "/Library/Fonts", filepath.Join(home, "Library/Fonts")}
	case "windows":
		return []string{filepath.Join(os.Getenv("WINDIR"), "Fonts"), filepath.Join(os.Getenv("LOCALAPPDATA"), `Microsoft\Windows\Fonts`)}
	}
	return []string{"/usr/share/fonts", "/usr/local/share/fonts", filepath.Join(home, ".local/share/fonts"), filepath.Join(home, ".fonts")}
}

// installedFonts lists font files, the plainest first.
func installedFonts() (paths []string) {
	for _, folder := range fontFolders() {
		_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error { // a folder that cannot be read has none
			name := strings.ToLower(filepath.Base(path))
			isPlaceholders := strings.HasPrefix(name, "lastresort")
			if filepath.IsAbs(path) && !isPlaceholders && slices.Contains([]string{".ttf", ".otf", ".ttc", ".otc"}, filepath.Ext(name)) {
				paths = append(paths, path)
			}
			return nil
		})
	}
	ornament := func(path string) (score int) {
		name := strings.ToLower(filepath.Base(path))
		for _, word := range []string{"bold", "black", "light", "thin", "italic", "oblique", "serif", "mono", "math", "unifont"} {
			score += strings.Count(name, word)
		}
		return score
	}
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(ornament(a), ornament(b)) })
	return paths
}
