package tesseract

import (
	"context"
	"image"
	"slices"
	"unicode/utf8"

	"github.com/dsh-vision/dsh-vision/ocr/page"
)

// secondLook finds lines anew around those that read badly. An icon, a dotted
// frame or a speck that was taken into a line spoils its measures, and the
// search for rows of letters passes those by.
func secondLook(ctx context.Context, img *image.RGBA, first []*reading) ([]page.Line, error) {
	var areas []image.Rectangle
	for _, r := range first {
		isRegular := 4*r.Letterlike() >= 3*len(r.Glyphs) || r.Letterlike() >= 20
		if !isRegular && !r.Verified && r.meanConfidence() < 65 && len(r.Glyphs) >= 3 {
			areas = append(areas, r.Bounds())
		}
	}
	strips, err := page.FindStrips(ctx, img, areas...)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(page.Settle(page.Cut(img, strips)), func(l page.Line) bool {
		// The same line would read the same.
		return !l.LooksLikeText() && len(l.Glyphs) < 3 || slices.ContainsFunc(first, func(r *reading) bool {
			a, b := l.Span("").Box, r.Span("").Box
			return overlaps(l.Bounds(), r.Bounds()) && (r.Verified || r.meanConfidence() >= 85 || a.In(b.Inset(-b.Dy()/5-1)) && b.In(a.Inset(-a.Dy()/5-1)))
		})
	}), nil
}

func overlaps(a, b image.Rectangle) bool {
	shared := a.Intersect(b)
	return 2*shared.Dx() > min(a.Dx(), b.Dx()) && 2*shared.Dy() > min(a.Dy(), b.Dy())
}

// better returns the first readings, with the second in the place of those that they beat.
func better(first, second []*reading) []*reading {
	rivals := func(r *reading, among []*reading) []*reading {
		return slices.DeleteFunc(slices.Clone(among), func(other *reading) bool { return !overlaps(r.Bounds(), other.Bounds()) })
	}
	chosen := slices.Clone(first)
	for _, r := range second {
		old := rivals(r, first)
		var challengers []*reading
		for _, o := range old {
			challengers = append(challengers, rivals(o, second)...)
		}
		// It takes a quarter more, and a few sure characters, to overturn a reading.
		if len(old) == 0 || r.meanConfidence() < 75 || 4*merit(challengers) <= 5*merit(old)+160 {
			continue
		}
		r.Pane = old[0].Pane
		chosen = append(slices.DeleteFunc(chosen, func(c *reading) bool { return slices.Contains(old, c) }), r)
	}
	return chosen
}

// merit grows with the number of characters that were read with confidence.
func merit(readings []*reading) (sum int) {
	for i, r := range readings {
		if slices.Index(readings, r) < i {
			continue
		}
		for _, word := range r.words {
			sum += min(len(word.Text), 2*utf8.RuneCountInString(word.Text)) * max(word.Confidence-50, 0)
		}
	}
	return sum
}
