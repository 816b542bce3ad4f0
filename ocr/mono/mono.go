// Package mono corrects what an engine reads in monospace text. The grid says
// exactly how many characters there are and where the spaces go, and each
// cell's shape is compared with that character in a range of fonts. That
// restores slashed zeros, underscores and brackets, and the backtick and caret
// that Tesseract's English model lacks.
package mono

//go:generate go run ./shapes

import (
	"strings"

	"github.com/dsh-vision/dsh-vision/ocr/page"
)

// Corrector corrects the lines of one page. The zero value is ready to use.
type Corrector struct {
	glyphs    []*glyph
	monospace bool // the page has some such text
}

// glyph returns the page's glyph of a shape, adding it if it is new.
func (c *Corrector) glyph(shape Shape) *glyph {
	const remembered = 3000 // in a noisy picture no two shapes are the same
	var nearest *glyph
	least := same
	for _, g := range c.glyphs {
		if d := distance(&shape, &g.shape, least); d < least {
			nearest, least = g, d
		}
	}
	if nearest == nil {
		nearest = &glyph{shape: shape, votes: map[rune]int{}, distances: map[rune]int{}}
		if len(c.glyphs) < remembered {
			c.glyphs = append(c.glyphs, nearest)
		}
	}
	return nearest
}

// A line has its cells matched with an engine's reading.
type line struct {
	cells  []page.Cell
	glyphs []*glyph
	read   []rune // zero where Tesseract saw nothing
}

// add takes in a line on a grid, and its reading.
func (c *Corrector) add(ink page.Line, reading string) line {
	l := line{cells: ink.Cells()}
	for _, cell := range l.cells {
		l.glyphs = append(l.glyphs, c.glyph(Describe(ink, cell.Box)))
	}
	l.read = align(l.glyphs, []rune(strings.Join(strings.Fields(reading), "")))
	for i, char := range l.read {
		if char != 0 {
			l.glyphs[i].votes[char]++
		}
	}
	return l
}

// text returns the corrected line, and the share of its cells that look like
// no ASCII character.
func (l line) text() (text string, strange float64) {
	var out []rune
	for i, g := range l.glyphs {
		char := g.decide(l.read[i])
		if l.endsArrow(i, char) && len(out) > 0 && strings.ContainsRune("=-", out[len(out)-1]) {
			out = append(out, '>')
			continue
		}
		if char == 0 || g.distanceTo(char) > 2*alike {
			strange++
		}
		if len(out) > 0 {
			out = append(out, []rune(strings.Repeat(" ", l.cells[i].Column-l.cells[i-1].Column-1))...)
		}
		if char != 0 {
			out = append(out, char)
		}
	}
	return strings.TrimSpace(string(out)), strange / float64(len(l.cells))
}

// endsArrow reports whether a cell may be the head of a ligature, as code fonts draw => and ->.
func (l line) endsArrow(at int, char rune) bool {
	return at > 0 && l.cells[at-1].Box.Max.X == l.cells[at].Box.Min.X && (char == 0 || char == '⇒' || char == '→')
}

// align returns the character read for each glyph, or zero where there is none.
func align(glyphs []*glyph, read []rune) []rune {
	const skip, worst, band = 2500, 4500, 6
	n, m := len(glyphs), len(read)
	match := func(i, j int) int { return min(glyphs[i].distanceTo(read[j]), worst) }
	if n == m {
		misfits := 0
		for i := range n {
			if match(i, i) > alike {
				misfits++
			}
		}
		if misfits < 2 {
			return read
		}
	}
	// cost[i][k] is for the first i glyphs and the first i+k-offset characters.
	offset, width := max(n-m, 0)+band, max(n-m, m-n)+2*band+1
	type step struct{ cost, glyphs, chars int }
	steps := make([]step, (n+1)*width)
	at := func(i, j int) *step {
		if k := j - i + offset; i >= 0 && j >= 0 && k >= 0 && k < width {
			return &steps[i*width+k]
		}
		return nil
	}
	for i := 0; i <= n; i++ {
		for j := max(i-offset, 0); j <= min(i-offset+width-1, m); j++ {
			for _, move := range [...]step{{0, 1, 1}, {skip, 1, 0}, {skip, 0, 1}} {
				from := at(i-move.glyphs, j-move.chars)
				if from == nil {
					continue
				}
				if move.cost == 0 {
					move.cost = match(i-1, j-1)
				}
				move.cost += from.cost
				if *at(i, j) == (step{}) || move.cost < at(i, j).cost {
					*at(i, j) = move
				}
			}
		}
	}
	chars := make([]rune, n)
	for i, j := n, m; i > 0; {
		move := at(i, j)
		if move.glyphs == move.chars {
			chars[i-1] = read[j-1]
		}
		i, j = i-move.glyphs, j-move.chars
	}
	return chars
}
