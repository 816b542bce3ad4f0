package page

import (
	"image"
	"math"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"

	"github.com/dsh-vision/dsh-vision/internal/picture/resample"
)

// A frame places a working copy, which is enlarged and level, in the image.
type frame struct {
	zoom  float64
	angle float64 // of the text in the image, in radians clockwise
	x, y  float64 // where the copy's origin is in the image
}

// anchored returns the frame moved so that a point of the copy is at x, y in the image.
func (f frame) anchored(at image.Point, x, y float64) frame {
	nowX, nowY := f.point(at)
	f.x, f.y = f.x+x-nowX, f.y+y-nowY
	return f
}

func (f frame) point(p image.Point) (x, y float64) {
	sin, cos := math.Sincos(f.angle)
	dx, dy := float64(p.X)/f.zoom, float64(p.Y)/f.zoom
	return f.x + dx*cos - dy*sin, f.y + dx*sin + dy*cos
}

// around returns the image's pixels that a box of the copy touches.
func (f frame) around(box image.Rectangle) image.Rectangle {
	left, top, right, bottom := math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)
	for _, corner := range []image.Point{box.Min, {box.Max.X, box.Min.Y}, {box.Min.X, box.Max.Y}, box.Max} {
		x, y := f.point(corner)
		left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
	}
	return image.Rect(int(math.Floor(left)), int(math.Floor(top)), int(math.Ceil(right)), int(math.Ceil(bottom)))
}

// copy returns a box of the working copy. Beyond the image, its edge goes on.
func (f frame) copy(img *image.RGBA, box image.Rectangle) *image.RGBA {
	from := f.around(box)
	part := image.NewRGBA(from)
	for y := from.Min.Y; y < from.Max.Y; y++ {
		for x := from.Min.X; x < from.Max.X; x++ {
			at := img.PixOffset(min(max(x, 0), img.Rect.Dx()-1), min(max(y, 0), img.Rect.Dy()-1))
			copy(part.Pix[part.PixOffset(x, y):], img.Pix[at:at+4])
		}
	}
	if f.angle == 0 {
		scaled := resample.RGBA(part, box.Size())
		scaled.Rect = box
		return scaled
	}
	sin, cos := math.Sincos(f.angle)
	sin, cos = sin*f.zoom, cos*f.zoom
	turned := image.NewRGBA(box)
	draw.BiLinear.Transform(turned, f64.Aff3{cos, sin, -f.x*cos - f.y*sin, -sin, cos, f.x*sin - f.y*cos}, part, from, draw.Src, nil)
	return turned
}
