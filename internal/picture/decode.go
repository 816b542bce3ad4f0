package picture

import (
	"context"
	"errors"
	"image"
	"image/draw"
	"io"

	"github.com/dsh-vision/dsh-vision/internal/budget"
	"github.com/dsh-vision/dsh-vision/internal/picture/codec"
)

// Memory bounds the pixels held by all goroutines together.
var Memory = budget.New(512 << 20)

// workingBytes is what a pixel costs: as decoded, and in two working copies.
const workingBytes = 12

// Decode calls use with a file's pixels, upright and opaque, with their origin
// at zero. Frames and pages stand one below another, with a bar between them.
// They count against the memory budget until use returns.
func Decode(ctx context.Context, data []byte, use func(*image.RGBA) error) error {
	f, err := open(data)
	if err != nil {
		return err
	}
	return f.withPixels(ctx, func(stored []image.Image) error {
		return use(sheet(f.upright(stored)))
	})
}

// memory returns the bytes that a file's pixels and their working copies take.
func (f *file) memory() int64 {
	bytesPerPixel := int64(workingBytes)
	if f.deep {
		bytesPerPixel += 4
	}
	if f.count > 1 {
		bytesPerPixel *= int64(min(f.shown(), f.count) + 1) // and the canvas
	}
	need := bytesPerPixel * int64(f.stored.X) * int64(f.stored.Y)
	if f.sandboxed {
		need += sandboxBytes
	}
	return need
}

// withPixels calls use with the pictures to show, as their decoder returns them.
func (f *file) withPixels(ctx context.Context, use func(stored []image.Image) error) error {
	release, err := Memory.Reserve(ctx, f.memory())
	if err != nil {
		return err
	}
	defer release()
	stored, err := f.decodeSafely(ctx)
	if err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return use(stored)
}

func (f *file) decodeSafely(ctx context.Context) (stored []image.Image, err error) {
	// Decoders have panicked on malformed files before, and one bad image
	// must not end a server.
	defer func() {
		if recover() != nil {
			err = f.damaged()
		}
	}()
	if f.frames != nil {
		return f.play(ctx)
	}
	return f.decode(ctx, f)
}

// inGo makes a format's decode function of a library's.
func inGo(decode func(io.Reader) (image.Image, error)) func(context.Context, *file) ([]image.Image, error) {
	return func(_ context.Context, f *file) ([]image.Image, error) {
		img, err := decode(f.reader())
		if err != nil || img.Bounds().Empty() {
			return nil, f.refusal(err)
		}
		return []image.Image{img}, nil
	}
}

// sandboxBytes is what a module takes apart from its pixels.
const sandboxBytes = 64 << 20

// decodeIn returns a file's pictures from a WebAssembly module.
func (f *file) decodeIn(ctx context.Context, module codec.Module, files ...[]byte) (pictures []image.Image, err error) {
	request := codec.Request{Module: module, Size: f.stored, Pictures: max(f.count, 1), Files: files}
	if f.paged {
		request.Pictures = min(request.Pictures, f.shown())
	}
	if module == codec.HEIF {
		request.Size = request.Size.Add(image.Pt(heifPadding, heifPadding))
	}
	chosen := selection{most: f.shown()}
	err = codec.Decode(ctx, request, func(img image.Image) {
		if f.paged || f.count == 0 {
			pictures = append(pictures, img)
		} else {
			chosen.add(toRGBA(img), 0)
		}
	})
	switch {
	case errors.Is(err, codec.ErrTooComplex):
		return nil, unreadable("image_too_slow", "the %s file takes too much time or memory to draw; save it as PNG or JPEG", f.name)
	case errors.Is(err, codec.ErrDamaged), errors.Is(err, codec.ErrUnsupported):
		return nil, f.refusal(err)
	case err != nil:
		return nil, err
	}
	return append(pictures, chosen.pictures()...), nil
}

func (f *file) upright(stored []image.Image) []*image.RGBA {
	pictures := make([]*image.RGBA, len(stored))
	for i, img := range stored {
		pictures[i] = f.orientation.apply(flatten(img))
	}
	return pictures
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
