package page

import (
	"image"
	"math"
)

// Ideographic returns the line measured for Chinese, whose characters fill a
// square that reaches below the baseline of Latin letters. Italics are set
// upright: editors slant their comments, and Chinese models have seen no such thing.
func (l Line) Ideographic() Line {
	const italic = 0.23 // browsers slant by 0.25, and most other programs by 0.2
	if upright := l.sheared(italic); 100*sharpness(upright) > 108*sharpness(l.sheared(0)) {
		if glyphs := glyphsByColumn(upright); len(glyphs) > 0 {
			l.Ink, l.Glyphs, l.nearby = upright, glyphs, font{}
			l.measure()
		}
	}
	var squares image.Rectangle
	tallest := 0
	for _, g := range l.Glyphs {
		if 4*g.Dx() > 3*g.Dy() && 2*g.Dx() < 3*g.Dy() {
			tallest = max(tallest, g.Dy())
		}
	}
	for _, g := range l.Glyphs {
		// A Latin letter with a tail is as tall, but narrower.
		if 4*g.Dx() > 3*g.Dy() && 2*g.Dx() < 3*g.Dy() && 8*g.Dy() >= 7*tallest {
			squares = squares.Union(g)
		}
	}
	if 2*squares.Dy() < l.Box.Dy() || len(l.Glyphs) < 8 {
		squares = l.Box
	}
	l.Baseline, l.Ascent = squares.Max.Y, max(squares.Dy(), 5)
	return l
}

// sheared returns the ink with a slant to the right taken out.
func (l Line) sheared(slant float64) *image.Gray {
	from := l.Ink.Rect
	room := int(math.Ceil(slant * float64(from.Dy()) / 2))
	ink := image.NewGray(image.Rect(from.Min.X-room, from.Min.Y, from.Max.X+room, from.Max.Y))
	for y := from.Min.Y; y < from.Max.Y; y++ {
		shift := slant * float64(from.Min.Y+from.Max.Y-2*y) / 2
		for x := ink.Rect.Min.X; x < ink.Rect.Max.X; x++ {
			ink.Pix[ink.PixOffset(x, y)] = byte(sample(l.Ink, float64(x)+shift, float64(y)))
		}
	}
	return ink
}

// sharpness is greatest when strokes run straight down the columns.
func sharpness(ink *image.Gray) (sum int) {
	previous := 0
	for x := range ink.Rect.Dx() {
		column := 0
		for y := range ink.Rect.Dy() {
			column += int(ink.Pix[y*ink.Stride+x])
		}
		sum, previous = sum+(column-previous)*(column-previous), column
	}
	return sum
}

func glyphsByColumn(ink *image.Gray) (glyphs []image.Rectangle) {
	for x := ink.Rect.Min.X; x < ink.Rect.Max.X; x++ {
		var column image.Rectangle
		for y := ink.Rect.Min.Y; y < ink.Rect.Max.Y; y++ {
			if ink.GrayAt(x, y).Y >= 255/3 {
				column = column.Union(image.Rect(x, y, x+1, y+1))
			}
		}
		if last := len(glyphs) - 1; last >= 0 && glyphs[last].Max.X == x {
			glyphs[last] = glyphs[last].Union(column)
		} else if !column.Empty() {
			glyphs = append(glyphs, column)
		}
	}
	return glyphs
}
