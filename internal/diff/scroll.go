package diff

import (
	"bytes"
	"cmp"
	"image"
	"image/draw"
	"maps"
	"slices"
)

// Scroll is how a part of a screen has moved. Its zero value is no movement.
type Scroll struct {
	// By is how far the page has gone down, in pixels. Up is negative.
	By int
	// Moved is where the second picture shows what the first did, and Shown is what has come into view.
	Moved, Shown image.Rectangle
}

// findScroll looks for details of the second picture above and below their place in the first.
func (g *grid) findScroll() Scroll {
	const strong, anchors, fewestCells = 48, 32, 64
	var differing []int
	for i, c := range g.cells {
		if c.peak > strong {
			differing = append(differing, i)
		}
	}
	var details []image.Point
	for n := 0; n < len(differing); n += len(differing)/mostSampled + 1 {
		// A straight edge is no evidence: the ring of focus moves from one field to the next, and nothing scrolls.
		if at := g.point(differing[n]); !marksIn(g.b, g.area(at)).Empty() {
			details = append(details, at)
		}
	}
	if len(details) < fewestCells {
		return Scroll{}
	}
	tolerance := 0
	if g.lossy {
		tolerance = 80 // of single pixels; what has moved is compared properly afterwards
	}
	matches := func(area image.Rectangle, by int) bool {
		return area.Add(image.Pt(0, by)).In(g.a.Rect) && peakIn(g.b, g.a, area, by, tolerance) <= tolerance
	}

	votes, height := map[int]int{}, g.a.Rect.Dy()
	for n := range anchors {
		area := g.area(details[n*len(details)/anchors])
		area = image.Rect(area.Min.X-2*cellSide, area.Min.Y, area.Max.X+2*cellSide, area.Max.Y).Intersect(g.b.Rect)
		for by := -area.Min.Y; by < height-area.Min.Y; by++ {
			if by != 0 && matches(area, by) {
				votes[by]++
			}
		}
	}
	if len(votes) == 0 {
		return Scroll{}
	}
	// The rows of a list look alike, so of equal votes the shortest way wins.
	by := slices.MaxFunc(slices.Collect(maps.Keys(votes)), func(p, q int) int { return cmp.Or(votes[p]-votes[q], abs(q)-abs(p), p-q) })
	var moved image.Rectangle
	count := 0
	for _, at := range details {
		if matches(g.area(at), by) {
			moved, count = moved.Union(g.area(at)), count+1
		}
	}
	if 4*votes[by] < anchors || 4*count < len(details) || count < fewestCells || moved.Dy() < 8*cellSide {
		return Scroll{}
	}

	// The pane goes on for as long as moving explains more than standing still: past a floating button, and up to a fixed bar.
	for _, edge := range []func() image.Rectangle{
		func() image.Rectangle { return image.Rect(moved.Min.X-1, moved.Min.Y, moved.Min.X, moved.Max.Y) },
		func() image.Rectangle { return image.Rect(moved.Max.X, moved.Min.Y, moved.Max.X+1, moved.Max.Y) },
		func() image.Rectangle { return image.Rect(moved.Min.X, moved.Min.Y-1, moved.Max.X, moved.Min.Y) },
		func() image.Rectangle { return image.Rect(moved.Min.X, moved.Max.Y, moved.Max.X, moved.Max.Y+1) },
	} {
		for edge().In(g.b.Rect) && edge().Add(image.Pt(0, by)).In(g.a.Rect) && g.mismatches(edge(), by, tolerance/3) <= g.mismatches(edge(), 0, tolerance/3) {
			moved = moved.Union(edge())
		}
	}
	shown := image.Rect(moved.Min.X, moved.Max.Y, moved.Max.X, moved.Max.Y+by)
	if by < 0 {
		shown = image.Rect(moved.Min.X, moved.Min.Y+by, moved.Max.X, moved.Min.Y)
	}
	return Scroll{By: by, Moved: moved, Shown: shown.Intersect(g.b.Rect)}
}

// mismatches counts the pixels of the second picture that are unlike those some way below in the first.
func (g *grid) mismatches(area image.Rectangle, by, tolerance int) (count int) {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for a, b := row(g.a, area, y+by), row(g.b, area, y); len(a) >= 4; a, b = a[4:], b[4:] {
			if pixel(a) != pixel(b) && pixel(a).Distance(pixel(b)) > tolerance {
				count++
			}
		}
	}
	return count
}

// peakIn returns the largest difference between an area and the one some way
// below it in another picture. It stops at the first that is past a limit.
func peakIn(img, other *image.RGBA, area image.Rectangle, by, limit int) (most int) {
	for y := area.Min.Y; y < area.Max.Y && most <= limit; y++ {
		if a, b := row(img, area, y), row(other, area, y+by); !bytes.Equal(a, b) {
			most = max(most, int(peak(a, b, uint8(limit))))
		}
	}
	return most
}

// apply scrolls the first picture, and takes what comes into view from the second.
func (s Scroll) apply(a, b *image.RGBA) {
	draw.Draw(a, s.Moved, a, s.Moved.Min.Add(image.Pt(0, s.By)), draw.Src) //nolint:gocritic // Draw allows the two to overlap
	draw.Draw(a, s.Shown, b, s.Shown.Min, draw.Src)
}
