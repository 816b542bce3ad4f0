package measure

import (
	"encoding/binary"
	"image"
	"slices"
)

// block is the side of JPEG's blocks, within which an edge rings.
const block = 8

// withoutRinging returns a copy of an image in which the ripples that JPEG leaves
// beside an edge are evened out, and the edge is not. They grow with its contrast.
func withoutRinging(img *image.RGBA) *image.RGBA {
	const strongestRipple = 40
	blocks := image.Rectangle{Max: img.Rect.Max.Add(image.Pt(block-1, block-1)).Div(block)}
	areaOf := func(x, y int) image.Rectangle {
		return image.Rect(x*block, y*block, (x+1)*block, (y+1)*block).Intersect(img.Rect)
	}
	contrasts := make([]int, size(blocks))
	for i := range contrasts {
		contrasts[i] = contrastIn(img, areaOf(i%blocks.Dx(), i/blocks.Dx()).Inset(-1).Intersect(img.Rect))
	}

	across := &image.RGBA{Pix: slices.Clone(img.Pix), Stride: img.Stride, Rect: img.Rect}
	smooth := &image.RGBA{Pix: slices.Clone(img.Pix), Stride: img.Stride, Rect: img.Rect}
	for _, pass := range []struct {
		to, from *image.RGBA
		way      image.Point
	}{{across, img, image.Pt(1, 0)}, {smooth, across, image.Pt(0, 1)}} {
		for i, contrast := range contrasts {
			x, y := i%blocks.Dx(), i/blocks.Dx()
			if contrast <= 2 {
				continue
			}
			// Colour is stored in blocks of twice the size.
			for _, other := range []image.Point{{x ^ 1, y}, {x, y ^ 1}, {x ^ 1, y ^ 1}} {
				if other.In(blocks) {
					contrast = max(contrast, contrasts[other.Y*blocks.Dx()+other.X])
				}
			}
			average(pass.to, pass.from, areaOf(x, y), pass.way, min(contrast/4, strongestRipple))
		}
	}
	return smooth
}

// contrastIn returns how far the pixels of an area are from its first.
func contrastIn(img *image.RGBA, area image.Rectangle) (contrast int) {
	first := ColourAt(img, area.Min)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row := img.Pix[img.PixOffset(area.Min.X, y):][:4*area.Dx()]
		for ; len(row) >= 4; row = row[4:] {
			if c := Colour(binary.LittleEndian.Uint32(row)); c != first {
				contrast = max(contrast, c.Distance(first))
			}
		}
	}
	return contrast
}

// average sets each pixel of an area to the mean of those along one way that are within a tolerance of it.
func average(to, from *image.RGBA, area image.Rectangle, way image.Point, tolerance int) {
	const reach = 4
	step := from.PixOffset(way.X, way.Y)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			place, length := x*way.X+y*way.Y, from.Rect.Dx()*way.X+from.Rect.Dy()*way.Y
			at := from.PixOffset(x, y)
			own := Colour(binary.LittleEndian.Uint32(from.Pix[at:]))
			var red, green, blue, count int
			for i := max(-reach, -place); i <= min(reach, length-1-place); i++ {
				if c := Colour(binary.LittleEndian.Uint32(from.Pix[at+i*step:])); c == own || c.Distance(own) <= tolerance {
					red, green, blue, count = red+c.channel(0), green+c.channel(1), blue+c.channel(2), count+1
				}
			}
			to.Pix[at], to.Pix[at+1], to.Pix[at+2] = byte((red+count/2)/count), byte((green+count/2)/count), byte((blue+count/2)/count)
		}
	}
}
