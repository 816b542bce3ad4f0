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
	fitted, tops := make([]Encoded, len(files)), make([]int, len(files))
	for i, data := range files {
		var err error
		if fitted[i], err = PrepareWhole(ctx, data, Fit{}); err != nil {
			return nil, err
		}
		info, err := Inspect(fitted[i].Data, Limits{})
		if err != nil {
			return nil, err
		}
		tops[i] = sheet.Max.Y + min(i, 1)*bar
		sheet.Max = image.Pt(max(sheet.Max.X, info.Width), tops[i]+info.Height)
	}

	stacked := image.NewRGBA(sheet)
	draw.Draw(stacked, sheet, image.NewUniform(color.RGBA{R: 0xff, B: 0xff, A: 0xff}), image.Point{}, draw.Src)
	for i, file := range fitted {
		if err := Decode(ctx, file.Data, func(img *image.RGBA) error {
			draw.Draw(stacked, img.Rect.Add(image.Pt(0, tops[i])), img, image.Point{}, draw.Src)
			return nil
		}); err != nil {
			return nil, err
		}
	}
	return EncodePNG(stacked), nil
}
