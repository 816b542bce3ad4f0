package measure

import (
	"cmp"
	"image"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/dsh-vision/dsh-vision/ocr/layout"
)

// gap is the blank columns between two marks of a line.
type gap struct{ from, to int }

// PartOfLine returns the box of text[from:to], where all of text is written in
// line. OCR gives only the line's box, so the words are found by the gaps between them.
func PartOfLine(img *image.RGBA, line image.Rectangle, text []rune, from, to int) image.Rectangle {
	p := paperAround(img, line, img.Rect)
	// An underline would close every gap.
	letters := line
	for y := line.Max.Y - 1; y > line.Min.Y+line.Dy()*2/3; y-- {
		if 10*p.count(image.Rect(line.Min.X, y, line.Max.X, y+1)) > 8*line.Dx() {
			letters.Max.Y = y
		}
	}
	var gaps []gap
	for x, inkEnd := line.Min.X, line.Min.X; x < line.Max.X; x++ {
		if p.count(image.Rect(x, letters.Min.Y, x+1, letters.Max.Y)) > 0 {
			if x > inkEnd && inkEnd > line.Min.X {
				gaps = append(gaps, gap{inkEnd, x})
			}
			inkEnd = x + 1
		}
	}
	part := line
	if from > 0 {
		part.Min.X = gapBefore(from, text, line, gaps).to
	}
	if to < len(text) {
		part.Max.X = max(gapBefore(to, text, line, gaps).from, part.Min.X+1)
	}
	return cmp.Or(p.inkIn(part).Box, part)
}

// gapBefore returns the gap in front of a character, or at a space.
func gapBefore(index int, text []rune, line image.Rectangle, gaps []gap) gap {
	atSpace := text[index] == ' ' || text[index-1] == ' '
	spaces := strings.Count(string(text), " ")
	widest := slices.SortedStableFunc(slices.Values(gaps), func(a, b gap) int { return (b.to - b.from) - (a.to - a.from) })
	standOut := spaces > 0 && len(widest) > spaces && 4*(widest[spaces-1].to-widest[spaces-1].from) > 5*(widest[spaces].to-widest[spaces].from)
	if atSpace && standOut {
		widest = widest[:spaces]
		slices.SortFunc(widest, func(a, b gap) int { return a.from - b.from })
		return widest[strings.Count(string(text[:index+1]), " ")-1]
	}

	// Otherwise it is the widest gap near where the letters' usual widths put it.
	expected := line.Min.X + int(float64(line.Dx())*usualWidth(text[:index])/usualWidth(text))
	best, bestScore := gap{expected, expected}, math.MinInt
	for _, g := range gaps {
		off := max(g.from-expected, expected-g.to, 0)
		score := -off
		if atSpace {
			score += 4 * (g.to - g.from)
		}
		if off <= line.Dy() && score > bestScore {
			best, bestScore = g, score
		}
	}
	return best
}

func usualWidth(text []rune) (ems float64) {
	for _, r := range text {
		switch {
		case layout.Unspaced(r):
			ems++
		case strings.ContainsRune(" ijlftrI.,:;'!|()[]/", r):
			ems += 0.3
		case strings.ContainsRune("mwMW@%", r):
			ems += 0.85
		case unicode.IsUpper(r):
			ems += 0.67
		default:
			ems += 0.55
		}
	}
	return ems
}
