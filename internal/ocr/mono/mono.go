// Package mono corrects what Tesseract reads in monospace text. The grid says
// exactly how many characters there are and where the spaces go, and each
// cell's shape is compared with that character in a range of fonts. That
// restores slashed zeros, underscores and brackets, and the backtick and caret
// that Tesseract's English model lacks.
package mono

//go:generate go run ./shapes

import (
	_ "embed"
	"strings"
	"unicode"

	"github.com/dsh-vision/dsh-vision/internal/ocr/page"
)

// First and Last bound the characters that have shapes.
const First, Last = '!', '~'

const characters = Last - First + 1

// known holds the shapes from First to Last, for one font after another.
//
//go:embed shapes.bin
var known []byte

// Distances between shapes.
const (
	alike  = 2500 // a character in a font that is not known is seldom farther
	unlike = 9000 // as far as matters
)

// glyph is a shape on the page, with what has been measured of it so far.
type glyph struct {
	shape     Shape
	distances map[rune]int
	nearest   rune
}

func (g *glyph) distanceTo(char rune) int {
	if char < First || char > Last {
		return alike
	}
	least, ok := g.distances[char]
	if !ok {
		least = g.search(char, unlike)
		g.distances[char] = least
	}
	return least
}

func (g *glyph) search(char rune, least int) int {
	const size = len(Shape{})
	for at := int(char-First) * size; at < len(known); at += characters * size {
		least = distance(&g.shape, (*Shape)(known[at:]), least)
	}
	return least
}

// best returns the character that the glyph is most like.
func (g *glyph) best() (char rune, distance int) {
	if g.nearest == 0 {
		g.nearest = '?'
		least := unlike
		for char, d := range g.distances {
			if d < least || d == least && char < g.nearest {
				g.nearest, least = char, d
			}
		}
		for char := First; char <= Last; char++ {
			if d := g.search(char, least); d < least {
				g.nearest, least = char, d
			}
		}
	}
	return g.nearest, g.distanceTo(g.nearest)
}

// Corrector corrects the lines of one page. The zero value is ready to use.
type Corrector struct {
	glyphs map[Shape]*glyph // a screenshot repeats its glyphs exactly
}

func (c *Corrector) glyph(shape Shape) *glyph {
	if c.glyphs == nil {
		c.glyphs = map[Shape]*glyph{}
	}
	if c.glyphs[shape] == nil {
		c.glyphs[shape] = &glyph{shape: shape, distances: map[rune]int{}}
	}
	return c.glyphs[shape]
}

// Correct returns the text of a line on a grid, given Tesseract's reading. It
// also counts the cells that look like no ASCII character, out of all.
func (c *Corrector) Correct(line page.Line, reading string) (text string, strange, cells int) {
	places := line.Cells()
	glyphs := make([]*glyph, len(places))
	for i, cell := range places {
		glyphs[i] = c.glyph(Describe(line, cell.Box))
	}
	chars := align(glyphs, []rune(strings.Join(strings.Fields(reading), "")))
	for i, g := range glyphs {
		chars[i] = g.decide(chars[i])
		if g.distanceTo(chars[i]) > 2*alike {
			strange++
		}
	}
	var out []rune
	for i, cell := range places {
		if chars[i] == 0 {
			continue
		}
		if i > 0 && len(out) > 0 {
			out = append(out, []rune(strings.Repeat(" ", cell.Column-places[i-1].Column-1))...)
		}
		out = append(out, chars[i])
	}
	return string(out), strange, len(places)
}

// decide returns a cell's character, given what was read there, if anything.
// Tesseract knows the words, so it is overruled only by a clearly better shape.
func (g *glyph) decide(read rune) rune {
	const certain = 500
	own := g.distanceTo(read)
	if read != 0 && (own < certain || read > unicode.MaxLatin1 && unicode.IsLetter(read)) {
		return read
	}
	best, least := g.best()
	switch {
	case read == 0 && least < 2*alike:
		return best
	case read > Last && !unicode.IsLetter(read) && least < 2*alike: // ©, ° and the like are rare in code
		return best
	case least < alike*3/2 && own > least*RATIO/10+MARGIN:
		return best
	}
	return read
}

var RATIO, MARGIN = 16, 200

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
				if move.cost += from.cost; *at(i, j) == (step{}) || move.cost < at(i, j).cost {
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
