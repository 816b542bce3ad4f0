// Package diff finds where two pictures differ.
//
// They are compared in cells of 8 by 8 pixels. Where much of their detail is
// the same to the bit, they were made in the same way, and every difference is a
// change. Otherwise compression or scaling has added noise, which is measured
// from the pair itself and left out.
package diff

import (
	"cmp"
	"image"
	"maps"
	"slices"

	"github.com/dsh-vision/dsh-vision/internal/measure"
	"github.com/dsh-vision/dsh-vision/internal/picture"
)

// Result is how two pictures differ.
type Result struct {
	// Changed is the share of the pixels that have changed.
	Changed float64
	// Changes has the largest first.
	Changes []Change
	// Noise is the difference in brightness, out of 255, that may have passed for
	// noise. If it is zero and there are no Changes, the pixels are identical.
	Noise int
}

// Change is a place where the pictures differ.
type Change struct {
	Box image.Rectangle
	// Before and After are the colours of its most typical pixel.
	Before, After measure.Colour
}

// compare compares two pictures of one size, of which one may have been resampled.
func compare(a, b picture.Still, resampled bool) Result {
	g := newGrid(a, b)
	g.resampled = resampled
	return g.result(g.markChanges())
}

// result sums up the cells that have been marked.
func (g *grid) result(noise int) Result {
	result := Result{Noise: noise}
	changed := 0
	for _, cells := range g.clusters() {
		noisy := noise > 0 || g.lossy
		if noisy {
			cells = slices.DeleteFunc(cells, g.onlyRings)
		}
		if len(cells) == 0 {
			continue
		}
		change, pixels := g.change(cells, noisy)
		if g.isJitter(cells, change.Box, pixels) {
			result.Noise = max(result.Noise, 1)
			continue
		}
		result.Changes = append(result.Changes, change)
		changed += pixels
	}
	result.Changed = float64(changed) / float64(measure.Size(g.a.Rect))
	result.Changes = outermost(result.Changes)
	return result
}

// clusters returns the changed cells in groups, such as the words of a line.
func (g *grid) clusters() (all [][]image.Point) {
	reach := image.Rect(-3, -1, 4, 2)
	seen := make([]bool, len(g.cells))
	for i := range g.cells {
		if !g.cells[i].changed || seen[i] {
			continue
		}
		seen[i] = true
		cells := []image.Point{g.point(i)}
		for next := 0; next < len(cells); next++ {
			for j := range g.within(reach.Add(cells[next])) {
				if g.cells[j].changed && !seen[j] {
					seen[j], cells = true, append(cells, g.point(j))
				}
			}
		}
		all = append(all, cells)
	}
	return all
}

// change fits a box to the changed pixels of some cells, and counts them.
func (g *grid) change(cells []image.Point, noisy bool) (change Change, pixels int) {
	const mostSampled = 256 // cells, for the colours
	weights := map[[2]measure.Colour]int{}
	for n, at := range cells {
		area, least := g.area(at), 1
		if noisy {
			least = max(int(g.cells[g.index(at)].peak)/3, 1)
		}
		box := image.Rectangle{Min: area.Max, Max: area.Min}
		for y := area.Min.Y; y < area.Max.Y; y++ {
			rowA, rowB := row(g.a, area, y), row(g.b, area, y)
			for x := area.Min.X; x < area.Max.X; x, rowA, rowB = x+1, rowA[4:], rowB[4:] {
				pair := [2]measure.Colour{pixel(rowA), pixel(rowB)}
				distance := pair[0].Distance(pair[1])
				if distance < least {
					continue
				}
				pixels++
				box.Min, box.Max = image.Pt(min(box.Min.X, x), min(box.Min.Y, y)), image.Pt(max(box.Max.X, x+1), y+1)
				if n%(len(cells)/mostSampled+1) == 0 {
					weights[pair] += distance * distance
				}
			}
		}
		change.Box = change.Box.Union(box)
	}
	typical := slices.MaxFunc(slices.Collect(maps.Keys(weights)), func(p, q [2]measure.Colour) int {
		return cmp.Or(cmp.Compare(weights[p], weights[q]), slices.Compare(p[:], q[:]))
	})
	change.Before, change.After = typical[0], typical[1]
	return change, pixels
}

// outermost sorts changes by size, and drops those that lie inside another.
func outermost(changes []Change) (kept []Change) {
	const mostAround = 200 // so that thousands of specks take no longer than a few
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(measure.Size(b.Box), measure.Size(a.Box)) })
	for _, change := range changes {
		if !slices.ContainsFunc(kept[:min(len(kept), mostAround)], func(larger Change) bool { return change.Box.In(larger.Box) }) {
			kept = append(kept, change)
		}
	}
	return kept
}
