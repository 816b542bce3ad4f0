package layout

import (
	"cmp"
	"image"
	"slices"
	"strings"
)

// A table is rows whose spans stand in columns.
type table struct {
	rows    []block
	columns []image.Rectangle // from the left; only their left and right count
}

// findTable returns the first table among some rows, and the index of its first row.
func findTable(all []block) (t table, at int, found bool) {
	for at < len(all) {
		t = aligned(all[at:])
		switch {
		case len(t.columns) < 3: // nor will any later part of it have more
			at += max(len(t.rows), 1)
		case t.isFilled():
			return t, at, true
		default:
			at += max(len(t.rows)/16, 1)
		}
	}
	return table{}, 0, false
}

// aligned returns as many of the first rows as keep to the same columns.
func aligned(all []block) (t table) {
	widestGap := 0
	for i, row := range all {
		// A cell that wraps puts some of its words on rows of their own.
		isLone := len(row) == 1 && (i == 0 || !isClose(all[i-1], row)) && (i+1 == len(all) || !isClose(row, all[i+1]))
		gap := row[0].middle() - all[max(i-1, 0)][0].middle()
		isFar := gap > 8*row[0].Box.Dy() || i > 3 && 2*gap > 3*widestGap && gap > 3*row[0].Box.Dy()
		if isFar || isLone && (i == 0 || i+1 == len(all) || len(all[i+1]) == 1) {
			break
		}
		widestGap = max(widestGap, gap)
		columns, fits := widened(t.columns, row)
		if !fits {
			break
		}
		t = table{all[:i+1], columns}
	}
	return t
}

// isFilled tells a table from controls that happen to line up: it has three
// rows, a heading for most columns, and something in most cells.
func (t table) isFilled() bool {
	if len(t.rows) < 3 {
		return false
	}
	filled := func(cells []string) int {
		return len(slices.DeleteFunc(slices.Clone(cells), func(text string) bool { return text == "" }))
	}
	cells := t.cells()
	all := slices.Concat(cells...)
	return len(cells) >= 3 && 3*filled(cells[0]) >= 2*len(t.columns) && 5*filled(all) >= 3*len(all)
}

// isInOnePane reports whether the first column is on the ground of the rest, and so is no side bar.
func (t table) isInOnePane() bool {
	first, rest := slices.Concat(t.rows...).sides(t.columns[1].Min.X)
	return !rest.isProse() && !rest.isCode() && first.share(func(s Span) bool {
		return slices.ContainsFunc(rest, func(cell Span) bool { return sameRow(s, cell) && s.Pane.Matches(cell.Pane) })
	}) > 0.6
}

// isClose reports whether two rows are set as closely as the lines of a paragraph.
func isClose(above, below block) bool {
	return 10*(below[0].middle()-above[0].middle()) < 21*max(above[0].Box.Dy(), below[0].Box.Dy())
}

func sharesColumn(a, b image.Rectangle) bool { return a.Min.X < b.Max.X && b.Min.X < a.Max.X }

// widened returns the columns with a row added, unless one of its spans bridges two of them.
func widened(columns []image.Rectangle, row block) (_ []image.Rectangle, fits bool) {
	columns = slices.Clone(columns)
	for _, s := range row {
		switch at := slices.IndexFunc(columns, func(c image.Rectangle) bool { return sharesColumn(c, s.Box) }); {
		case at < 0:
			columns = append(columns, s.Box)
			slices.SortFunc(columns, func(a, b image.Rectangle) int { return cmp.Compare(a.Min.X, b.Min.X) })
		case at+1 < len(columns) && sharesColumn(columns[at+1], s.Box):
			return nil, false
		default:
			columns[at] = columns[at].Union(s.Box)
		}
	}
	return columns, true
}

// cells returns the text of each cell. The lines of a cell that wraps are
// joined, where they are closer together than the table's rows.
func (t table) cells() (cells [][]string) {
	var gaps []int
	for i := 1; i < len(t.rows); i++ {
		gaps = append(gaps, t.rows[i][0].middle()-t.rows[i-1][0].middle())
	}
	usual := slices.Sorted(slices.Values(gaps))[len(gaps)*3/4]
	for i, row := range t.rows {
		if i == 0 || !isClose(t.rows[i-1], row) || 4*gaps[i-1] > 3*usual {
			cells = append(cells, make([]string, len(t.columns)))
		}
		line := make([]string, len(t.columns))
		for _, s := range row {
			line[slices.IndexFunc(t.columns, func(c image.Rectangle) bool { return sharesColumn(c, s.Box) })] += " " + s.Text
		}
		for j, above := range cells[len(cells)-1] {
			cells[len(cells)-1][j] = strings.TrimSpace(JoinWords([]string{above, strings.TrimSpace(line[j])}))
		}
	}
	return cells
}

// text returns a line for each row. Spaces part the cells, unless one is empty:
// only bars can show which.
func (t table) text() string {
	cells := t.cells()
	hasEmpty := slices.ContainsFunc(cells, func(row []string) bool { return slices.Contains(row, "") })
	lines := make([]string, len(cells))
	for i, row := range cells {
		lines[i] = strings.Join(row, "  ")
		if hasEmpty {
			for j := range row {
				row[j] = strings.ReplaceAll(row[j], "|", `\|`)
			}
			lines[i] = "| " + strings.Join(row, " | ") + " |"
		}
	}
	return strings.Join(lines, "\n")
}

// withoutIcons drops the symbols that are not cells: a cell has more of its
// kind or a heading above or below it, and text before it.
func withoutIcons(spans block) block {
	return slices.DeleteFunc(slices.Clone(spans), func(s Span) bool {
		if s.Kind != Symbol {
			return false
		}
		h := max(s.Box.Dy(), 8)
		hasRow := func(cell Span) bool {
			return slices.ContainsFunc(spans.beside(cell.middle(), h), func(o Span) bool { return o.Kind != Symbol && o.Box.Max.X < cell.Box.Min.X-h })
		}
		others := 0
		for _, o := range spans.beside(s.middle(), 16*h) {
			if !sameRow(o, s) && sharesColumn(o.Box, s.Box) && o.Box.Dx() < 16*h && hasRow(o) {
				others++
			}
		}
		return !hasRow(s) || others < 2
	})
}
