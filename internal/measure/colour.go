package measure

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"maps"
	"slices"
)

// Colour is a pixel's four bytes, with red in the lowest.
type Colour uint32

// ColourAt returns a pixel of an image. A point outside it gets the nearest one.
func ColourAt(img *image.RGBA, p image.Point) Colour {
	x, y := min(max(p.X, img.Rect.Min.X), img.Rect.Max.X-1), min(max(p.Y, img.Rect.Min.Y), img.Rect.Max.Y-1)
	return Colour(binary.LittleEndian.Uint32(img.Pix[img.PixOffset(x, y):]))
}

// String returns the colour as #rrggbb.
func (c Colour) String() string {
	return fmt.Sprintf("#%02x%02x%02x", c.channel(0), c.channel(1), c.channel(2))
}

// RGBA makes an opaque Colour a [color.Color].
func (c Colour) RGBA() (r, g, b, a uint32) {
	return color.RGBA{byte(c), byte(c >> 8), byte(c >> 16), 0xff}.RGBA()
}

// Opacity is from 0 to 1.
func (c Colour) Opacity() float64 { return float64(c.channel(3)) / 0xff }

func (c Colour) channel(i int) int { return int(c >> (8 * i) & 0xff) }

// Distance returns the largest difference in red, green or blue.
func (c Colour) Distance(other Colour) int {
	r, g, b := c.channel(0)-other.channel(0), c.channel(1)-other.channel(1), c.channel(2)-other.channel(2)
	return max(r, -r, g, -g, b, -b)
}

// contrast adds up the three differences, so the coloured fringes of text have less than its middle.
func (c Colour) contrast(other Colour) (sum int) {
	for i := range 3 {
		sum += abs(c.channel(i) - other.channel(i))
	}
	return sum
}

// isBetween reports whether c could be a blend of two colours.
func (c Colour) isBetween(a, b Colour) bool {
	return c.Distance(a)+c.Distance(b) <= a.Distance(b)+2
}

// median returns the median of each channel.
func median(colours []Colour) Colour {
	middle, values := Colour(0xff<<24), make([]int, len(colours))
	for channel := range 3 {
		for i, c := range colours {
			values[i] = c.channel(channel)
		}
		slices.Sort(values)
		middle |= Colour(values[len(values)/2]) << (8 * channel)
	}
	return middle
}

// sample returns the colours on a grid over a box.
func sample(img *image.RGBA, box image.Rectangle) []Colour {
	const across = 16
	colours := make([]Colour, 0, across*across)
	for i := range across * across {
		offset := image.Pt((2*(i%across)+1)*box.Dx(), (2*(i/across)+1)*box.Dy()).Div(2 * across)
		colours = append(colours, ColourAt(img, box.Min.Add(offset)))
	}
	return colours
}

// Commonest returns the colour that a box seems to have most of, with its alpha.
func Commonest(img *image.RGBA, box image.Rectangle) (commonest Colour) {
	counts := map[Colour]int{}
	for _, c := range sample(img, box) {
		if counts[c]++; counts[c] > counts[commonest] {
			commonest = c
		}
	}
	return commonest
}

// Swatch is a colour, and how much of an area has it.
type Swatch struct {
	Colour Colour
	Share  float64
}

// Palette returns an area's commonest colours. Each is a pixel's exact value,
// and takes in the rarer ones that are within a tolerance of it.
func Palette(img *image.RGBA, area image.Rectangle, tolerance, most int) []Swatch {
	// A photograph has too many colours to count them all, and none of them is flat.
	const mostCounted = 1 << 15
	counts := map[Colour]int{}
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row := img.Pix[img.PixOffset(area.Min.X, y):][:4*area.Dx()]
		for x := 0; x < area.Dx(); {
			c, end := stretch(row, x, -1)
			if c.Opacity() == 0 {
				c = 0
			}
			if len(counts) >= mostCounted && end-x == 1 {
				c = c&0xfff8f8f8 | 0x040404
			}
			counts[c] += end - x
			x = end
		}
	}

	var palette []Swatch
	commonest := slices.SortedFunc(maps.Keys(counts), func(a, b Colour) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	for _, c := range commonest {
		at := slices.IndexFunc(palette, func(s Swatch) bool { return s.Colour.Distance(c) <= tolerance && s.Colour.Opacity() == c.Opacity() })
		if at < 0 && len(palette) < 8*most {
			at, palette = len(palette), append(palette, Swatch{Colour: c})
		}
		if at >= 0 {
			palette[at].Share += float64(counts[c]) / float64(Size(area))
		}
	}
	slices.SortStableFunc(palette, func(a, b Swatch) int { return cmp.Compare(b.Share, a.Share) })
	return palette[:min(len(palette), most)]
}

// stretch returns the colour at x in a row, and where the pixels within a
// tolerance of it end. With a negative tolerance they must be the same in every byte.
func stretch(row []byte, x, tolerance int) (first Colour, end int) {
	rest := row[4*x:]
	first = Colour(binary.LittleEndian.Uint32(rest))
	pair := uint64(first)<<32 | uint64(first)
	for len(rest) >= 4 {
		if len(rest) >= 16 && binary.LittleEndian.Uint64(rest) == pair && binary.LittleEndian.Uint64(rest[8:]) == pair {
			rest = rest[16:]
			continue
		}
		if c := Colour(binary.LittleEndian.Uint32(rest)); c != first && c.Distance(first) > tolerance {
			break
		}
		rest = rest[4:]
	}
	return first, (len(row) - len(rest)) / 4
}

func abs(n int) int { return max(n, -n) }

// Size returns the number of pixels in a box.
func Size(box image.Rectangle) int { return box.Dx() * box.Dy() }

// Centre returns the pixel in the middle of a box.
func Centre(box image.Rectangle) image.Point { return box.Min.Add(box.Max).Div(2) }

// Overlap returns the share of two boxes' union that is in both.
func Overlap(a, b image.Rectangle) float64 {
	both := Size(a.Intersect(b))
	return float64(both) / float64(Size(a)+Size(b)-both)
}
