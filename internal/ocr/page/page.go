// Package page finds the lines of text in a screenshot or a photo, and cuts
// each out as clean ink, whatever its colours were.
package page

import (
	"cmp"
	"context"
	"image"
	"slices"

	"github.com/dsh-vision/dsh-vision/internal/ocr/layout"
)

// Lines returns the stretches of text in an image, from the top. A wide gap
// or the edge of a pane ends a stretch. Some may turn out to be icons.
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
	if openPlates(img, ink, marks, typical) {
		marks = findMarks(ink)
	}
	if slope := skew(marks, typical); slope != 0 {
		ink, panes.rows = level(ink, slope), nil
		marks = findMarks(ink)
	}

	apart := func(a, b image.Rectangle) bool {
		return gapX(a, b) > 0 && layout.SideBySide(panes.under(a), panes.under(b))
	}
	var lines []Line
	for _, g := range groupLines(keepGlyphs(marks, ink, typical), typical, apart) {
		line := cut(ink, g)
		line.Pane = panes.under(line.Box)
		lines = append(lines, line)
	}
	slices.SortStableFunc(lines, func(a, b Line) int { return cmp.Compare(a.Box.Min.Y, b.Box.Min.Y) })
	return settle(lines), ctx.Err()
}

// Panes returns a function that gives the pane under a box, for engines that
// find lines themselves.
func Panes(img *image.RGBA) func(image.Rectangle) layout.Pane {
	return indexPanes(img, findGrounds(img)).under
}
