package picture

import (
	"bytes"
	"context"
	"image"
	"image/draw"
	"image/png"

	"golang.org/x/sync/errgroup"
)

// Still is the one picture of a file that coordinates refer to: the last frame
// of an animation, or the first page of a TIFF.
type Still struct {
	// RGBA is upright and opaque, with its origin at zero.
	*image.RGBA
	// Translucent is the picture before it was laid on a ground. It is nil if that changed nothing.
	Translucent *image.NRGBA
	// Lossy is true if the file's format adds noise.
	Lossy bool
}

// DecodeStills decodes files side by side, and calls use with their pictures.
// They count against the memory budget until it returns, so it must decode no more.
func DecodeStills(ctx context.Context, data [][]byte, use func([]Still) error) (err error) {
	files := make([]*file, len(data))
	var need int64
	for i := range data {
		files[i], err = open(data[i])
		if err != nil {
			return err
		}
		need += files[i].memory()
	}
	release, err := Memory.Reserve(ctx, need)
	if err != nil {
		return err
	}
	defer release()

	stills := make([]Still, len(files))
	var group errgroup.Group
	for i, f := range files {
		group.Go(func() error {
			stored, err := f.decodeSafely(ctx)
			if err == nil {
				stills[i] = f.still(stored)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return use(stills)
}

// DecodeStill is DecodeStills for one file.
func DecodeStill(ctx context.Context, data []byte, use func(Still) error) error {
	return DecodeStills(ctx, [][]byte{data}, func(stills []Still) error { return use(stills[0]) })
}

func (f *file) still(stored []image.Image) Still {
	img := stored[len(stored)-1]
	if f.paged {
		img = stored[0]
	}
	still := Still{Lossy: f.lossy}
	if !opaque(img) {
		straight := image.NewNRGBA(image.Rectangle{Max: img.Bounds().Size()})
		draw.Draw(straight, straight.Rect, img, img.Bounds().Min, draw.Src)
		still.Translucent = (*image.NRGBA)(f.orientation.apply((*image.RGBA)(straight)))
	}
	still.RGBA = f.orientation.apply(flatten(img))
	return still
}

// Part returns some of the picture, sharing its memory, with its origin at zero.
func (s Still) Part(area image.Rectangle) Still {
	return Still{RGBA: crop(s.RGBA, area), Lossy: s.Lossy}
}

// PNG returns some of the picture as a file, with its transparency.
func (s Still) PNG(area image.Rectangle) []byte {
	if s.Translucent == nil {
		return EncodePNG(crop(s.RGBA, area))
	}
	var file bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, s.Translucent.SubImage(area)) // a bytes.Buffer takes every write
	return file.Bytes()
}

// AsPNG returns a whole file without its metadata, if it is a still and upright PNG.
func AsPNG(data []byte) ([]byte, bool) {
	f, err := open(data)
	if err != nil || f.mime != mimePNG || f.count > 0 || f.orientation != (orientation{}) {
		return nil, false
	}
	return f.bytes(), true
}
