package measure

import (
	"image"
	"math"
	"strings"

	"github.com/dsh-vision/dsh-vision/ocr/layout"
)

const (
	// faintestInk is above JPEG's ringing, and below the contrast of a disabled label.
	faintestInk = 32
	tallestInk  = 160
	// space is the width of one in a monospace font, as a share of the line's height.
	space = 0.7
)

// Ink is text or an icon. Its Box is empty if there is none.
type Ink struct {
	Box image.Rectangle
	// Colour is of its strongest pixels. Strokes that are thinner than a pixel never reach their true one.
	Colour, Ground Colour
}

// paper is a part of an image with marks on one ground.
type paper struct {
	img    *image.RGBA
	bounds image.Rectangle
	ground Colour
}

// paperAround takes the ground from a frame around a box.
func paperAround(img *image.RGBA, box, bounds image.Rectangle) paper {
	var colours []Colour
	for _, d := range sidesOf(box.Inset(-2).Intersect(bounds)) {
		for _, p := range d.points {
			colours = append(colours, ColourAt(img, p))
		}
	}
	return paper{img, bounds, median(colours)}
}

// count returns how many pixels of a box are ink.
func (p paper) count(box image.Rectangle) (ink int) {
	p.each(box, func(image.Point, Colour) { ink++ })
	return ink
}

func (p paper) each(box image.Rectangle, visit func(image.Point, Colour)) {
	box = box.Intersect(p.bounds)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			if c := ColourAt(p.img, image.Pt(x, y)); c != p.ground && c.Distance(p.ground) >= faintestInk {
				visit(image.Pt(x, y), c)
			}
		}
	}
}

func (p paper) inkIn(box image.Rectangle) Ink {
	ink, counts, strongest := Ink{Ground: p.ground}, map[Colour]int{}, 0
	p.each(box, func(at image.Point, c Colour) {
		ink.Box = ink.Box.Union(image.Rectangle{Min: at, Max: at.Add(image.Pt(1, 1))})
		strongest = max(strongest, c.contrast(p.ground))
	})
	p.each(ink.Box, func(_ image.Point, c Colour) {
		if 10*c.contrast(p.ground) >= 9*strongest {
			counts[c]++
		}
		// The true colour is the strongest, unless that is a stray pixel.
		weight := func(c Colour) int { return min(counts[c], 3) * c.contrast(p.ground) }
		if weight(c) > weight(ink.Colour) {
			ink.Colour = c
		}
	})
	return ink
}

// spread grows a box over the ink that touches it, and sideways across gaps of
// up to a share of its height. It stops at a rule or at the edge of a surface.
func (p paper) spread(box image.Rectangle, gapShare float64) image.Rectangle {
	for before := (image.Rectangle{}); box != before && !box.Empty(); {
		before = box
		past := box.Dy()/2 + 2
		for _, y := range []int{box.Min.Y - 1, box.Max.Y} {
			row, longer := image.Rect(box.Min.X, y, box.Max.X, y+1), image.Rect(box.Min.X-2*past, y, box.Max.X+2*past, y+1)
			if box.Dy() < tallestInk && p.count(row) > 0 && p.count(longer) < longer.Dx() {
				box = box.Union(row)
			}
		}
		for _, way := range []struct{ from, step int }{{box.Min.X - 1, -1}, {box.Max.X, 1}} {
			for x, gap := way.from, 0; float64(gap) <= gapShare*float64(box.Dy()); x, gap = x+way.step, gap+1 {
				column, longer := image.Rect(x, box.Min.Y, x+1, box.Max.Y), image.Rect(x, box.Min.Y-past, x+1, box.Max.Y+past)
				if p.count(column) == 0 {
					continue
				}
				if p.count(longer) == longer.Dy() && longer.Dy() > 2*smallestElement {
					break
				}
				box, gap = box.Union(column), -1
			}
		}
	}
	return box
}

// InkIn returns the ink inside a box.
func InkIn(img *image.RGBA, box image.Rectangle) Ink {
	return paperAround(img, box, img.Rect).inkIn(box)
}

// TextAround returns the ink in a box, with the whole of any line of text that the box cuts.
func TextAround(img *image.RGBA, box image.Rectangle) image.Rectangle {
	box = box.Intersect(img.Rect)
	if box.Empty() {
		return box
	}
	p := paperAround(img, box.Inset(-2), img.Rect)
	beside := image.Pt(min(box.Dy()/2, 8), 0) // a letter may have been deleted
	ink := p.inkIn(image.Rectangle{Min: box.Min.Sub(beside), Max: box.Max.Add(beside)}).Box
	// A plain block, such as a marker or a bar, holds no text.
	isPlain := func() bool {
		return Palette(img, ink.Inset(min(ink.Dx(), ink.Dy())/5), faintestInk, 1)[0].Share == 1 && ink.Dx() > smallestElement
	}
	if ink.Empty() || isPlain() {
		return image.Rectangle{}
	}
	return p.spread(ink, space)
}

// LineAt returns the line of text or the icon at a point of an element.
func (s *Screen) LineAt(at image.Point, on Element) Ink {
	const near = 4
	p := paper{s.img, on.Inside().Inset(1), on.Colour}
	if !on.Flat {
		return Ink{}
	}
	ink := p.inkIn(p.spread(p.inkIn(image.Rectangle{Min: at, Max: at}.Inset(-near)).Box, space))
	if !at.In(ink.Box) || !ink.Box.In(p.bounds.Inset(1)) {
		return Ink{}
	}
	return ink
}

// FontSize estimates the size in pixels of the font that gave some text a height.
func FontSize(text string, height int) int {
	// These are shares of the size, as in Arial, Roboto, Segoe UI and San Francisco.
	const ideograph, tall, short, descent = 0.95, 0.74, 0.54, 0.21
	share := short
	if strings.ContainsFunc(text, func(r rune) bool { return !strings.ContainsRune("acegmnopqrsuvwxyz .,:;-_=+", r) }) {
		share = tall
	}
	if strings.ContainsAny(text, "gjpqyQ()[]{}@_|") {
		share += descent
	}
	if strings.ContainsFunc(text, layout.Unspaced) {
		share = ideograph
	}
	return int(math.Round(float64(height) / share))
}
