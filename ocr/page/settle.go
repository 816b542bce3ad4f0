package page

import (
	"image"
	"slices"
)

// Settle splits lines at wide gaps and around icons, and corrects the measures
// of short lines from what the rest of the page shows.
func Settle(found []Line) []Line {
	var lines, settled []Line
	for _, l := range found {
		lines = append(lines, l.withoutUnderline().splitAtGaps()...)
	}
	findGrids(lines)
	for _, l := range lines {
		settled = append(settled, l.splitOffIcons()...)
	}
	return slices.DeleteFunc(settled, func(l Line) bool { return l.Ascent < 5 || max(l.Box.Dx(), l.Box.Dy()) < 4 })
}

// splitAtGaps parts a line where it has two spaces or more. An editor's line
// numbers, for one, are not on the grid of its code.
func (l Line) splitAtGaps() []Line {
	var parts []Line
	first := 0
	for i := 1; i <= len(l.Glyphs); i++ {
		if i == len(l.Glyphs) || 5*gapX(l.Glyphs[i-1], l.Glyphs[i]) >= 8*max(l.Ascent, 6) {
			parts, first = append(parts, l.slice(first, i)), i
		}
	}
	return parts
}

// splitOffIcons parts a small thing at either end from a proportional line, if
// more than a space lies between. Alone, it can be judged by how it reads.
func (l Line) splitOffIcons() []Line {
	n := len(l.Glyphs)
	if l.Grid.Pitch > 0 || n < 2 {
		return []Line{l}
	}
	isBreak := func(i int) bool { return 2*gapX(l.Glyphs[i-1], l.Glyphs[i]) > l.Ascent }
	// A short word has the feet and the height of the rest, and no glyph as wide as an icon.
	isWord := func(first, last, restFirst, restLast int) bool {
		rest := l.slice(restFirst, restLast)
		letters := image.Rect(0, rest.Baseline-rest.Ascent, 1, rest.Baseline)
		return !slices.ContainsFunc(l.Glyphs[first:last], func(g image.Rectangle) bool { return !StandsOn(letters, g) || g.Dx() >= rest.Ascent })
	}
	widest := l.Box.Dy() * 7 / 5
	for i := 1; i < n && (i == 1 || l.Glyphs[i-1].Max.X-l.Box.Min.X <= widest); i++ {
		if isBreak(i) && !isWord(0, i, i, n) {
			icon := l.Slice(0, i)
			icon.Adjoins = true
			return append([]Line{icon}, l.Slice(i, n).splitOffIcons()...)
		}
	}
	for i := n - 1; i > 0 && l.Box.Max.X-l.Glyphs[i].Min.X <= widest; i-- {
		if isBreak(i) && !isWord(i, n, 0, i) {
			icon := l.Slice(i, n)
			icon.Adjoins = true
			return append(l.Slice(0, i).splitOffIcons(), icon)
		}
	}
	return []Line{l}
}
