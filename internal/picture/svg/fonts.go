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

// findFonts returns Go's fonts, then those of this machine that have other
// letters of text, and the letters that none of them has.
func findFonts(text string) (fonts [][]byte, missing map[rune]bool) {
	fonts, missing = [][]byte{goregular.TTF, gobold.TTF, gomono.TTF}, map[rune]bool{}
	for _, r := range text {
		if unicode.IsGraphic(r) && !unicode.Is(unicode.Variation_Selector, r) {
			missing[r] = true
		}
	}
	maps.DeleteFunc(missing, coveredBy(bytes.NewReader(goregular.TTF)))
	if len(missing) == 0 {
		return fonts, nil
	}
	room := int64(96 << 20)
	for _, path := range installedFonts() {
		font := readIfUseful(path, missing, room)
		if font == nil {
			continue
		}
		fonts = append(fonts, font)
		room -= int64(len(font))
		maps.DeleteFunc(missing, coveredBy(bytes.NewReader(font)))
		if len(missing) == 0 {
			break
		}
	}
	return fonts, missing
}

// coveredBy returns a test of whether the first face in a file has a letter.
func coveredBy(file io.ReaderAt) func(rune, bool) bool {
	var face *sfnt.Font
	collection, err := sfnt.ParseCollectionReaderAt(file)
	if err == nil {
		face, err = collection.Font(0)
	}
	var buffer sfnt.Buffer
	return func(r rune, _ bool) bool {
		if err != nil {
			return false
		}
		glyph, _ := face.GlyphIndex(&buffer, r) // zero on any failure
		return glyph != 0
	}
}

func readIfUseful(path string, missing map[rune]bool, room int64) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.Size() > room {
		return nil
	}
	covers := coveredBy(file)
	for r := range missing {
		if covers(r, true) {
			font, _ := os.ReadFile(path) // a font that has just gone covers nothing
			return font
		}
	}
	return nil
}

var fontFolders = func() []string {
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
