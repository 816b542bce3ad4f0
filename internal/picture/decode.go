package picture

import (
	"context"
	"image"
	"image/color"
	"image/draw"

	"github.com/dsh-vision/dsh-vision/internal/budget"
)

// Memory bounds the pixels held by all goroutines together.
var Memory = budget.New(512 << 20)

// workingBytes is what a pixel costs: as decoded, and in two working copies.
const workingBytes = 12

// Decode calls use with a file's pixels, upright and opaque, with their origin
// at zero. They count against the memory budget until use returns.
func Decode(ctx context.Context, data []byte, use func(*image.RGBA) error) error {
	f, err := open(data)
	if err != nil {
		return err
	}
	return f.withPixels(ctx, func(stored image.Image) error {
		return use(f.upright(stored))
	})
}

func reserve(ctx context.Context, size image.Point, bytesPerPixel int64) (release func(), err error) {
	return Memory.Reserve(ctx, bytesPerPixel*int64(size.X)*int64(size.Y))
}

// withPixels calls use with the image as its decoder returns it.
func (f *file) withPixels(ctx context.Context, use func(stored image.Image) error) error {
	bytesPerPixel := int64(workingBytes)
	if model := f.stored.ColorModel; model == color.RGBA64Model || model == color.NRGBA64Model {
		bytesPerPixel += 4
	}
	release, err := reserve(ctx, f.size(), bytesPerPixel)
	if err != nil {
		return err
	}
	defer release()
	stored, err := f.decodeSafely()
	if err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return use(stored)
}

func (f *file) decodeSafely() (stored image.Image, err error) {
	// Decoders have panicked on malformed files before, and one bad image
	// must not end a server.
	defer func() {
		if recover() != nil {
			err = f.damaged()
		}
	}()
	stored, err = f.decode(f.reader())
	if err != nil || stored.Bounds().Empty() {
		return nil, f.damaged()
	}
	return stored, nil
}

func (f *file) upright(stored image.Image) *image.RGBA {
	return f.orientation.apply(flatten(stored))
}

func opaque(img image.Image) bool {
	o, ok := img.(interface{ Opaque() bool })
	return ok && o.Opaque()
}

// toRGBA returns img with premultiplied alpha and its origin at zero, reusing
// its memory where it can.
func toRGBA(img image.Image) *image.RGBA {
	bounds := image.Rectangle{Max: img.Bounds().Size()}
	switch img := img.(type) {
	case *image.RGBA:
		return &image.RGBA{Pix: img.Pix, Stride: img.Stride, Rect: bounds}
	case *image.NRGBA:
		for p := img.Pix; len(p) >= 4; p = p[4:] {
			if a := uint32(p[3]); a != 0xff {
				p[0], p[1], p[2] = scaleByte(p[0], a), scaleByte(p[1], a), scaleByte(p[2], a)
			}
		}
		return &image.RGBA{Pix: img.Pix, Stride: img.Stride, Rect: bounds}
	}
	rgba := image.NewRGBA(bounds)
	draw.Draw(rgba, bounds, img, img.Bounds().Min, draw.Src)
	return rgba
}

func scaleByte(value byte, by uint32) byte { return byte((uint32(value)*by + 127) / 255) }
