package diff

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/dsh-vision/dsh-vision/internal/measure"
	"github.com/dsh-vision/dsh-vision/internal/picture"
	"github.com/dsh-vision/dsh-vision/internal/picture/resample"
)

// Aligned is a Result for pictures that may differ in size. Its boxes are in the first one's pixels.
type Aligned struct {
	Result
	// Scale is the second picture's density over the first one's.
	Scale float64
	// Extra is how much wider and higher the second is at one density.
	Extra image.Point
}

// Identical reports whether every pixel is the same.
func (a Aligned) Identical() bool {
	return a.Noise == 0 && len(a.Changes) == 0 && a.Scale == 1 && a.Extra == image.Point{}
}

// InSecond converts a box to the second picture's pixels.
func (a Aligned) InSecond(box image.Rectangle) image.Rectangle { return scaled(box, a.Scale) }

// InFirst converts a box to the first picture's pixels.
func (a Aligned) InFirst(box image.Rectangle) image.Rectangle { return scaled(box, 1/a.Scale) }

// Align brings two pictures to one density, lines up their top left corners, and
// compares an area of the first. What only one of them has is a change.
func Align(a, b picture.Still, area image.Rectangle) Aligned {
	aligned := Aligned{Scale: scaleBetween(a.RGBA, b.RGBA)}
	second := image.Rectangle{Max: scaledSize(b.Rect.Size(), 1/aligned.Scale)}
	if aligned.Scale != 1 && second.In(a.Rect.Inset(-1)) && a.Rect.In(second.Inset(-1)) { // but for rounding
		second = a.Rect
	}
	compared := area
	if area == a.Rect {
		compared, aligned.Extra = a.Rect.Union(second), second.Size().Sub(a.Rect.Size())
	}

	// The denser one is shrunk: the other has no detail to match it with.
	shrink := min(aligned.Scale, 1)
	a, b = resized(a, scaledSize(a.Rect.Size(), shrink)), resized(b, scaledSize(second.Size(), shrink))
	both := scaled(area, shrink).Intersect(a.Rect).Intersect(b.Rect)
	if !both.Empty() {
		aligned.Result = compare(a.Part(both), b.Part(both), aligned.Scale != 1)
	}
	shared := area.Intersect(second)
	for i, change := range aligned.Changes {
		aligned.Changes[i].Box = scaled(change.Box.Add(both.Min), 1/shrink).Intersect(shared)
	}
	changed := aligned.Changed * float64(measure.Size(shared))
	for _, rest := range []image.Rectangle{
		{Min: image.Pt(compared.Min.X, max(shared.Max.Y, compared.Min.Y)), Max: compared.Max},
		{Min: image.Pt(shared.Max.X, compared.Min.Y), Max: image.Pt(compared.Max.X, shared.Max.Y)},
	} {
		if !rest.Empty() {
			at := measure.Centre(scaled(rest, shrink))
			aligned.Changes = append(aligned.Changes, Change{rest, measure.ColourAt(a.RGBA, at), measure.ColourAt(b.RGBA, at)})
			changed += float64(measure.Size(rest))
		}
	}
	aligned.Changed, aligned.Changes = changed/float64(measure.Size(compared)), outermost(aligned.Changes)
	return aligned
}

// scaleBetween tells another density from another size of window or page, by which fits the pixels better.
func scaleBetween(a, b *image.RGBA) float64 {
	if a.Rect == b.Rect {
		return 1
	}
	across, down := float64(b.Rect.Dx())/float64(a.Rect.Dx()), float64(b.Rect.Dy())/float64(a.Rect.Dy())
	mismatch := func(scale float64) float64 {
		const samples = 97
		shared, sum := a.Rect.Intersect(scaled(b.Rect, 1/scale)), 0
		for i := range samples * samples {
			p := image.Pt(i%samples*shared.Dx(), i/samples*shared.Dy()).Div(samples)
			sum += measure.ColourAt(a, p).Distance(measure.ColourAt(b, image.Pt(int((float64(p.X)+0.5)*scale), int((float64(p.Y)+0.5)*scale))))
		}
		// Little overlap is little evidence.
		return float64(sum+samples) * float64(measure.Size(a.Rect.Union(scaled(b.Rect, 1/scale)))) / float64(max(measure.Size(shared), 1))
	}
	return slices.MinFunc([]float64{1, across, down}, func(p, q float64) int { return cmp.Compare(mismatch(p), mismatch(q)) })
}

func resized(still picture.Still, to image.Point) picture.Still {
	if to != still.Rect.Size() {
		still.RGBA = resample.RGBA(still.RGBA, to)
	}
	return still
}

func scaledSize(size image.Point, by float64) image.Point {
	return image.Pt(max(int(math.Round(float64(size.X)*by)), 1), max(int(math.Round(float64(size.Y)*by)), 1))
}

// scaled rounds outward.
func scaled(box image.Rectangle, by float64) image.Rectangle {
	down := func(at int) int { return int(math.Floor(float64(at)*by + 1e-6)) }
	up := func(at int) int { return int(math.Ceil(float64(at)*by - 1e-6)) }
	return image.Rect(down(box.Min.X), down(box.Min.Y), up(box.Max.X), up(box.Max.Y))
}
