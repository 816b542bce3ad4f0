package testenv

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"slices"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

// Screen draws screenshots for tests. Colours are written as 0xrrggbb.
type Screen struct{ *image.RGBA }

// NewScreen returns a screen of one colour.
func NewScreen(width, height int, ground uint32) Screen {
	s := Screen{image.NewRGBA(image.Rect(0, 0, width, height))}
	s.Fill(s.Rect, ground)
	return s
}

func paint(rgb uint32) image.Image {
	return image.NewUniform(color.RGBA{byte(rgb >> 16), byte(rgb >> 8), byte(rgb), 0xff})
}

// Clone returns a copy to draw on.
func (s Screen) Clone() Screen {
	return Screen{&image.RGBA{Pix: slices.Clone(s.Pix), Stride: s.Stride, Rect: s.Rect}}
}

// Fill paints a box.
func (s Screen) Fill(box image.Rectangle, rgb uint32) {
	draw.Draw(s.RGBA, box, paint(rgb), image.Point{}, draw.Src)
}

// Round paints a box with rounded corners.
func (s Screen) Round(box image.Rectangle, radius int, rgb uint32) {
	const handle = 1 - 0.5523 // of a Bézier curve that is a quarter of a circle
	w, h, r := float32(box.Dx()), float32(box.Dy()), float32(radius)
	path := vector.NewRasterizer(box.Dx(), box.Dy())
	path.MoveTo(r, 0)
	path.LineTo(w-r, 0)
	path.CubeTo(w-r*handle, 0, w, r*handle, w, r)
	path.LineTo(w, h-r)
	path.CubeTo(w, h-r*handle, w-r*handle, h, w-r, h)
	path.LineTo(r, h)
	path.CubeTo(r*handle, h, 0, h-r*handle, 0, h-r)
	path.LineTo(0, r)
	path.CubeTo(0, r*handle, r*handle, 0, r, 0)
	path.Draw(s.RGBA, box, paint(rgb), image.Point{})
}

var regular = sync.OnceValue(func() *opentype.Font {
	parsed, _ := opentype.Parse(goregular.TTF) // the font is sound
	return parsed
})

// Write sets a line of text from a point on its baseline, and returns the box of its ink.
func (s Screen) Write(x, y, size int, rgb uint32, text string) image.Rectangle {
	face, _ := opentype.NewFace(regular(), &opentype.FaceOptions{Size: float64(size), DPI: 72}) // it cannot fail
	pen := font.Drawer{Dst: s.RGBA, Src: paint(rgb), Face: face, Dot: fixed.P(x, y)}
	ink, _ := pen.BoundString(text)
	pen.DrawString(text)
	return image.Rect(ink.Min.X.Round(), ink.Min.Y.Round(), ink.Max.X.Round(), ink.Max.Y.Round())
}

// PNG returns the screen as a file.
func (s Screen) PNG() []byte { return encodePNG(s.RGBA) }

// JPEG returns the screen as a file.
func (s Screen) JPEG(quality int) []byte {
	var file bytes.Buffer
	_ = jpeg.Encode(&file, s.RGBA, &jpeg.Options{Quality: quality}) // a bytes.Buffer takes every write
	return file.Bytes()
}
