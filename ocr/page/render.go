package page

import (
	"image"
	"image/draw"
	"math"

	"github.com/dsh-vision/dsh-vision/internal/picture/resample"
)

// Style says how to draw a line for an engine. Lengths are in output pixels.
type Style struct {
	Height   int
	Ascent   float64
	Baseline float64 // from the top
	Margin   float64 // left and right
	Stretch  float64 // widens the letters; 1 keeps their shape
	Floor    int     // ink up to this becomes paper
	Ceiling  int     // ink from this becomes black
}

// Render draws a line in black on white.
func (l Line) Render(style Style) *image.Gray {
	const widest = 32000 // Tesseract's coordinates are 16-bit
	scale := style.Ascent / float64(l.Ascent)
	margin := int(math.Ceil(style.Margin / scale))
	top := l.Baseline - int(math.Round(style.Baseline/scale))
	window := image.Rect(l.Box.Min.X-margin, top, l.Box.Max.X+margin, top+int(math.Round(float64(style.Height)/scale)))
	source := image.NewGray(window)
	draw.Draw(source, l.Ink.Rect, l.Ink, l.Ink.Rect.Min, draw.Src)

	drawn := image.NewGray(image.Rect(0, 0, min(max(int(float64(window.Dx())*scale*style.Stretch), 1), widest), style.Height))
	resample.Gray(drawn, source)
	for i, ink := range drawn.Pix {
		drawn.Pix[i] = byte(255 - min(max((int(ink)-style.Floor)*255/(style.Ceiling-style.Floor), 0), 255))
	}
	return drawn
}
