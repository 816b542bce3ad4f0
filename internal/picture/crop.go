package picture

import (
	"context"
	"fmt"
	"image"
	"math"
)

// Region is a part of an image as displayed, in fractions of its size.
type Region struct{ X, Y, W, H float64 }

func (r Region) String() string {
	return fmt.Sprintf("%.6g,%.6g,%.6g,%.6g", r.X, r.Y, r.W, r.H)
}

// Crop returns a region at full resolution: as JPEG if the source is lossy,
// and otherwise as PNG. What lies outside the image is left out. Of frames
// or pages it returns that region of each, one below another.
func Crop(ctx context.Context, data []byte, region Region) ([]byte, error) {
	if inside := region.W > 0 && region.H > 0 && region.X < 1 && region.Y < 1 && region.X+region.W > 0 && region.Y+region.H > 0; !inside {
		return nil, fmt.Errorf("the region %g,%g,%g,%g holds none of the image; give x, y, width and height as fractions from 0 to 1",
			region.X, region.Y, region.W, region.H)
	}
	f, err := open(data)
	if err != nil {
		return nil, err
	}
	var cropped []byte
	err = f.withPixels(ctx, func(stored []image.Image) (err error) {
		pictures := f.upright(stored)
		for i, img := range pictures {
			left, right := span(region.X, region.W, img.Rect.Dx())
			top, bottom := span(region.Y, region.H, img.Rect.Dy())
			pictures[i] = crop(img, image.Rect(left, top, right, bottom))
		}
		part := sheet(pictures)
		if f.lossy {
			cropped, err = EncodeJPEG(part, 95)
		} else {
			cropped = EncodePNG(part)
		}
		return err
	})
	return cropped, err
}

// span converts fractions of a side to at least one pixel.
func span(start, length float64, side int) (from, to int) {
	pixel := func(fraction float64) int { return int(math.Round(min(max(fraction, 0), 1) * float64(side))) }
	from = min(pixel(start), side-1)
	return from, max(pixel(start+length), from+1)
}
