package page

import (
	"image/color"
	"slices"
)

// withoutUnderline erases a link's underline, which browsers break around each
// descender into pieces too short to pass for rules. Unlike underscores, those
// pieces have letters above them.
func (l Line) withoutUnderline() Line {
	ink, h := l.Ink, l.Box.Dy()
	isInk := func(x, y int) bool { return ink.GrayAt(x, y).Y >= 255/3 }
	share := func(r run, from, to int) float64 { // of a run's columns that have ink in some rows
		count := 0
		for x := int(r.x0); x < int(r.x1); x++ {
			for y := from; y < to; y++ {
				if isInk(x, y) {
					count++
					break
				}
			}
		}
		return float64(count) / float64(r.length())
	}
	for y := l.Box.Max.Y - h/3; y < l.Box.Max.Y; y++ {
		// A descender goes on upward, and a piece of underline does not.
		pieces := slices.DeleteFunc(appendRuns(nil, y, l.Box.Min.X, l.Box.Max.X, func(x int) bool { return isInk(x, y) }), func(r run) bool {
			return share(r, y-1, y) > 0.3 || share(r, l.Box.Min.Y, y-1) < 0.3
		})
		// The foot of a Chinese character is only as long as the line is tall.
		if !slices.ContainsFunc(pieces, func(r run) bool { return 2*r.length() > 3*h && share(r, l.Box.Min.Y, y-1) > 0.5 }) {
			continue
		}
		for _, r := range pieces {
			for x := int(r.x0) - 1; x <= int(r.x1); x++ {
				for below := y - 1; below <= y+h/8+1 && !isInk(x, y-1); below++ {
					ink.SetGray(x, below, color.Gray{})
				}
			}
		}
		if glyphs := glyphsByColumn(ink); len(glyphs) > 0 {
			l.Glyphs, l.Underlined = glyphs, true
			l.measure()
		}
		break
	}
	return l
}
