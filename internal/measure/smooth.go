package measure

import (
	"encoding/binary"
	"image"
	"image/draw"
)

// block is the side of JPEG's blocks, within which an edge rings.
const block = 8

// removeRinging evens out the ripples that JPEG leaves beside the edges in an
// area, and not the edges. They grow with an edge's contrast.
func removeRinging(whole *image.RGBA, area image.Rectangle) {
	const strongestRipple = 40
	area.Min = area.Min.Div(2 * block).Mul(2 * block)
	area = area.Intersect(whole.Rect)
	img := &image.RGBA{Pix: whole.Pix[whole.PixOffset(area.Min.X, area.Min.Y):], Stride: whole.Stride, Rect: area.Sub(area.Min)}
	blocks := image.Rectangle{Max: img.Rect.Max.Add(image.Pt(block-1, block-1)).Div(block)}
	areaOf := func(x, y int) image.Rectangle {
		return image.Rect(x*block, y*block, (x+1)*block, (y+1)*block).Intersect(img.Rect)
	}
	contrasts := make([]int, Size(blocks))
	for i := range contrasts {
		contrasts[i] = contrastIn(img, areaOf(i%blocks.Dx(), i/blocks.Dx()).Inset(-1).Intersect(img.Rect))
	}

	across := image.NewRGBA(img.Rect)
	draw.Draw(across, img.Rect, img, image.Point{}, draw.Src)
	for _, pass := range []struct {
		to, from *image.RGBA
		way      image.Point
	}{{across, img, image.Pt(1, 0)}, {img, across, image.Pt(0, 1)}} {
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
			out := to.Pix[to.PixOffset(x, y):]
			out[0], out[1], out[2] = byte((red+count/2)/count), byte((green+count/2)/count), byte((blue+count/2)/count)
		}
	}
}
