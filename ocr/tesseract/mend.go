package tesseract

import (
	"image"
	"slices"
	"strings"
)

// mendBars turns bars into the letter I in a line that has none: a real bar
// hangs below the baseline.
func (r *reading) mendBars() {
	hangs := func(g image.Rectangle) bool {
		return 6*g.Dx() <= g.Dy() && g.Dy() > r.Ascent && 8*(g.Max.Y-r.Baseline) > r.Ascent
	}
	if r.Letters() >= 3 && !slices.ContainsFunc(r.Glyphs, hangs) {
		r.Text = strings.ReplaceAll(r.Text, "|", "I")
	}
}
