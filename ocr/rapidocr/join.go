package rapidocr

import (
	"cmp"
	"context"
	"image"
	"slices"

	"github.com/dsh-vision/dsh-vision/ocr/layout"
	"github.com/dsh-vision/dsh-vision/ocr/mono"
	"github.com/dsh-vision/dsh-vision/ocr/page"
)

// joinPhoto returns the lines to read in a photo: the detector's strips, and the
// rows of letters of which it saw little or nothing.
func joinPhoto(ctx context.Context, img *image.RGBA, detected []page.Strip) (readings []*reading, _ error) {
	if len(detected) == 0 {
		return nil, nil
	}
	rows, err := page.FindStrips(ctx, img, img.Rect)
	rows = slices.DeleteFunc(rows, func(row page.Strip) bool {
		seen := 0.0
		for _, s := range detected {
			if s.Holds(row) || row.Holds(s) {
				seen += s.Length
			}
		}
		return row.Length < 2*row.Height || row.Length-seen < row.Height/3
	})
	strips := slices.Concat(detected, rows)
	for i, l := range page.Cut(img, strips) {
		readings = append(readings, &reading{mono.Reading{Line: l}, strips[i], i < len(detected)})
	}
	return readings, err
}

// withoutRepeats keeps, of two readings of the same place, the one that says more.
func withoutRepeats(readings []*reading) (kept []*reading) {
	merit := func(r *reading) int {
		if r.detected {
			return (len(r.Text) + 2) * (r.Confidence - 50)
		}
		return len(r.Text) * (r.Confidence - 50)
	}
	slices.SortStableFunc(readings, func(a, b *reading) int { return cmp.Compare(merit(b), merit(a)) })
	for _, r := range readings {
		isSound := r.detected || r.Confidence >= 95 && len(r.Text) >= 4
		if isSound && !slices.ContainsFunc(kept, func(k *reading) bool { return k.strip.Holds(r.strip) || r.strip.Holds(k.strip) }) {
			kept = append(kept, r)
		}
	}
	return kept
}

// joinScreen returns the lines to read in a screenshot: the detector's strips,
// with page's lines in the place of those that are monospace, underlined or lone
// characters, and where the detector saw nothing.
func joinScreen(img *image.RGBA, strips []page.Strip, flat []page.Line) (readings []*reading) {
	flat = slices.DeleteFunc(slices.Clone(flat), page.Line.IsTurned)
	bounds := make([]image.Rectangle, len(flat))
	for i, l := range flat {
		bounds[i] = l.Bounds()
	}
	// A line of page's can reach across several strips, and stands for all of them or none.
	inside := make([][]int, len(strips))
	detected, replaced, kept := make([]bool, len(flat)), make([]bool, len(flat)), make([]bool, len(strips))
	for at, s := range strips {
		box, covered := s.Bounds(), 0
		for i, b := range bounds {
			if shared := b.Intersect(box); 2*shared.Dy() > min(b.Dy(), box.Dy()) && 2*shared.Dx() > min(b.Dx(), box.Dx()) {
				inside[at], detected[i] = append(inside[at], i), true
				if flat[i].Grid.Pitch > 0 || flat[i].Underlined || len(flat[i].Glyphs) == 1 && b.Dx() < b.Dy() {
					covered += shared.Dx() + 2*b.Dy()
				}
			}
		}
		kept[at] = 5*covered < 4*box.Dx()
		if box.Dy() > box.Dx() && len(inside[at]) > 1 {
			kept[at] = box.Dy() > 3*box.Dx() && !isColumn(inside[at], bounds)
		}
		for _, i := range inside[at] {
			replaced[i] = replaced[i] || kept[at]
		}
	}
	var own []page.Strip
	for at, s := range strips {
		if kept[at] || slices.ContainsFunc(inside[at], func(i int) bool { return replaced[i] }) {
			own = append(own, s)
			for _, i := range inside[at] {
				replaced[i] = true
			}
		}
	}

	under := func(image.Rectangle) layout.Pane { return layout.Pane{} }
	if len(flat) > 0 {
		under = page.Panes(img)
	}
	for i, l := range page.Cut(img, own) {
		l.Pane = under(l.Bounds())
		readings = append(readings, &reading{mono.Reading{Line: l}, own[i], true})
	}
	// Where the detector saw little text, the rest is a picture.
	scraps := 50 + 3*len(strips)
	for i, l := range flat {
		isScrap := !detected[i] && len(strips) > 0 && scraps > 0 && (l.Grid.Pitch > 0 || len(l.Glyphs) <= 3 && !l.Adjoins)
		if isScrap {
			scraps--
		}
		if isScrap || detected[i] && !replaced[i] {
			readings = append(readings, &reading{mono.Reading{Line: l}, l.Strip(), detected[i]})
		}
	}
	return readings
}

// isColumn tells a column of digits, which the detector takes for one line,
// from a line that runs downward: most of its parts have a row's gap above them.
func isColumn(parts []int, bounds []image.Rectangle) bool {
	apart := 0
	for i := 1; i < len(parts); i++ {
		if above, below := bounds[parts[i-1]], bounds[parts[i]]; 5*(below.Min.Y-above.Max.Y) > 2*max(above.Dy(), below.Dy()) {
			apart++
		}
	}
	return 2*apart >= len(parts)-1
}
