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
	var size image.Point
	parts := make([]*file, len(files))
	for i, data := range files {
		fitted, err := PrepareWhole(ctx, data, Fit{})
		if err != nil {
			return nil, err
		}
		parts[i], err = open(fitted.Data)
		if err != nil {
			return nil, err
		}
		size = image.Pt(max(size.X, parts[i].size().X), size.Y+parts[i].size().Y)
	}

	release, err := Memory.Reserve(ctx, workingBytes*int64(size.X)*int64(size.Y))
	if err != nil {
		return nil, err
	}
	defer release()
	var pictures []*image.RGBA
	for _, part := range parts {
		stored, err := part.decodeSafely(ctx)
		if err != nil {
			return nil, err
		}
		pictures = append(pictures, part.upright(stored)...)
	}
	return EncodePNG(sheet(pictures)), nil
}

// sheet returns pictures one below another, with a bar between them.
func sheet(pictures []*image.RGBA) *image.RGBA {
	const bar = 12
	if len(pictures) == 1 {
		return pictures[0]
	}
	size := image.Pt(0, -bar)
	for _, img := range pictures {
		size = image.Pt(max(size.X, img.Rect.Dx()), size.Y+bar+img.Rect.Dy())
	}
	all := image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(all, all.Rect, divider(), image.Point{}, draw.Src)
	top := 0
	for _, img := range pictures {
		draw.Draw(all, img.Rect.Add(image.Pt(0, top)), img, image.Point{}, draw.Src)
		top += img.Rect.Dy() + bar
	}
	return all
}

// divider is the colour of what is drawn between pictures or rows.
func divider() image.Image { return image.NewUniform(color.RGBA{R: 0xff, B: 0xff, A: 0xff}) }
