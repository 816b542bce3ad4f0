package picture

import (
	"context"
	"image"
	"image/color"
	"image/draw"
)

// Stack returns one PNG of several images, one below another with a magenta bar
// between them, for a describer that takes one image a call.
func Stack(ctx context.Context, files [][]byte) ([]byte, error) {
	const bar = 12
	var sheet image.Rectangle
	parts, tops := make([]*file, len(files)), make([]int, len(files))
	for i, data := range files {
		fitted, err := PrepareWhole(ctx, data, Fit{})
		if err != nil {
			return nil, err
		}
		if parts[i], err = open(fitted.Data); err != nil {
			return nil, err
		}
		tops[i] = sheet.Max.Y + min(i, 1)*bar
		size := parts[i].size()
		sheet.Max = image.Pt(max(sheet.Max.X, size.X), tops[i]+size.Y)
	}

	release, err := reserve(ctx, sheet.Size(), workingBytes)
	if err != nil {
		return nil, err
	}
	defer release()
	stacked := image.NewRGBA(sheet)
	draw.Draw(stacked, sheet, divider(), image.Point{}, draw.Src)
	for i, part := range parts {
		stored, err := part.decodeSafely()
		if err != nil {
			return nil, err
		}
		img := part.upright(stored)
		draw.Draw(stacked, img.Rect.Add(image.Pt(0, tops[i])), img, image.Point{}, draw.Src)
	}
	return EncodePNG(stacked), nil
}

// divider is the colour of what is drawn between pictures or rows.
func divider() image.Image { return image.NewUniform(color.RGBA{R: 0xff, B: 0xff, A: 0xff}) }
