package picture

import (
	"context"
	"image"
	"image/draw"
	"time"
)

// maxFrames bounds the list that a walk makes.
const maxFrames = 10_000

// frame is one step of an animation.
type frame struct {
	area     image.Rectangle
	duration time.Duration
	disposal disposal
	replaces bool // what is below does not show through it
	decode   func() (image.Image, error)
}

// disposal is what becomes of a frame's area afterwards. The values are APNG's.
type disposal byte

const (
	_ disposal = iota // it stays
	cleared
	undone
)

func (c *container) animate(canvas image.Point, frames []frame) {
	c.stored, c.frames, c.count, c.reencode = canvas, frames, len(frames), true
}

// tooLongToPlay holds an animation, which needs several canvases, to about the
// memory of the largest still, and to about a minute's work.
func tooLongToPlay(size image.Point, frames int, pixelLimit int64) bool {
	pixels := int64(size.X) * int64(size.Y)
	return frames > maxFrames || pixels > pixelLimit/4 || pixels*int64(frames)/50 > pixelLimit
}

// shown returns how many frames or pages are kept: fewer of larger ones, for memory's sake.
func (f *file) shown() int {
	pixels := int64(f.stored.X) * int64(f.stored.Y)
	if f.paged {
		return int(min(max(36_000_000/pixels, 1), 16))
	}
	return int(min(max(15_000_000/pixels, 2), 5))
}

// play draws every frame, and returns the few that tell the most.
func (f *file) play(ctx context.Context) ([]image.Image, error) {
	canvas := image.NewRGBA(image.Rectangle{Max: f.stored})
	chosen := selection{most: f.shown()}
	for _, step := range f.frames {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if step.area.Empty() || !step.area.In(canvas.Rect) {
			return nil, f.damaged()
		}
		img, err := step.decode()
		if err != nil {
			return nil, f.damaged()
		}
		var before image.Image = image.Transparent
		if step.disposal == undone {
			saved := image.NewRGBA(step.area)
			draw.Draw(saved, step.area, canvas, step.area.Min, draw.Src)
			before = saved
		}
		op := draw.Over
		if step.replaces {
			op = draw.Src
		}
		draw.Draw(canvas, step.area, expand(img), image.Point{}, op)
		chosen.add(canvas, step.duration)
		if step.disposal == cleared || step.disposal == undone {
			draw.Draw(canvas, step.area, before, step.area.Min, draw.Src)
		}
	}
	return chosen.pictures(), nil
}

// expand is toRGBA, with a short way for a palette, which image/draw looks up for every pixel.
func expand(img image.Image) *image.RGBA {
	indexed, ok := img.(*image.Paletted)
	if !ok {
		return toRGBA(img)
	}
	colours := image.NewRGBA(image.Rect(0, 0, 0x100, 1))
	for i, c := range indexed.Palette {
		colours.Set(i, 0, c)
	}
	rgba := image.NewRGBA(image.Rectangle{Max: indexed.Rect.Size()})
	for i, index := range indexed.Pix {
		*(*[4]byte)(rgba.Pix[4*i:]) = [4]byte(colours.Pix[4*int(index):])
	}
	return rgba
}
