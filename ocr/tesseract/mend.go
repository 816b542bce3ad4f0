package tesseract

import (
	"image"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// mender returns a function that undoes the mistakes which the text alone gives away.
var mender = sync.OnceValue(func() func(string) string {
	// Tesseract learnt from books, and sees their quotes and ligatures on screens.
	straighten := strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`, "ﬁ", "fi", "ﬂ", "fl")
	// In a number or a hash, the letter O can only be a zero.
	hexadecimal, twoDigits := regexp.MustCompile(`\b(?:[0O]x)?[0-9a-fO]{4,}\b`), regexp.MustCompile(`\d.*\d`)
	// Sans-serif fonts draw I and l alike.
	acronym := regexp.MustCompile(`(A|AP|CL|U|UR)l\b`)
	return func(text string) string {
		text = hexadecimal.ReplaceAllStringFunc(straighten.Replace(text), func(word string) string {
			if !twoDigits.MatchString(word) {
				return word
			}
			return strings.ReplaceAll(word, "O", "0")
		})
		return acronym.ReplaceAllString(text, "${1}I")
	}
})

// mendBars turns bars into the letter I in a line that has none: a real bar
// hangs below the baseline.
func (r *reading) mendBars() {
	hangs := func(g image.Rectangle) bool {
		return 6*g.Dx() <= g.Dy() && g.Dy() > r.Ascent && 8*(g.Max.Y-r.Baseline) > r.Ascent
	}
	if r.letters() >= 3 && !slices.ContainsFunc(r.Glyphs, hangs) {
		r.text = strings.ReplaceAll(r.text, "|", "I")
	}
}
