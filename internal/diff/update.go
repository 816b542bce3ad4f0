package diff

import (
	"image"
	"slices"

	"github.com/dsh-vision/dsh-vision/internal/measure"
	"github.com/dsh-vision/dsh-vision/internal/picture"
)

const (
	// mostAreas is as many as a reader can keep apart.
	mostAreas = 12
	// clearNoise is the most under which one digit of small text still stands out.
	clearNoise = 32
)

// Update is what must be read of a screen to bring an earlier one up to date.
type Update struct {
	Scroll
	// Areas are from the top. There are none if nothing has changed.
	Areas []Area
	// Identical is true if not even noise differs.
	Identical bool
}

// Area is a change with enough around it to tell what it is.
type Area struct {
	Change
	// Before shows the words or the thing that changed, and is nil for what scrolling
	// has brought into view. After shows that place with its surroundings.
	Before, After *image.RGBA
	// Line is the place that Before shows, or else the Box.
	Line image.Rectangle
}

// Follow compares two screens of one size. It returns false if it is in doubt, or
// if more than a share of the pixels has changed. It paints over the first, and the areas share their memory.
func Follow(a, b picture.Still, most float64) (update Update, ok bool) {
	g := newGrid(a, b)
	if update.Scroll = g.findScroll(); update.By != 0 {
		update.apply(a.RGBA, b.RGBA)
		g = newGrid(a, b)
	}
	// Going first by the cells that differ beyond any noise spares most of the work on a new page.
	most -= float64(size(update.Shown)) / float64(size(a.Rect))
	if g.isNewPage(most, func(c cell) bool { return c.peak >= plainPeak }) {
		return update, false
	}
	noise := g.markChanges()
	if noise > clearNoise || g.isNewPage(most, func(c cell) bool { return c.changed }) {
		return update, false
	}
	result := g.result(noise)
	if len(result.Changes) > 10*mostAreas {
		return update, false
	}
	update.Identical = result.Noise == 0 && len(result.Changes) == 0 && update.By == 0

	for _, framed := range gather(result.Changes, a.RGBA, b.RGBA) {
		area := Area{framed.Change, part(a.RGBA, framed.line), part(b.RGBA, framed.frame), framed.line}
		// A floating button has not gone. It has stayed where it was, and uncovered this.
		if old := area.Box.Add(image.Pt(0, update.By)); area.Box.In(update.Moved) && 2*g.mismatches(old, -update.By, 6*rounding) < g.mismatches(area.Box, 0, 6*rounding) && !marksIn(a.RGBA, area.Box).Empty() {
			area.Before = nil
		}
		update.Areas = append(update.Areas, area)
	}
	if !update.Shown.Empty() {
		// The edge of what was shown before may cut a line of text.
		frame := update.Shown.Inset(-unit(b.Rect) * 3).Intersect(update.Shown.Union(update.Moved))
		marks := marksIn(b.RGBA, frame)
		// What has no marks, such as a block of colour, is new all the same.
		if isPlain := measure.Palette(b.RGBA, update.Shown, rounding, 1)[0].Share > 0.999; !isPlain || marks.Overlaps(update.Shown) {
			if marks.Overlaps(update.Shown) { // a page's margins are not worth sending
				frame = image.Rect(marks.Min.X-unit(b.Rect), frame.Min.Y, marks.Max.X+unit(b.Rect), frame.Max.Y).Intersect(frame)
			}
			update.Areas = append(update.Areas, Area{Change: Change{Box: update.Shown}, After: part(b.RGBA, frame), Line: update.Shown})
		}
	}
	slices.SortStableFunc(update.Areas, func(p, q Area) int { return p.Box.Min.Y - q.Box.Min.Y })
	return update, true
}

// isNewPage reports whether more than a share of the cells has changed, or more
// than a few and most of those with any detail: a new page may be nearly as blank as the last.
func (g *grid) isNewPage(most float64, hasChanged func(cell) bool) bool {
	const few = 0.03
	changed, sameDetail := 0, 0
	for _, c := range g.cells {
		if hasChanged(c) {
			changed++
		}
	}
	share := float64(changed) / float64(len(g.cells))
	if share > most || share <= few {
		return share > most
	}
	changedDetail := 0
	for i, c := range g.cells {
		switch {
		case !g.hasDetail(g.point(i)):
		case hasChanged(c):
			changedDetail++
		default:
			sameDetail++
		}
	}
	return changedDetail > sameDetail
}

func part(img *image.RGBA, area image.Rectangle) *image.RGBA {
	sub, _ := img.SubImage(area).(*image.RGBA)
	return sub
}
