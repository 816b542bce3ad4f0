package rapidocr

import (
	"context"
	"image"
	"math"
	"slices"

	"github.com/dsh-vision/dsh-vision/internal/picture"
	"github.com/dsh-vision/dsh-vision/internal/picture/resample"
	"github.com/dsh-vision/dsh-vision/ocr/page"
)

// detect returns the strips that hold text. The lines that page found, if any,
// say how large the text is.
func (e Engine) detect(ctx context.Context, img *image.RGBA, flat []page.Line) ([]page.Strip, error) {
	const tilePixels, shortestTile = 1_500_000, 600 // these bound the detector's memory
	scale := detectionScale(img.Rect.Size(), flat)
	scaled := func(length int) int { return max(int(math.Round(float64(length)*scale/32)), 1) * 32 } // the network's step
	var strips []page.Strip
	for _, tile := range picture.Tiles(img, max(int(tilePixels/scale/scale)/img.Rect.Dx(), int(shortestTile/scale))) {
		part, _ := img.SubImage(tile).(*image.RGBA)
		size := image.Pt(scaled(tile.Dx()), scaled(tile.Dy()))
		found, err := ask[[][4][2]float64](ctx, e, "detect", []*image.RGBA{resample.RGBA(part, size)})
		if err != nil {
			return nil, err
		}
		for _, corners := range slices.Concat(found...) {
			for i, c := range corners {
				corners[i] = [2]float64{c[0] * float64(tile.Dx()) / float64(size.X), c[1]*float64(tile.Dy())/float64(size.Y) + float64(tile.Min.Y)}
			}
			strips = append(strips, stripOf(corners))
		}
	}
	return strips, nil
}

// detectionScale makes the usual text no larger than the detector needs, since
// its time goes by the pixel. Lines are read from the image itself.
func detectionScale(size image.Point, flat []page.Line) float64 {
	const enough, photoSide = 9.0, 1000.0 // pixels: of a capital letter, and of a photo's shorter side
	const mostPixels, widest = 24_000_000, 5000
	var heights []int
	for _, l := range flat {
		if l.LooksLikeText() {
			heights = append(heights, l.Span("").Box.Dy())
		}
	}
	short := float64(min(size.X, size.Y))
	scale := min(photoSide/short, max(photoSide/2/short, 1), 1.5)
	if len(heights) >= 3 {
		slices.Sort(heights)
		scale = min(enough/float64(heights[len(heights)/5]), 1.5)
	}
	return min(scale, math.Sqrt(mostPixels/float64(size.X*size.Y)), widest/float64(size.X))
}

// stripOf returns the strip with the given corners, clockwise from the top left.
func stripOf(c [4][2]float64) page.Strip {
	dx, dy := (c[1][0]-c[0][0]+c[2][0]-c[3][0])/2, (c[1][1]-c[0][1]+c[2][1]-c[3][1])/2
	s := page.Strip{
		X: (c[0][0] + c[1][0] + c[2][0] + c[3][0]) / 4, Y: (c[0][1] + c[1][1] + c[2][1] + c[3][1]) / 4,
		Length: math.Hypot(dx, dy), Height: math.Hypot(c[3][0]-c[0][0], c[3][1]-c[0][1]), Angle: math.Atan2(dy, dx),
	}
	switch {
	case s.Height > 3*s.Length: // read from the top down
		s.Length, s.Height, s.Angle = s.Height, s.Length, s.Angle+math.Pi/2
	case math.Abs(dy) < s.Height/4 || s.Length < 1.5*s.Height: // the corners are too rough to show so slight a slant
		s.Angle = 0
	}
	return s
}
