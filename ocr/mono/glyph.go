package mono

import (
	_ "embed"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
)

// First and Last bound the characters that have shapes.
const (
	First = '!'
	Last  = '~'
)

// known holds the shapes from First to Last, for one font after another.
//
//go:embed shapes.bin
var known []byte

// Distances between shapes.
const (
	same   = 160  // one character, drawn twice on a page
	alike  = 2500 // one character, in a font that is not among the known
	unlike = 9000 // as far as matters
)

// glyph is a shape that occurs on the page, once or many times.
type glyph struct {
	shape     Shape
	votes     map[rune]int // what Tesseract read it as
	distances map[rune]int // to the known shapes, as far as measured
	nearest   rune         // zero until it is needed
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
	for at := int(char-First) * size; at < len(known); at += (Last - First + 1) * size {
		least = distance(&g.shape, (*Shape)(known[at:]), least)
	}
	return least
}

// mostAlike returns the character whose known shapes come nearest.
func (g *glyph) mostAlike(guess rune) rune {
	if g.nearest == 0 {
		least := unlike
		g.nearest = First
		if guess >= First && guess <= Last {
			g.nearest, least = guess, g.distanceTo(guess)
		}
		for char := First; char <= Last; char++ {
			if d := g.search(char, least); d < least {
				g.nearest, least = char, d
			}
		}
	}
	return g.nearest
}

// decide returns the character in a cell, given what was read there, if
// anything. It weighs the likeness to other fonts against what Tesseract, which
// knows the words, made of this glyph here and elsewhere on the page.
func (g *glyph) decide(read rune) rune {
	const plain = 400 // near enough to need no second thought
	if read > unicode.MaxLatin1 && unicode.IsLetter(read) && g.distanceTo(g.mostAlike(read)) > plain || read != 0 && len(g.votes) == 1 && g.distanceTo(read) < plain {
		return read
	}
	nearest := g.mostAlike(read)
	if g.distanceTo(nearest) > 2*alike {
		return read
	}
	cost := func(char rune) float64 {
		votes := float64(g.votes[char])
		switch {
		case char > Last && !unicode.IsLetter(char): // ©, ° and the like are rare in code
			return math.Inf(1)
		case char == read:
			votes *= 2
		case strings.ContainsRune("`^", char): // Tesseract cannot vote for these
			votes = float64(g.votes[read]) / 2
		}
		return 4*math.Log(float64(g.distanceTo(char)+150)) - math.Log(votes+0.3)
	}
	best := nearest
	for _, char := range slices.Sorted(maps.Keys(g.votes)) {
		if cost(char) < cost(best) {
			best = char
		}
	}
	return best
}
