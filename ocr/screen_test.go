package ocr

import (
	"image"
	"image/color"
	"image/draw"
	"strings"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/dsh-vision/dsh-vision/internal/picture"
)

var (
	dark   = color.RGBA{0x1e, 0x1e, 0x1e, 0xff}
	darker = color.RGBA{0x14, 0x14, 0x14, 0xff}
	light  = color.RGBA{0xd4, 0xd4, 0xd4, 0xff}
	paper  = color.RGBA{0xff, 0xff, 0xff, 0xff}
	blue   = color.RGBA{0x00, 0x60, 0xc0, 0xff}
)

// screen draws screenshots for tests.
type screen struct {
	*image.RGBA
	t *testing.T
}

func newScreen(t *testing.T, width, height int, ground color.Color) screen {
	s := screen{image.NewRGBA(image.Rect(0, 0, width, height)), t}
	s.fill(s.Rect, ground)
	return s
}

func (s screen) fill(area image.Rectangle, c color.Color) {
	draw.Draw(s, area, image.NewUniform(c), image.Point{}, draw.Src)
}

// write sets lines of 20-pixel text, the first with its baseline at y.
func (s screen) write(ttf []byte, ink color.Color, x, y, leading int, text string) {
	s.t.Helper()
	parsed, err := opentype.Parse(ttf)
	if err != nil {
		s.t.Fatal(err)
	}
	face, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: 20, DPI: 72})
	if err != nil {
		s.t.Fatal(err)
	}
	for i, line := range strings.Split(text, "\n") {
		(&font.Drawer{Dst: s, Src: image.NewUniform(ink), Face: face, Dot: fixed.P(x, y+i*leading)}).DrawString(line)
	}
}

func (s screen) png() []byte { return picture.EncodePNG(s.RGBA) }
