package picture

import (
	"fmt"
	"image"
	"math"

	"github.com/dsh-vision/dsh-vision/internal/message"
)

// aroundPoint is the side of the square that a point stands for, where an area is needed.
const aroundPoint = 400

// Region is a part of an image as displayed.
type Region struct {
	X, Y, W, H float64
	// Pixels is true if those are pixels, and false if they are fractions of the image's size.
	Pixels bool
	// IsPoint is true if it has only X and Y.
	IsPoint bool
}

func (r Region) String() string {
	text := fmt.Sprintf("%.6g,%.6g", r.X, r.Y)
	if !r.IsPoint {
		text += fmt.Sprintf(",%.6g,%.6g", r.W, r.H)
	}
	if r.Pixels {
		text += " px"
	}
	return text
}

// Point returns the pixel at a region's X and Y, in an image of some size.
func (r Region) Point(size image.Point) (image.Point, error) {
	x, y := r.X, r.Y
	if !r.Pixels {
		x, y = min(x*float64(size.X), float64(size.X-1)), min(y*float64(size.Y), float64(size.Y-1))
	}
	if x < 0 || y < 0 || x >= float64(size.X) || y >= float64(size.Y) {
		return image.Point{}, message.Errorf("point_outside", "the point %s is outside the image, which is %dx%d; give x from 0 to %d and y from 0 to %d", r, size.X, size.Y, size.X-1, size.Y-1)
	}
	return image.Pt(int(x), int(y)), nil
}

// In returns a region's pixels in an image of some size, less any that lie
// outside it. A point stands for the square around it.
func (r Region) In(size image.Point) (image.Rectangle, error) {
	if r.IsPoint {
		at, err := r.Point(size)
		return image.Rectangle{Min: at, Max: at}.Inset(-aroundPoint / 2).Intersect(image.Rectangle{Max: size}), err
	}
	x, y, w, h := r.X, r.Y, r.W, r.H
	width, height := float64(size.X), float64(size.Y)
	if !r.Pixels {
		x, y, w, h = x*width, y*height, w*width, h*height
	}
	if inside := w > 0 && h > 0 && x < width && y < height && x+w > 0 && y+h > 0; !inside {
		return image.Rectangle{}, message.Errorf("region_outside", "the region %s holds none of the image, which is %dx%d; give x, y, width and height within that", r, size.X, size.Y)
	}
	left, right := span(x, w, size.X)
	top, bottom := span(y, h, size.Y)
	return image.Rect(left, top, right, bottom), nil
}

// span rounds a stretch of a side to at least one pixel.
func span(start, length float64, side int) (from, to int) {
	pixel := func(at float64) int { return int(math.Round(min(max(at, 0), float64(side)))) }
	from = min(pixel(start), side-1)
	return from, max(pixel(start+length), from+1)
}
