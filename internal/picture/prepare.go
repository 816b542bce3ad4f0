package picture

import (
	"cmp"
	"context"
	"image"
	"image/draw"
	"math"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/dsh-vision/dsh-vision/internal/picture/resample"
)

// minSide is the shortest side that every describer accepts: models cut
// images into patches of up to this size.
const minSide = 32

// usualLongEdge is about the most that services take without shrinking it.
const usualLongEdge = 1600

// Fit is what a describer takes.
type Fit struct {
	MIMETypes []string // nil: PNG and JPEG. It must hold one of the two.
	LongEdge  int      // zero: 1600 pixels
	Bytes     int      // zero: 3.75 MB, which is 5 MB in base64
}

func (fit Fit) withDefaults() Fit {
	if len(fit.MIMETypes) == 0 {
		fit.MIMETypes = []string{mimePNG, mimeJPEG}
	}
	fit.LongEdge = max(cmp.Or(fit.LongEdge, usualLongEdge), minSide)
	fit.Bytes = cmp.Or(fit.Bytes, 3_750_000)
	return fit
}

func (fit Fit) takes(mime string) bool { return slices.Contains(fit.MIMETypes, mime) }

// Encoded is an image file.
type Encoded struct {
	MIME string
	Data []byte
	Size image.Point
	// Shows is the part of the original that it covers, with any padding. It is
	// empty if its pixels have no one place there.
	Shows image.Rectangle
}

// Prepare returns an image as a describer can take it: one file, or several in
// reading order where one would not be legible, and how they make it up. An image
// that needs no change keeps its own bytes, less any metadata.
func Prepare(ctx context.Context, data []byte, fit Fit) ([]Encoded, Layout, error) {
	return prepare(ctx, data, fit.withDefaults(), true)
}

// PrepareWhole is like [Prepare] but always returns one file.
func PrepareWhole(ctx context.Context, data []byte, fit Fit) (Encoded, error) {
	whole, _, err := prepare(ctx, data, fit.withDefaults(), false)
	if err != nil {
		return Encoded{}, err
	}
	return whole[0], nil
}

// PrepareViews is like [Prepare] for an area of a [Still], where positions matter:
// the parts are plain rectangles of it, and none has more than so many pixels, if that is set.
func PrepareViews(ctx context.Context, data []byte, area image.Rectangle, fit Fit, pixels int) (views []Encoded, err error) {
	fit = fit.withDefaults()
	err = DecodeStill(ctx, data, func(still Still) (err error) {
		img, size := crop(still.RGBA, area), area.Size()
		areas := []image.Rectangle{img.Rect}
		switch {
		case isPage(size, fit.LongEdge):
			areas = Tiles(img, tileLength(size, fit.LongEdge))
		case size.X > 3*size.Y && mayNeedParts(size, fit.LongEdge):
			areas = columns(img, columnLength(size, fit.LongEdge))
		}
		for i, part := range areas {
			areas[i] = part.Add(area.Min)
			if long, short := max(part.Dx(), part.Dy()), min(part.Dx(), part.Dy()); pixels > 0 && long*short > pixels {
				fit.LongEdge = min(fit.LongEdge, int(math.Sqrt(float64(pixels)*float64(long)/float64(short))))
			}
		}
		views, err = encodeAll(ctx, subImages(still.RGBA, areas), fit, still.Lossy)
		return err
	})
	return views, err
}

func prepare(ctx context.Context, data []byte, fit Fit, mayCut bool) (files []Encoded, layout Layout, err error) {
	f, err := open(data)
	if err != nil {
		return nil, Whole, err
	}
	needsParts := mayCut && mayNeedParts(f.size(), fit.LongEdge)
	if own := f.bytes(); !needsParts && f.fits(fit) && len(own) <= fit.Bytes {
		files = []Encoded{{MIME: f.mime, Data: own, Size: f.size(), Shows: image.Rectangle{Max: f.size()}}}
		if !f.alpha {
			return files, Whole, nil
		}
	}
	err = f.withPixels(ctx, func(stored []image.Image) (err error) {
		var parts []*image.RGBA
		switch {
		case files != nil && opaque(stored[0]): // screenshots often have an unused alpha channel
			return nil
		case len(stored) > 1 && mayCut:
			parts, layout = arrangeEach(f.upright(stored), fit.LongEdge), Frames
		case len(stored) > 1:
			parts = append(parts, sheet(f.upright(stored)))
		case needsParts:
			parts, layout = arrange(f.upright(stored)[0], fit.LongEdge)
		default:
			small := shrink(stored[0], fitWithin(stored[0].Bounds().Size(), fit.LongEdge))
			whole, err := encode(f.orientation.apply(small), image.Rectangle{Max: f.size()}, fit, f.lossy)
			files = []Encoded{whole}
			return err
		}
		files, err = encodeAll(ctx, parts, fit, f.lossy)
		if len(stored) > 1 || layout == Wrapped {
			for i := range files {
				files[i].Shows = image.Rectangle{}
			}
		}
		return err
	})
	if err != nil {
		return nil, Whole, err
	}
	return files, layout, nil
}

func (f *file) fits(fit Fit) bool {
	size := f.size()
	return !f.reencode && f.orientation == orientation{} && fit.takes(f.mime) &&
		min(size.X, size.Y) >= minSide && max(size.X, size.Y) <= fit.LongEdge
}

func encodeAll(ctx context.Context, parts []*image.RGBA, fit Fit, lossy bool) ([]Encoded, error) {
	files := make([]Encoded, len(parts))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, part := range parts {
		group.Go(func() (err error) {
			if err := ctx.Err(); err != nil {
				return err
			}
			files[i], err = encode(scaleTo(toRGBA(part), fitWithin(part.Rect.Size(), fit.LongEdge)), part.Rect, fit, lossy)
			return err
		})
	}
	return files, group.Wait()
}

// fitWithin returns size scaled down, if need be, to a long edge.
func fitWithin(size image.Point, longEdge int) image.Point {
	scale := min(1, float64(longEdge)/float64(max(size.X, size.Y)))
	side := func(n int) int { return max(1, int(math.Round(float64(n)*scale))) }
	return image.Pt(side(size.X), side(size.Y))
}

// shrink flattens an image and scales it to size.
func shrink(img image.Image, size image.Point) *image.RGBA {
	photo, ok := img.(*image.YCbCr)
	if !ok || size == photo.Rect.Size() {
		return scaleTo(flatten(img), size)
	}
	// Scaling a JPEG's planes first leaves far fewer pixels to convert.
	small := image.NewYCbCr(image.Rectangle{Max: size}, image.YCbCrSubsampleRatio444)
	lastChroma := photo.COffset(photo.Rect.Max.X-1, photo.Rect.Max.Y-1)
	chroma := image.Rect(0, 0, lastChroma%photo.CStride+1, lastChroma/photo.CStride+1)
	var planes sync.WaitGroup
	scale := func(dst, src []byte, stride int, bounds image.Rectangle) {
		planes.Go(func() {
			resample.Gray(&image.Gray{Pix: dst, Stride: size.X, Rect: small.Rect}, &image.Gray{Pix: src, Stride: stride, Rect: bounds})
		})
	}
	scale(small.Y, photo.Y, photo.YStride, photo.Rect)
	scale(small.Cb, photo.Cb, photo.CStride, chroma)
	scale(small.Cr, photo.Cr, photo.CStride, chroma)
	planes.Wait()
	return toRGBA(small)
}

func scaleTo(img *image.RGBA, size image.Point) *image.RGBA {
	if size == img.Rect.Size() {
		return img
	}
	return resample.RGBA(img, size)
}

// crop returns part of img, sharing its memory, with its origin at zero.
func crop(img *image.RGBA, part image.Rectangle) *image.RGBA {
	return toRGBA(img.SubImage(part))
}

// pad centres a tiny image on a ground of its corner's colour.
func pad(img *image.RGBA) *image.RGBA {
	size := img.Rect.Size()
	if min(size.X, size.Y) >= minSide {
		return img
	}
	padded := image.NewRGBA(image.Rect(0, 0, max(size.X, minSide), max(size.Y, minSide)))
	draw.Draw(padded, padded.Rect, image.NewUniform(img.RGBAAt(0, 0)), image.Point{}, draw.Src)
	draw.Draw(padded, img.Rect.Add(padded.Rect.Size().Sub(size).Div(2)), img, image.Point{}, draw.Src)
	return padded
}
