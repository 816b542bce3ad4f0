package page

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/dsh-vision/dsh-vision/ocr/layout"
)

// Line is a stretch of text on one baseline. Its coordinates are the page's,
// which may be the image enlarged or turned level.
type Line struct {
	Box    image.Rectangle
	Ink    *image.Gray       // this line's marks alone, at full contrast: 255 is ink
	Glyphs []image.Rectangle // from the left; marks above one another are one glyph
	Pane   layout.Pane

	Baseline   int // the first row below the feet of the letters
	Ascent     int // the height of tall letters
	Grid       Grid
	Underlined bool // and Ink is without the underline
	Adjoins    bool // it stood just before or after a label, as an icon does

	nearby font // the monospace font in use around it, if any
	frame  frame
}

// Bounds returns the line's box in the image's own pixels.
func (l Line) Bounds() image.Rectangle { return l.frame.around(l.Box) }

// Span returns the line with its text, at the image's scale.
func (l Line) Span(text string) layout.Span {
	zoom := l.frame.zoom
	at := func(v int) int { return int(math.Round(float64(v) / zoom)) }
	box := image.Rect(at(l.Box.Min.X), at(l.Baseline)-max(at(l.Ascent), 1), at(l.Box.Max.X), at(l.Baseline))
	return layout.Span{Text: text, Box: box, Bounds: l.Bounds(), Pane: l.Pane, Pitch: l.Grid.Pitch / zoom, Left: l.Grid.Origin / zoom}
}

// cut copies a group's marks, with their soft edges, out of an ink map.
func cut(ink *image.Gray, g group) Line {
	slices.SortStableFunc(g.marks, func(a, b shape) int { return cmp.Compare(a.box.Min.X, b.box.Min.X) })
	peaks := make([]int, len(g.marks))
	for i, m := range g.marks {
		peaks[i] = m.peak(ink)
	}
	line := Line{Box: g.box, Ink: image.NewGray(g.box.Inset(-1).Intersect(ink.Rect))}
	for i, m := range g.marks {
		// Thin marks never reach their colour, so neighbours set the scale.
		at := func(x int) int {
			i, _ := slices.BinarySearchFunc(g.marks, x, func(m shape, x int) int { return cmp.Compare(m.box.Min.X, x) })
			return i
		}
		around := slices.Max(peaks[min(at(m.box.Min.X-g.box.Dy()), max(i-1, 0)):at(m.box.Max.X+g.box.Dy())])
		if 3*peaks[i] < around && m.area < g.box.Dy()/2 || peaks[i] < 2*faintest && 2*peaks[i] < around && m.area < 4 {
			continue // a speck
		}
		full := max(peaks[i], min(around, peaks[i]*5/4), around*3/5)
		for _, r := range m.runs {
			soft := r.bounds().Inset(-1).Intersect(ink.Rect)
			for y := soft.Min.Y; y < soft.Max.Y; y++ {
				to := line.Ink.Pix[line.Ink.PixOffset(soft.Min.X, y):]
				for x, v := range ink.Pix[y*ink.Stride:][soft.Min.X:soft.Max.X] {
					to[x] = byte(min(int(v)*255/full, 255))
				}
			}
		}
		if n := len(line.Glyphs) - 1; n >= 0 && -2*gapX(line.Glyphs[n], m.box) > min(line.Glyphs[n].Dx(), m.box.Dx()) {
			line.Glyphs[n] = line.Glyphs[n].Union(m.box)
		} else {
			line.Glyphs = append(line.Glyphs, m.box)
		}
	}
	line.measure()
	return line
}

// measure sets the box, baseline and ascent from the glyphs.
func (l *Line) measure() {
	l.Box = image.Rectangle{}
	for _, g := range l.Glyphs {
		l.Box = l.Box.Union(g)
	}
	// Letters stand on the baseline, and only a few hang below it.
	h := l.Box.Dy()
	feet := make([]int, h+1)
	for _, g := range l.Glyphs {
		if 5*g.Dy() >= 2*h {
			feet[g.Max.Y-l.Box.Min.Y] += min(g.Dx(), h)
		}
	}
	best, slack := 0, h/14
	l.Baseline = l.Box.Max.Y
	for y := h * 3 / 5; y <= h; y++ {
		votes := feet[y]
		for _, count := range feet[max(y-slack, 0) : min(y+slack, h)+1] {
			votes += count
		}
		if feet[y] > 0 && 2*votes > 3*best || votes > best && l.Box.Min.Y+y-l.Baseline <= slack+1 {
			best, l.Baseline = votes, l.Box.Min.Y+y
		}
	}
	// Brackets overshoot, so letters are trusted where they come close.
	l.Ascent = l.Baseline - l.Box.Min.Y
	letters := 0
	for _, g := range l.Glyphs {
		if abs(g.Max.Y-l.Baseline) <= slack && 2*g.Dy() > h {
			letters = max(letters, l.Baseline-g.Min.Y)
		}
	}
	if 5*letters >= 4*l.Ascent || letters > 0 && len(l.Glyphs) > 16 { // in a long line, some letter is tall
		l.Ascent = letters
	}
}

// Slice returns the glyphs from first up to last as a line of their own, on a
// grid if they fit one.
func (l Line) Slice(first, last int) Line {
	part := l.slice(first, last)
	part.tryGrid()
	return part
}

// OffGrid returns the line with its own measures, for when it proves not to be monospace.
func (l Line) OffGrid() Line { return l.slice(0, len(l.Glyphs)) }

func (l Line) slice(first, last int) Line {
	part := l
	part.Glyphs, part.Grid = l.Glyphs[first:last], Grid{}
	part.measure()
	part.Ink, _ = l.Ink.SubImage(part.Box.Inset(-1)).(*image.Gray)
	return part
}

// StandsOn reports whether a box is on the baseline of a line, and about as tall
// as its letters. The line is given from their top to their feet.
func StandsOn(line, box image.Rectangle) bool {
	slack := 1 + line.Dy()/10
	return abs(box.Max.Y-line.Max.Y) <= slack && box.Dy() <= line.Dy()+slack && 3*box.Dy() >= 2*line.Dy()
}

// LooksLikeText reports whether a line is a row of several glyphs of a letter's size.
func (l Line) LooksLikeText() bool {
	letters := l.Letterlike()
	return letters >= 4 && 2*letters > len(l.Glyphs) && l.Box.Dx() > 3*l.Ascent && l.Box.Dx() < 2*letters*l.Ascent
}

// Letterlike counts the glyphs that have the size and the place of a letter.
func (l Line) Letterlike() (count int) {
	for _, g := range l.Glyphs {
		if 2*g.Dy() > l.Ascent && 2*g.Dy() < 3*l.Ascent && 4*g.Dx() > g.Dy() && g.Dx() < 3*l.Ascent && 5*abs(g.Max.Y-l.Baseline) < 2*l.Ascent {
			count++
		}
	}
	return count
}

// IsTurned reports whether the line is at a slant in the image.
func (l Line) IsTurned() bool { return l.frame.angle != 0 }
