package picture

import (
	"image"
	"image/draw"
	"strings"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

func faceOf(size float64) font.Face {
	// The font is embedded and the options are sound, so neither call fails.
	parsed, _ := opentype.Parse(gomedium.TTF)
	face, _ := opentype.NewFace(parsed, &opentype.FaceOptions{Size: size, DPI: 72})
	return face
}

// Sample returns a small PNG that shows ASCII text, large and clear. It is for
// finding out whether a describer or an OCR engine can read.
func Sample(text string) []byte {
	const size, lineHeight, margin = 48, 72, 32
	face := faceOf(size)
	defer face.Close()

	lines, width := strings.Split(text, "\n"), 0
	for _, line := range lines {
		width = max(width, font.MeasureString(face, line).Ceil())
	}
	img := image.NewRGBA(image.Rect(0, 0, width+2*margin, len(lines)*lineHeight+2*margin))
	draw.Draw(img, img.Rect, image.White, image.Point{}, draw.Src)
	pen := font.Drawer{Dst: img, Src: image.Black, Face: face}
	for i, line := range lines {
		pen.Dot = fixed.P(margin, margin+size+i*lineHeight)
		pen.DrawString(line)
	}
	return EncodePNG(img)
}
