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
	most -= float64(measure.Size(update.Shown)) / float64(measure.Size(a.Rect))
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
		if area.Box.In(update.Moved) && g.wasUnderFloating(area.Box, update.By, a.RGBA) {
			area.Before = nil
		}
		update.Areas = append(update.Areas, area)
	}
	if area, ok := update.shownArea(b.RGBA); ok {
		update.Areas = append(update.Areas, area)
	}
	slices.SortStableFunc(update.Areas, func(p, q Area) int { return p.Box.Min.Y - q.Box.Min.Y })
	return update, true
}

// wasUnderFloating reports whether a box was uncovered by something that does not scroll,
// such as a floating button. That has not gone: it has stayed where it was.
func (g *grid) wasUnderFloating(box image.Rectangle, scrolled int, before *image.RGBA) bool {
	const tolerance = 6 * rounding
	stayed := box.Add(image.Pt(0, scrolled))
	return 2*g.mismatches(stayed, -scrolled, tolerance) < g.mismatches(box, 0, tolerance) && !marksIn(before, box).Empty()
}

// shownArea returns what scrolling has brought into view, or false if that is nothing or blank.
func (s Scroll) shownArea(after *image.RGBA) (Area, bool) {
	if s.Shown.Empty() {
		return Area{}, false
	}
	margin := unit(after.Rect)
	// The edge of what was shown before may cut a line of text.
	frame := s.Shown.Inset(-3 * margin).Intersect(s.Shown.Union(s.Moved))
	if marks := marksIn(after, frame); marks.Overlaps(s.Shown) {
		// A page's margins are not worth sending.
		frame = image.Rect(marks.Min.X-margin, frame.Min.Y, marks.Max.X+margin, frame.Max.Y).Intersect(frame)
	} else if measure.Palette(after, s.Shown, rounding, 1)[0].Share > 0.999 {
		return Area{}, false // a block of another colour has no marks either, but is new
	}
	return Area{Change: Change{Box: s.Shown}, After: part(after, frame), Line: s.Shown}, true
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
