package document

import (
	"math"
	"sync"
	"unicode"

	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/responses"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/text/encoding/simplifiedchinese"
)

// A font's Unicode map can give printable characters that are not the ones drawn.
// No dictionary is asked, since hashes, code and any language are honest text.

// isJumble reports whether most of a text follows its neighbour as no writing does.
func isJumble(text string) bool {
	const fewest = 16
	pairs, odd, previous := 0, 0, ' '
	for _, r := range text {
		if !unicode.IsSpace(r) && !unicode.IsSpace(previous) && r != previous {
			pairs++
			if isOddPair(previous, r) {
				odd++
			}
		}
		previous = r
	}
	return pairs >= fewest && odd*100 > pairs*55
}

func isOddPair(a, b rune) bool {
	isSign := func(r rune) bool { return unicode.In(r, unicode.P, unicode.S, unicode.No) }
	isUnusual := func(r rune) bool { return isSign(r) || r > unicode.MaxASCII && unicode.Is(unicode.Latin, r) }
	isBoxDrawing := b >= 0x2500 && b < 0x25a0
	if unicode.Is(unicode.Han, b) {
		return isRareHan(b)
	}
	return isUnusual(a) && isUnusual(b) && !isBoxDrawing
}

// isRareHan is true of two thirds of all ideographs, and of about a third of a text in traditional ones.
func isRareHan(r rune) bool {
	code, err := simplifiedchinese.GBK.NewEncoder().String(string(r))
	return err != nil || code[0] < 0xb0 || code[1] < 0xa1 // outside GB 2312
}

// shapesDisagree samples neighbouring letters, and reports whether the heights of
// their glyphs belie them, as when an "o" is drawn taller than the "k" beside it.
func (r *reader) shapesDisagree(layer references.FPDF_TEXTPAGE, count int) bool {
	const samples, fewest, tolerance = 120, 10, 1.25
	pairs, wrong := 0, 0
	for i := 0; i+1 < count; i += count/samples + 1 {
		a, b := r.glyph(layer, i), r.glyph(layer, i+1)
		isLevel := b.Left > (a.Left+a.Right)/2 && b.Bottom < a.Top && a.Bottom < b.Top
		// The hidden text of a scan has one box for every letter.
		isBlank := a.Top == b.Top && a.Bottom == b.Bottom && math.Abs(a.Right-a.Left-b.Right+b.Left) < 0.01
		if a.scale == 0 || b.scale == 0 || !isLevel || isBlank {
			continue
		}
		pairs++
		if max(a.scale, b.scale) > tolerance*min(a.scale, b.scale) {
			wrong++
		}
	}
	return pairs >= fewest && wrong*4 > pairs
}

type glyph struct {
	responses.FPDFText_GetCharBox
	scale float64 // its height over that of the letter it is said to be; zero: unknown
}

func (r *reader) glyph(layer references.FPDF_TEXTPAGE, index int) glyph {
	said, err := r.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: layer, Index: index})
	if err != nil {
		return glyph{}
	}
	usual := usualHeight(rune(said.Unicode))
	if usual == 0 {
		return glyph{}
	}
	box, err := r.FPDFText_GetCharBox(&requests.FPDFText_GetCharBox{TextPage: layer, Index: index})
	if err != nil {
		return glyph{}
	}
	return glyph{*box, (box.Top - box.Bottom) / usual}
}

var referenceFont = sync.OnceValue(func() *sfnt.Font {
	parsed, _ := sfnt.Parse(goregular.TTF) // it is embedded
	return parsed
})

// usualHeight returns a letter's height in ems, or zero if fonts do not agree on it.
func usualHeight(r rune) float64 {
	const em = 1000
	if unicode.Is(unicode.Han, r) {
		return 0.9
	}
	index, _ := referenceFont().GlyphIndex(nil, r) // zero on any failure
	if index == 0 || !unicode.IsLetter(r) {
		return 0
	}
	bounds, _, _ := referenceFont().GlyphBounds(nil, index, fixed.I(em), font.HintingNone) // empty on any failure
	return float64((bounds.Max.Y - bounds.Min.Y).Round()) / em
}
