package tesseract

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dsh-vision/dsh-vision/ocr/layout"
	"github.com/dsh-vision/dsh-vision/ocr/mono"
)

// spansOf judges each reading. What Tesseract made of icons, pictures and noise
// is dropped, but a row of letters is never dropped in silence.
func spansOf(readings []*reading, isPhoto bool) (spans []layout.Span) {
	all := plain(readings)
	// Grass, gravel and noise give many scraps and next to nothing sure.
	hasWords := slices.ContainsFunc(readings, func(r *reading) bool { return r.isSure() && len(r.Text) >= 3 })
	isTexture := len(readings) > 12 && 12*sureLength(readings) < length(readings...) || !hasWords && (isPhoto || len(readings) > 4)
	for _, r := range readings {
		isJunk := isTexture && (!r.isSure() || len(r.Text) < 3) || r.isJunk(all) || isPhoto && r.meanConfidence() < 60 && !r.LooksLikeText()
		if !isJunk && r.Grid.Pitch == 0 && !strings.ContainsFunc(r.Text, isIdeograph) {
			r.dropIcons()
			r.mendBars()
		}
		span := r.Span(r.Text)
		switch symbol := r.Symbol(); {
		case symbol != "" && !isPhoto && !isTexture && (isJunk || r.Grid.Pitch == 0 && !r.isCapital()):
			span.Text, span.Kind = symbol, layout.Symbol
		case isJunk && !isTexture && r.IsLoneLetter(all):
			span.Text, span.Kind = layout.Unreadable, layout.Symbol
		case isJunk && (!r.LooksLikeText() || isPhoto && len(r.Glyphs) < 8):
			continue
		case isJunk && (isTexture || isPhoto) && (r.meanConfidence() < 45 || len(r.Text) < 10):
			span.Text, span.Kind = "", layout.Pattern
		case isJunk:
			span.Text, span.Kind = "", layout.Doubtful
		case slices.ContainsFunc(r.words, func(w Word) bool { return len(w.Text) >= 24 && 2*len(w.Text) > len(r.Text) }):
			// A key or a hash reads with as little confidence as another script does.
		case r.meanConfidence() < 70 && r.LooksLikeText() && (!r.Verified || r.meanConfidence() < 55):
			span.Kind, span.Partial = layout.Doubtful, r.partial()
		case r.meanConfidence() < 85:
			span.Partial = r.partial()
		}
		spans = append(spans, span)
	}
	return spans
}

// partial returns the words that are long and sure enough to be right even on
// a page of another script, with a mark for each run of the others.
func (r *reading) partial() string {
	var words []string
	for _, word := range r.words {
		if word.Confidence >= 85 && utf8.RuneCountInString(word.Text) >= 4 {
			words = append(words, word.Text)
		} else if len(words) == 0 || words[len(words)-1] != layout.Unreadable {
			words = append(words, layout.Unreadable)
		}
	}
	return strings.Join(words, " ")
}

// Tesseract is often sure that an icon is one of these.
const iconLikeSymbols = "©®«»°§¢@%&<>[]{}()\\~*"

func (r *reading) isSure() bool {
	return r.meanConfidence() >= 80 && (len(r.Text) >= 4 || r.isNumber()) || r.Verified && len(r.Text) >= 9 || r.meanConfidence() >= 60 && len(r.Text) >= 16
}

func (r *reading) isJunk(all []*mono.Reading) bool {
	chars := []rune(strings.ReplaceAll(r.Text, " ", ""))
	confidence := r.meanConfidence()
	isSmall := 2*r.Box.Dx() < 3*r.Box.Dy()
	isSquare := isSmall && 10*r.Box.Dx() > 8*r.Box.Dy()
	switch {
	case len(chars) == 0:
		return true
	case slices.ContainsFunc(chars, isIdeograph):
		if isSquare && !strings.ContainsAny(r.Text, "。，？！") {
			return r.Adjoins || confidence < 90
		}
		return confidence < 40 || len(chars) == 1 && !isSquare && !strings.ContainsAny(r.Text, "一二")
	case isSquare && len(chars) > 1 && len(r.Glyphs) == 1: // or two digits that touch
		return confidence < 90 || !r.isNumber()
	case r.Verified:
		return r.Letters() < 2 && !r.isNumber() && len(r.Glyphs) <= 3 && !r.IsAmongCode(all) || len(chars) == 1 && r.Adjoins && !strings.ContainsRune("#$%*+-0123456789}", chars[0])
	case len(chars) == 1:
		if isAlphanumeric(chars[0]) && r.IsLoneLetter(all) {
			return confidence < 30
		}
		isText := !isSquare && (r.isNumber() && confidence >= 88 || strings.ContainsAny(r.Text, "$#{}")) || r.isCapital()
		return !isText || confidence < 75
	case !strings.ContainsFunc(r.Text, isWordCharacter):
		return r.Grid.Pitch == 0 || confidence < 50
	case isSmall:
		return confidence < 75 && (r.Grid.Pitch == 0 || !r.isNumber())
	case len(chars) >= 4 && r.Letterlike() >= len(chars)-2 && max(len(chars)-len(r.Glyphs), len(r.Glyphs)-len(chars)) <= 1 && r.Letters() == len(chars):
		return confidence < 20 // a letter for each glyph; Tesseract's doubt is often about a space
	case len(chars) <= 4:
		return confidence < 45
	}
	// An identifier, or tiny print, can be right with little confidence. It then
	// has words of some length, and as many characters as it has room for.
	isPlausible := 4*len(r.words) <= len(chars) && 5*len(chars) >= 4*len(r.Glyphs) && r.Box.Dx() < len(chars)*r.Ascent &&
		(2*len(chars) <= 3*len(r.Glyphs) || confidence >= 20) || len(chars) >= 16 && confidence >= 15
	return confidence < 45 && r.Grid.Pitch == 0 && !isPlausible
}

func isWordCharacter(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func (r *reading) isNumber() bool { return strings.Trim(r.Text, "0123456789") == "" }

// isCapital reports whether a lone letter is likelier a word than an icon.
func (r *reading) isCapital() bool {
	return r.Confidence >= 90 && !r.Adjoins && strings.ContainsAny(r.Text, "ABDEFGHKLMNPRSTUWYZ") && r.Box.Dx() <= r.Box.Dy()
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
