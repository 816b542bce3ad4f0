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

// Lines returns the stretches of text in an image, from the top. A wide gap
// or the edge of a pane ends a stretch. Some may turn out to be icons.
// It may paint over img.
func Lines(ctx context.Context, img *image.RGBA) ([]Line, error) {
	var ink *image.Gray
	var panes panes
	if noise := grain(img); noise > flatStep/2 {
		ink = photoInkMap(img, noise)
	} else {
		grounds := findGrounds(img)
		ink, panes = inkMap(img, grounds), indexPanes(img, grounds)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	marks := findMarks(ink)
	typical := typicalHeight(marks)
	unturned := func(x, y int) (float64, float64) { return float64(x), float64(y) }
	if slope := skew(marks, typical); slope != 0 {
		ink, unturned = level(ink, slope)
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
	under := func(box image.Rectangle) layout.Pane {
		pane := panes.under(image.Rectangle{box.Min.Div(zoom), box.Max.Div(zoom)})
		pane.Box = image.Rectangle{pane.Box.Min.Mul(zoom), pane.Box.Max.Mul(zoom)}
		return pane
	}
	apart := func(a, b image.Rectangle) bool {
		return gapX(a, b) > 0 && layout.SideBySide(under(a), under(b))
	}
	bounds := img.Rect
	inImage := func(box image.Rectangle) (around image.Rectangle) {
		last := box.Max.Sub(image.Pt(1, 1))
		for _, corner := range []image.Point{box.Min, {last.X, box.Min.Y}, {box.Min.X, last.Y}, last} {
			x, y := unturned(corner.X/zoom, corner.Y/zoom)
			around = around.Union(image.Rect(int(x), int(y), int(x)+1, int(y)+1))
		}
		return around.Intersect(bounds)
	}
	var lines []Line
	for _, g := range groupLines(ctx, keepGlyphs(marks, ink, typical), typical, apart) {
		line := cut(ink, g)
		line.Pane, line.inImage = under(line.Box), inImage
		lines = append(lines, line)
	}
	slices.SortStableFunc(lines, func(a, b Line) int { return cmp.Compare(a.Box.Min.Y, b.Box.Min.Y) })
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return settle(lines), nil
}

// Panes returns a function that gives the pane under a box, for engines that
// find lines themselves.
func Panes(img *image.RGBA) func(image.Rectangle) layout.Pane {
	return indexPanes(img, findGrounds(img)).under
}
