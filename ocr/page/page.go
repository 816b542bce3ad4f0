// Package page finds the lines of text in a screenshot or a photo, and cuts
// each out as clean ink, whatever its colours were.
package page

import (
	"cmp"
	"context"
	"image"
	"slices"

	"github.com/dsh-vision/dsh-vision/internal/picture/resample"
	"github.com/dsh-vision/dsh-vision/ocr/layout"
)

// Lines returns the stretches of text in a screenshot or a clean scan, from the top. A wide gap
// or the edge of a pane ends a stretch. Some may turn out to be icons.
// It may paint over img.
func Lines(ctx context.Context, img *image.RGBA) ([]Line, error) {
	grounds := findGrounds(img)
	ink, panes := inkMap(img, grounds), indexPanes(img, grounds)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	marks := findMarks(ink)
	typical := typicalHeight(marks)
	placed := frame{zoom: 1}
	if slope := skew(marks, typical); slope != 0 {
		ink, placed = level(ink, slope)
		panes.rows = nil
		marks = findMarks(ink)
	}

	// Small letters are measured better, and touch less, at twice the size.
	zoom := 1
	if size := ink.Rect.Size(); typical < 9 && size.X*size.Y < 10_000_000 {
		zoom = 2
		large := image.NewGray(image.Rectangle{Max: size.Mul(zoom)})
		resample.Gray(large, ink)
		ink, marks = large, findMarks(large)
		typical = typicalHeight(marks)
	}
	placed.zoom = float64(zoom)
	under := func(box image.Rectangle) layout.Pane {
		return panes.under(image.Rectangle{box.Min.Div(zoom), box.Max.Div(zoom)})
	}
	apart := func(a, b image.Rectangle) bool {
		left, right := under(a), under(b)
		isOverlay := !left.Matches(right) && left.Box != right.Box && zoom*min(left.Box.Dy(), right.Box.Dy()) > 6*max(a.Dy(), b.Dy(), typical)
		return gapX(a, b) > 0 && (layout.SideBySide(left, right) || isOverlay)
	}
	var lines []Line
	for _, g := range groupLines(ctx, keepGlyphs(marks, ink, typical), typical, apart) {
		line := cut(ink, g)
		line.Pane, line.frame = under(line.Box), placed
		lines = append(lines, line)
	}
	slices.SortStableFunc(lines, func(a, b Line) int { return cmp.Compare(a.Box.Min.Y, b.Box.Min.Y) })
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return Settle(lines), nil
}

// Panes returns a function that gives the pane under a box, for engines that
// find lines themselves.
func Panes(img *image.RGBA) func(image.Rectangle) layout.Pane {
	return indexPanes(img, findGrounds(img)).under
}
