package page

import (
	"cmp"
	"context"
	"image"
	"slices"
)

// group is marks that belong on one line.
type group struct {
	marks []shape
	box   image.Rectangle
}

func (g *group) take(other *group) {
	g.marks, g.box = append(g.marks, other.marks...), g.box.Union(other.box)
	*other = group{}
}

func gapX(a, b image.Rectangle) int { return max(a.Min.X-b.Max.X, b.Min.X-a.Max.X) }
func gapY(a, b image.Rectangle) int { return max(a.Min.Y-b.Max.Y, b.Min.Y-a.Max.Y) }

// neighbours calls visit for each pair of boxes that are at most reach apart
// vertically, and near enough to be on one line. The boxes are sorted from the top.
func neighbours(n int, box func(int) image.Rectangle, reach int, visit func(i, j int)) {
	const width = 256 // of the columns that are searched apart, so that a wide image does not take quadratic time
	var columns [][]int
	first := make([]int, n)
	for i := range n {
		wide := box(i).Inset(-2 * max(box(i).Dy(), reach))
		first[i] = max(wide.Min.X, 0) / width
		for c := first[i]; c <= wide.Max.X/width; c++ {
			for len(columns) <= c {
				columns = append(columns, nil)
			}
			columns[c] = append(columns[c], i)
		}
	}
	for c, column := range columns {
		for at, i := range column {
			for _, j := range column[at+1:] {
				if box(j).Min.Y > box(i).Max.Y+reach {
					break
				}
				if max(first[i], first[j]) == c {
					visit(i, j)
				}
			}
		}
	}
}

// groupLines gathers marks into stretches of text with no wide gap.
func groupLines(ctx context.Context, marks []shape, typical int, apart func(a, b image.Rectangle) bool) []group {
	slices.SortStableFunc(marks, func(a, b shape) int { return cmp.Compare(a.box.Min.Y, b.box.Min.Y) })
	marks, giants := setApart(marks, typical)

	// Letters of like height chain into words.
	words := newSets(len(marks))
	neighbours(len(marks), func(i int) image.Rectangle { return marks[i].box }, -1, func(i, j int) {
		a, b := marks[i].box, marks[j].box
		short, tall := min(a.Dy(), b.Dy()), max(a.Dy(), b.Dy())
		if 2*gapX(a, b) <= tall && 10*tall <= 18*short && -10*gapY(a, b) >= 7*short && 3*short > typical {
			words.join(i, j)
		}
	})
	numbers, count := words.number()
	groups := make([]group, count)
	for i, m := range marks {
		groups[numbers[i]].take(&group{[]shape{m}, m.box})
	}

	// Words join end to end, and take in dots, dashes and the loose strokes of
	// Chinese characters. Each round can bring more within reach.
	const mostRounds = 40 // text settles in a few; only noise goes on
	for round, merged := 0, true; merged && round < mostRounds && ctx.Err() == nil; round++ {
		groups, merged = absorb(groups, typical, apart)
	}
	var lines []group
	for _, g := range groups {
		lines = append(lines, g.unstack(typical)...)
	}
	for _, m := range giants { // one may be a large digit
		lines = append(lines, group{[]shape{m}, m.box})
	}
	return lines
}

// unstack parts a group in which a cursor, a bracket guide or a stray mark has
// bridged several lines. Read as one, they would all be lost.
func (g group) unstack(typical int) (lines []group) {
	const mostLines = 200 // more than this in one tangle is noise
	for len(g.marks) > 0 && len(lines) < mostLines {
		band := g.busiestBand()
		h := max(band.Dy(), typical)
		if 2*g.box.Dy() <= 3*h {
			return append(lines, g)
		}
		var line, rest group
		for _, m := range g.marks {
			to := &rest
			if m.box.Min.Y >= band.Min.Y-h/2 && m.box.Max.Y <= band.Max.Y+h/2 && gapY(m.box, band) <= h/5 {
				to = &line
			}
			to.take(&group{[]shape{m}, m.box})
		}
		lines, g = append(lines, line), rest
	}
	return lines
}

// busiestBand returns the extent of the marks on the row that most ink crosses,
// but for any that are far taller than the others.
func (g group) busiestBand() (band image.Rectangle) {
	rows := make([]int, g.box.Dy())
	for _, m := range g.marks {
		for y := m.box.Min.Y; y < m.box.Max.Y; y++ {
			rows[y-g.box.Min.Y] += min(m.box.Dx(), 2*m.box.Dy())
		}
	}
	y := g.box.Min.Y + slices.Index(rows, slices.Max(rows))
	var crossed []image.Rectangle
	for _, m := range g.marks {
		if m.box.Min.Y <= y && y < m.box.Max.Y {
			crossed = append(crossed, m.box)
		}
	}
	slices.SortFunc(crossed, func(a, b image.Rectangle) int { return cmp.Compare(a.Dy(), b.Dy()) })
	for _, box := range crossed {
		if 10*box.Dy() <= 19*crossed[len(crossed)*2/3].Dy() {
			band = band.Union(box)
		}
	}
	return band
}

// absorb moves each group into the taller one that suits it best.
func absorb(groups []group, typical int, apart func(a, b image.Rectangle) bool) (_ []group, merged bool) {
	slices.SortStableFunc(groups, func(a, b group) int { return cmp.Compare(a.box.Min.Y, b.box.Min.Y) })
	type choice struct{ host, misfit int }
	best := map[int]choice{}
	neighbours(len(groups), func(i int) image.Rectangle { return groups[i].box }, typical, func(host, guest int) {
		if groups[guest].box.Dy() > groups[host].box.Dy() {
			host, guest = guest, host
		}
		misfit, fits := alongside(groups[host].box, groups[guest].box, typical)
		if old, taken := best[guest]; fits && (!taken || misfit < old.misfit) && !apart(groups[host].box, groups[guest].box) {
			best[guest] = choice{host, misfit}
		}
	})
	for guest := range groups {
		chosen, ok := best[guest]
		if !ok {
			continue
		}
		host := chosen.host
		for groups[host].marks == nil {
			host = best[host].host
		}
		// The host may have grown since it was chosen.
		if a, b := groups[host].box, groups[guest].box; host == chosen.host || a.Union(b).Dy()*4 <= max(a.Dy(), b.Dy())*5 {
			groups[host].take(&groups[guest])
			merged = true
		}
	}
	return slices.DeleteFunc(groups, func(g group) bool { return g.marks == nil }), merged
}

func isPunctuation(host, guest image.Rectangle, typical int) bool {
	h := host.Dy()
	isDot, isComma := 5*guest.Dy() < 2*h && guest.Dx() < 2*h, 3*guest.Dy() < 2*h && 2*guest.Dx() < h && 2*gapX(host, guest) < h
	return 2*guest.Dy() < typical || isDot || isComma
}

// alongside says how badly guest fits on host's line, or that it does not.
func alongside(host, guest image.Rectangle, typical int) (misfit int, fits bool) {
	h, gap := host.Dy(), gapX(host, guest)
	offset := guest.Min.Y + guest.Max.Y - host.Min.Y - host.Max.Y // between centres, doubled
	misfit = 4*abs(offset) + max(gap, 0)
	switch {
	case 2*gap > 3*max(h, typical):
		return 0, false
	case 2*h < typical: // a row of dots or dashes
		return misfit + 4*typical, gapY(host, guest) < 0 || gap < 0 && 2*host.Union(guest).Dy() < 3*typical && 3*gapY(host, guest) <= typical
	case isPunctuation(host, guest, typical):
		return misfit, 7*gapY(host, guest) <= 2*min(h, 2*typical)
	}
	return misfit, -10*gapY(host, guest) >= 6*guest.Dy()
}
