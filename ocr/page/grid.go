package page

import (
	"cmp"
	"image"
	"math"
	"math/cmplx"
	"slices"
)

// Grid is the row of equal cells that monospace text is set in. The zero Grid
// means proportional text.
type Grid struct {
	Origin float64 // the left edge of the line's first cell
	Pitch  float64
}

// Cell is a place on a grid that holds a character.
type Cell struct {
	Column int
	Box    image.Rectangle // of the ink
}

// fitGrid returns the grid of a given pitch that suits the glyphs best, and how
// well they sit on it: 1 if each is centred in a cell, near 0 if at random.
func fitGrid(glyphs []image.Rectangle, pitch float64) (grid Grid, fit float64) {
	var sum complex128
	for _, g := range glyphs {
		// Letters that touch take several cells, and count by their first.
		cells := math.Max(math.Ceil(float64(g.Dx()-2)/pitch-0.05), 1)
		centre := float64(g.Min.X+g.Max.X)/2 - (cells-1)*pitch/2
		sum += cmplx.Rect(1, 2*math.Pi*centre/pitch)
	}
	centre := cmplx.Phase(sum) / (2 * math.Pi) * pitch
	first := float64(glyphs[0].Min.X) + math.Min(float64(glyphs[0].Dx()), pitch)/2
	return Grid{centre + (math.Round((first-centre)/pitch)-0.5)*pitch, pitch}, cmplx.Abs(sum) / float64(len(glyphs))
}

// searchGrid tries pitches from low to high, finely enough for the line's length.
func (l Line) searchGrid(low, high float64) (best Grid, bestFit float64) {
	glyphs := l.Glyphs[:min(len(l.Glyphs), 240)]
	length := float64(glyphs[len(glyphs)-1].Max.X - l.Box.Min.X)
	for pitch := low; pitch <= high; pitch += pitch * pitch / length / 12 {
		if grid, fit := fitGrid(glyphs, pitch); fit > bestFit {
			best, bestFit = grid, fit
		}
	}
	return best, bestFit
}

// Cells returns the cells of the line's grid that hold ink.
func (l Line) Cells() []Cell {
	var cells []Cell
	pitch := l.Grid.Pitch
	for _, g := range l.Glyphs {
		from, to := (float64(g.Min.X)-l.Grid.Origin)/pitch, (float64(g.Max.X)-l.Grid.Origin)/pitch
		spill := math.Min(0.4, (to-from)/2)
		first, last := int(math.Floor(from+spill)), int(math.Floor(to-spill))
		edge := func(column int) int { return int(math.Round(l.Grid.Origin + float64(column)*pitch)) }
		for column := first; column <= last; column++ {
			box := g
			if column > first {
				box.Min.X = edge(column)
			}
			if column < last {
				box.Max.X = edge(column + 1)
			}
			if n := len(cells) - 1; n >= 0 && cells[n].Column >= column {
				cells[n].Box = cells[n].Box.Union(box)
			} else {
				cells = append(cells, Cell{column, box})
			}
		}
	}
	return cells
}

// font is the size of a monospace font, as the long lines on a page show it.
type font struct {
	pitch  float64
	ascent int
}

// findFonts returns, for each line long enough to prove it, its monospace font.
// Lines in the same font get the same figures.
func findFonts(lines []Line) map[int]font {
	own := map[int]font{}
	var proven []int
	for i, l := range lines {
		if len(l.Glyphs) < 9 || l.Box.Dx() < 7*l.Ascent {
			continue
		}
		grid, fit := l.searchGrid(math.Max(0.58*float64(l.Ascent), 3.5), 1.05*float64(l.Ascent))
		if fit > 0.74+1.6/float64(len(l.Glyphs)) {
			own[i], proven = font{grid.Pitch, l.Ascent}, append(proven, i)
		}
	}
	slices.SortFunc(proven, func(a, b int) int { return cmp.Compare(own[a].pitch, own[b].pitch) })
	for len(proven) > 0 {
		var ascents []int
		for len(ascents) < len(proven) && own[proven[len(ascents)]].pitch < 1.03*own[proven[0]].pitch {
			ascents = append(ascents, own[proven[len(ascents)]].ascent)
		}
		n := len(ascents)
		slices.Sort(ascents)
		shared := font{own[proven[n/2]].pitch, ascents[n/2]}
		for _, i := range proven[:n] {
			own[i] = shared
		}
		proven = proven[n:]
	}
	return own
}

// fonts finds the monospace font, if any, that a line may be set in.
type fonts struct {
	lines  []Line
	proven map[int]font
}

// near returns the font of the nearest proven line, preferring one in the same pane.
func (f fonts) near(at int) (nearest font, distance int) {
	const reach = 80 // lines
	l := f.lines[at]
	distance = math.MaxInt
	for i := max(at-reach, 0); i < min(at+reach, len(f.lines)); i++ {
		candidate, ok := f.proven[i]
		if !ok {
			continue
		}
		other := f.lines[i]
		d := 2*max(gapY(l.Box, other.Box), 0) + max(gapX(l.Box, other.Box), 0)/2
		if !l.Pane.Matches(other.Pane) {
			d += 6 * other.Ascent
		}
		if d < distance {
			nearest, distance = candidate, d
		}
	}
	return nearest, distance
}

// findGrids sets the grid of each monospace line. A short line proves nothing
// by itself, so it is tried in the font of the nearest long one.
func findGrids(lines []Line) {
	all := fonts{lines, findFonts(lines)}
	for i := range lines {
		l := &lines[i]
		if own, ok := all.proven[i]; ok {
			l.nearby = own
			l.Grid, _ = l.searchGrid(own.pitch*0.985, own.pitch*1.015)
			l.Ascent = own.ascent
		} else if f, distance := all.near(i); f.pitch > 0 && (len(l.Glyphs) >= 8 || distance < 40*f.ascent) {
			l.nearby = f
			l.tryGrid()
		}
	}
}

// tryGrid puts a line on the grid of the font near it, if it fits.
func (l *Line) tryGrid() {
	f := l.nearby
	if f.pitch == 0 {
		return
	}
	grid, fit := fitGrid(l.Glyphs, f.pitch)
	if len(l.Glyphs) > 12 {
		grid, fit = l.searchGrid(f.pitch*0.99, f.pitch*1.01)
	}
	if fit < 0.8 || 10*l.Box.Dy() > 16*f.ascent {
		return
	}
	switch {
	case 2*l.Box.Dy() < f.ascent: // dashes
		l.Baseline = (l.Box.Min.Y+l.Box.Max.Y)/2 + f.ascent*2/5
	case 10*l.Ascent > 11*f.ascent && len(l.Glyphs) < 6: // brackets, which hang below the baseline
		l.Baseline = l.Box.Min.Y + f.ascent*21/20
	}
	l.Grid, l.Ascent = grid, f.ascent
}
