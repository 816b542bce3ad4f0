package tesseract

import (
	"slices"
	"strings"
	"unicode"
)

// withoutJunk drops what Tesseract made of icons, pictures and noise.
func withoutJunk(readings []*reading) []*reading {
	return slices.DeleteFunc(readings, func(r *reading) bool {
		r.trimIcon()
		return r.isJunk()
	})
}

func (r *reading) isJunk() bool {
	chars := []rune(strings.ReplaceAll(r.text, " ", ""))
	confidence := r.meanConfidence()
	isSquare := 10*r.Box.Dx() > 8*r.Box.Dy() && 2*r.Box.Dx() < 3*r.Box.Dy()
	switch {
	case len(chars) == 0:
		return true
	case r.verified:
		return len(chars) == 1 && r.Adjoins && !strings.ContainsRune("#$%*+-0123456789}", chars[0]) ||
			len(r.Glyphs) == 1 && len(chars) > 1 && isSquare && confidence < 80
	case slices.ContainsFunc(chars, isIdeograph):
		if isSquare { // one character, or an icon
			return r.Adjoins || confidence < 90 || strings.ContainsAny(r.text, "口回国日目田画圆图四只全三")
		}
		return confidence < 40
	case len(chars) == 1:
		isText := unicode.IsDigit(chars[0]) && !isSquare || strings.ContainsRune("$#{}", chars[0]) && !isSquare || unicode.IsLetter(chars[0]) && r.isCapital()
		return !isText || confidence < 75
	case !strings.ContainsFunc(r.text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }):
		return r.Grid.Pitch == 0 || confidence < 50
	case 2*r.Box.Dx() < 3*r.Box.Dy():
		return confidence < 75 || len(r.Glyphs) == 1 && confidence < 90
	case len(chars) <= 4:
		return confidence < 45
	}
	// A long identifier can be right with little confidence; it then has as many characters as glyphs.
	return confidence < 45 && r.Grid.Pitch == 0 && (5*len(chars) < 4*len(r.Glyphs) || 2*len(chars) > 3*len(r.Glyphs) || len(r.words) > len(chars)/4)
}

// isCapital reports whether a lone letter is likelier a word than an icon.
func (r *reading) isCapital() bool {
	return r.confidence >= 90 && !strings.ContainsAny(r.text, "OoQXxvVCc") && r.Box.Dx() <= r.Box.Dy()
}

// trimIcon drops a first word that is an icon too close to its label to have been split off.
func (r *reading) trimIcon() {
	if r.verified || len(r.words) < 2 || len(r.Glyphs) < 2 {
		return
	}
	word, g := r.words[0], r.Glyphs[0]
	isSquare := 10*g.Dx() >= 7*r.Ascent && 10*g.Dx() >= 7*g.Dy() && 5*(r.Glyphs[1].Min.X-g.Max.X) > r.Ascent
	isDoubtful := word.Confidence < 70 || strings.ContainsAny(word.Text, "©®@&«»°")
	if rest, ok := strings.CutPrefix(r.text, straighten.Replace(word.Text)+" "); ok && isSquare && isDoubtful && len([]rune(word.Text)) <= 3 && !strings.ContainsFunc(word.Text, isIdeograph) {
		r.text, r.words = rest, r.words[1:]
	}
}
