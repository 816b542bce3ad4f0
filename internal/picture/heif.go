package picture

import (
	"bytes"
	"context"
	"image"

	"github.com/bep/imagemeta"

	"github.com/dsh-vision/dsh-vision/internal/picture/codec"
)

// walkHEIF is for HEIC and AVIF, which share a container. Its own boxes say how
// it is turned, and libheif follows them.
func walkHEIF(data []byte) (container, bool) {
	header, err := imagemeta.Decode(imagemeta.Options{R: bytes.NewReader(data), ImageFormat: imagemeta.HEIF, Sources: imagemeta.CONFIG})
	size := withoutPadding(image.Pt(header.ImageConfig.Width, header.ImageConfig.Height), data)
	return container{parts: [][]byte{data}, reencode: true, lossy: true, stored: size, count: header.ImageConfig.FrameCount}, err == nil
}

// heifPadding is more than an encoder adds to a side to fill its blocks.
const heifPadding = 64

// withoutPadding applies the box that trims an odd or small picture, which imagemeta does not read.
func withoutPadding(size image.Point, data []byte) image.Point {
	for rest := data[:min(len(data), 1<<16)]; ; {
		_, box, _ := bytes.Cut(rest, []byte("\x00\x00\x00\x28clap"))
		if len(box) < 16 {
			return size
		}
		width, height := pointAt(box), pointAt(box[8:]) // each is a fraction
		trimmed := image.Pt(width.X/max(width.Y, 1), height.X/max(height.Y, 1))
		for _, turned := range []image.Point{trimmed, {trimmed.Y, trimmed.X}} {
			if size.Sub(turned).In(image.Rect(0, 0, heifPadding, heifPadding)) {
				return turned
			}
		}
		rest = box
	}
}

func decodeHEIF(ctx context.Context, f *file) ([]image.Image, error) {
	return f.decodeIn(ctx, codec.HEIF, f.bytes())
}
