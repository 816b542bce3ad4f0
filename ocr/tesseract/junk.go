package tesseract

import (
	"slices"
	"strings"
	"unicode"

	"github.com/dsh-vision/dsh-vision/ocr/layout"
)

// withoutJunk drops what Tesseract made of icons, pictures and noise.
func withoutJunk(readings []*reading) []*reading {
	// Grass, gravel and noise give many scraps and next to nothing sure.
	sure := slices.DeleteFunc(slices.Clone(readings), func(r *reading) bool { return !r.isSure() })
	isTexture := len(readings) > 12 && 12*len(sure) < len(readings)
	return slices.DeleteFunc(slices.Clone(readings), func(r *reading) bool {
		if isTexture && !r.isSure() || r.isJunk(readings) {
			return true
		}
		if r.Grid.Pitch == 0 && !strings.ContainsFunc(r.text, isIdeograph) {
			r.dropIcons()
			r.mendBars()
		}
		return false
	})
}

// Tesseract is often sure that an icon is one of these.
const (
	iconLikeIdeographs = "口回国日目田画圆图四只全三十个"
	iconLikeSymbols    = "©®«»°§¢@%&<>[]{}()\\~*"
)

func (r *reading) isSure() bool {
	return r.meanConfidence() >= 80 && (len(r.text) >= 4 || r.isNumber()) || r.verified && len(r.text) >= 9 || r.meanConfidence() >= 60 && len(r.text) >= 16
}

func (r *reading) isJunk(all []*reading) bool {
	chars := []rune(strings.ReplaceAll(r.text, " ", ""))
	confidence := r.meanConfidence()
	isSmall := 2*r.Box.Dx() < 3*r.Box.Dy()
	isSquare := isSmall && 10*r.Box.Dx() > 8*r.Box.Dy()
	switch {
	case len(chars) == 0:
		return true
	case slices.ContainsFunc(chars, isIdeograph):
		if isSquare && !strings.ContainsAny(r.text, "。，？！") {
			return r.Adjoins || confidence < 90 || strings.ContainsAny(r.text, iconLikeIdeographs)
		}
		return confidence < 40
	case isSquare && len(chars) > 1 && len(r.Glyphs) == 1: // or two digits that touch
		return confidence < 90 || !r.isNumber()
	case r.verified:
		return !r.among(all) || len(chars) == 1 && r.Adjoins && !strings.ContainsRune("#$%*+-0123456789}", chars[0])
	case len(chars) == 1:
		isText := !isSquare && (r.isNumber() || strings.ContainsAny(r.text, "$#{}")) || r.isCapital()
		return !isText || confidence < 75
	case !strings.ContainsFunc(r.text, isWordCharacter):
		return r.Grid.Pitch == 0 || confidence < 50
	case isSmall:
		return confidence < 75 && (r.Grid.Pitch == 0 || !r.isNumber())
	case len(chars) <= 4:
		return confidence < 45
	}
	// An identifier, or tiny print, can be right with little confidence. It then
	// has words of some length, and as many characters as it has room for.
	isPlausible := 4*len(r.words) <= len(chars) && 5*len(chars) >= 4*len(r.Glyphs) && r.Box.Dx() < len(chars)*r.Ascent &&
		(2*len(chars) <= 3*len(r.Glyphs) || confidence >= 20) || len(chars) >= 16 && confidence >= 15
	return confidence < 45 && r.Grid.Pitch == 0 && !isPlausible
}

// among reports whether a scrap of monospace text is in the same pane as more.
// A chevron in a side bar fits a cell as well as a bracket in the editor does.
func (r *reading) among(all []*reading) bool {
	return r.letters() >= 2 || r.isNumber() || len(r.Glyphs) > 3 || slices.ContainsFunc(all, func(other *reading) bool {
		return other.Grid.Pitch > 0 && len(other.Glyphs) >= 9 && !layout.SideBySide(r.Pane, other.Pane) &&
			other.Box.Min.X-r.Box.Max.X < 24*r.Ascent && max(r.Baseline-other.Baseline, other.Baseline-r.Baseline) < 16*r.Ascent
	})
}

func isWordCharacter(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func (r *reading) isNumber() bool { return strings.Trim(r.text, "0123456789") == "" }

// isCapital reports whether a lone letter is likelier a word than an icon.
func (r *reading) isCapital() bool {
	return r.confidence >= 90 && !r.Adjoins && strings.ContainsAny(r.text, "ABDEFGHKLMNPRSTUWYZ") && r.Box.Dx() <= r.Box.Dy()
}

// dropIcons removes the words that are icons set too close to their labels to
// have been split off.
func (r *reading) dropIcons() {
	if len(r.words) < 2 {
		return
	}
	first := r.Glyphs[0]
	startsSquare := 10*first.Dx() >= 7*r.Ascent && 10*first.Dx() >= 7*first.Dy() && len(r.Glyphs) > 1 && 5*(r.Glyphs[1].Min.X-first.Max.X) > r.Ascent
	var kept []Word
	for i, word := range r.words {
		isShort, isOdd := len([]rune(word.Text)) <= 2, strings.ContainsAny(word.Text, iconLikeSymbols)
		leads := i == 0 && startsSquare && (word.Confidence < 70 || strings.ContainsAny(word.Text, "©®@&"))
		if !isShort || !leads && (!isOdd || word.Confidence >= 40) {
			kept = append(kept, word)
		}
	}
	r.set(kept)
}
