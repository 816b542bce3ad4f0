package picture

import (
	"image"
	"image/draw"
	"strconv"

	"golang.org/x/image/font"
	"golang.org/x/image/math/fixed"
)

// Column returns strips one below another, each on a margin of its own colour, for
// OCR; and where each has gone. It leaves out those that are nil, and is nil if all are.
func Column(strips []*image.RGBA) (all *image.RGBA, places []image.Rectangle) {
	const margin = 8
	var bounds image.Rectangle
	places = make([]image.Rectangle, len(strips))
	for i, strip := range strips {
		if strip != nil {
			places[i] = strip.Rect.Sub(strip.Rect.Min).Add(image.Pt(margin, bounds.Max.Y+margin))
			bounds = bounds.Union(places[i].Inset(-margin))
		}
	}
	if bounds.Empty() {
		return nil, places
	}
	all = image.NewRGBA(bounds)
	for i, strip := range strips {
		if strip != nil {
			mount(all, strip, places[i], image.Rect(0, places[i].Min.Y-margin, bounds.Max.X, places[i].Max.Y+margin))
		}
	}
	return all, places
}

// mount draws a strip in its place, on a band of its last pixel's colour.
func mount(all, strip *image.RGBA, place, band image.Rectangle) {
	draw.Draw(all, band, image.NewUniform(strip.RGBAAt(strip.Rect.Max.X-1, strip.Rect.Max.Y-1)), image.Point{}, draw.Src)
	draw.Draw(all, place, strip, strip.Rect.Min, draw.Src)
}

// Collage is like Column for a model. The strips are packed in rows, and each has its number, from 1, in a magenta margin.
func Collage(strips []*image.RGBA) (all *image.RGBA, places []image.Rectangle) {
	const numberSize, gutter, margin, rule = 16, 22, 4, 2
	widest := 0
	for _, strip := range strips {
		if strip != nil {
			widest = max(widest, gutter+strip.Rect.Dx()+2*margin)
		}
	}
	var bounds image.Rectangle
	var next image.Point
	places, bands := make([]image.Rectangle, len(strips)), make([]image.Rectangle, len(strips))
	for i, strip := range strips {
		if strip == nil {
			continue
		}
		size := image.Pt(strip.Rect.Dx()+2*margin, max(strip.Rect.Dy()+2*margin, gutter))
		if next.X+gutter+size.X > widest {
			next = image.Pt(0, bounds.Max.Y)
		}
		bands[i] = image.Rectangle{Max: size}.Add(next.Add(image.Pt(gutter, 0)))
		places[i] = strip.Rect.Sub(strip.Rect.Min).Add(bands[i].Min.Add(image.Pt(margin, margin)))
		bounds.Max, next.X = image.Pt(widest, max(bounds.Max.Y, bands[i].Max.Y+rule)), bands[i].Max.X
	}
	if bounds.Empty() {
		return nil, places
	}
	all = image.NewRGBA(bounds)
	draw.Draw(all, bounds, divider(), image.Point{}, draw.Src)
	pen := font.Drawer{Dst: all, Src: image.White, Face: faceOf(numberSize)}
	defer pen.Face.Close()
	for i, strip := range strips {
		if strip != nil {
			mount(all, strip, places[i], bands[i])
			number := strconv.Itoa(i + 1)
			pen.Dot = fixed.P(bands[i].Min.X-(gutter+pen.MeasureString(number).Ceil())/2, bands[i].Min.Y+numberSize)
			pen.DrawString(number)
		}
	}
	return all, places
}
