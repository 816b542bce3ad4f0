// Package layout puts recognised text in the order, and with the indentation,
// that a reader sees: panes one after another, and table rows together.
package layout

import (
	"cmp"
	"image"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Span is a stretch of text on one line.
type Span struct {
	Text string
	Box  image.Rectangle // from the top of tall letters to the baseline, or near that
	// Bounds is around all of its ink, in the image's own pixels. The other measures may be of a working copy.
	Bounds image.Rectangle
	Pane   Pane
	Pitch  float64 // the width of a character; zero unless the text is monospace
	Left   float64 // with a pitch: where the first character's cell begins
	Kind   Kind
	// Partial, unless empty, is what can be trusted if the page is in another
	// script: the sure words, with [Unreadable] for the others.
	Partial string
}

// Unreadable stands for text that could not be read.
const Unreadable = "[unreadable]"

// Kind says how far a span's text can be trusted.
type Kind int

const (
	// Sure is text that was read.
	Sure Kind = iota
	// Doubtful is a line that read badly, as another script does. Its text is a guess, or empty.
	Doubtful
	// Symbol is a tick, a cross or the mark for a lone glyph that was not read.
	// Outside a table it is likelier an icon, and is left out.
	Symbol
	// Pattern is a row of shapes in a picture, which is text only if its script can be told.
	Pattern
	// Note is a remark on what is there, not text of the image.
	Note
)

func (s Span) middle() int { return (s.Box.Min.Y + s.Box.Max.Y) / 2 }

// inTallPane tells a side bar or an editor from a cell or a button.
func (s Span) inTallPane() bool { return s.Pane.Box.Dy() >= 6*s.Box.Dy() }

// A block is read row by row. Its spans are sorted from the top.
type block []Span

// order returns the blocks of a page, or of a part of one, in reading order.
func order(spans block) []block {
	if len(spans) == 0 {
		return nil
	}
	if bands := spans.bands(); len(bands) > 1 {
		var blocks []block
		continues := false // the last block is a whole band
		for _, band := range bands {
			next := order(band)
			if last := len(blocks) - 1; continues && len(next) == 1 && blocks[last].runsInto(band) {
				blocks[last] = slices.Concat(blocks[last], band)
				continue
			}
			blocks, continues = append(blocks, next...), len(next) == 1
		}
		return blocks
	}
	if front, behind, found := spans.overlay(); found {
		return slices.Concat(order(behind), order(front))
	}
	best, found := spans.bestGutter()
	if !found {
		return []block{spans}
	}
	// The gaps between a table's columns go on through whatever is above and below it.
	if t, at, found := findTable(rows(spans)); found && t.isInOnePane() {
		first := len(slices.Concat(rows(spans)[:at]...))
		last := first + len(slices.Concat(t.rows...))
		return slices.Concat(order(spans[:first]), []block{spans[first:last]}, order(spans[last:]))
	}
	left, right := spans[best.first:best.last].sides(best.x)
	return slices.Concat(order(spans[:best.first]), order(left), order(right), order(spans[best.last:]))
}

// bands cuts a block wherever no pane reaches across, as below a title bar.
func (b block) bands() []block {
	reach := func(s Span) image.Rectangle { return s.Pane.Box.Union(s.Box) }
	tops := make([]int, len(b)) // the highest reach from here on
	for i, s := range slices.Backward(b) {
		if s.Pane.Box.Empty() {
			return []block{b}
		}
		tops[i] = reach(s).Min.Y
		if i+1 < len(b) {
			tops[i] = min(tops[i], tops[i+1])
		}
	}
	var bands []block
	first, bottom := 0, 0
	for i, s := range b {
		if i > 0 && bottom <= tops[i] {
			bands, first = append(bands, b[first:i]), i
		}
		bottom = max(bottom, reach(s).Max.Y)
	}
	return append(bands, b[first:])
}

// runsInto reports whether the band below only goes on with this one, as after
// a highlighted line or in a striped table.
func (b block) runsInto(below block) bool {
	last, next := b[len(b)-1], below[0]
	isStrip := func(s Span) bool { return s.Pane.Box.Dy() < 3*s.Box.Dy() }
	return (last.Pitch > 0) == (next.Pitch > 0) && (last.Pane.Matches(next.Pane) || isStrip(last) || isStrip(next)) ||
		!last.inTallPane() && !next.inTallPane() && len(rows(below)) == 1 && len(below) > 2
}

// A gutter is a vertical gap just left of x, beside the spans from first up to last.
type gutter struct{ x, first, last, height int }

// bestGutter returns the tallest gap that parts two things to be read apart.
func (b block) bestGutter() (best gutter, found bool) {
	var gutters []gutter
	tried := map[int]bool{}
	for _, start := range b {
		x := start.Box.Min.X - start.Box.Dy()/2
		if tried[x/4] {
			continue
		}
		tried[x/4] = true
		first := 0
		for i := 0; i <= len(b); i++ {
			if i < len(b) && (b[i].Box.Min.X >= x || b[i].Box.Max.X <= x) {
				continue
			}
			// Rows that the crossing span is part of stay whole.
			last := i
			for i < len(b) && last > first && sameRow(b[last-1], b[i]) {
				last--
			}
			if last-first >= 3 {
				gutters = append(gutters, gutter{x, first, last, b[last-1].middle() - b[first].middle()})
			}
			for first = i + 1; first < len(b) && sameRow(b[first], b[i]); {
				first++
			}
		}
	}
	slices.SortStableFunc(gutters, func(a, b gutter) int { return cmp.Or(cmp.Compare(b.height, a.height), cmp.Compare(a.x, b.x)) })
	// Where panes are drawn, they overrule what spacing alone suggests.
	for _, separate := range []func(left, right block) bool{walled, unrelated} {
		for _, g := range gutters {
			if left, right := b[g.first:g.last].sides(g.x); len(left) > 0 && len(right) > 0 && !left.numbersRows(right) && separate(left, right) {
				return g, true
			}
		}
	}
	return gutter{}, false
}

func (b block) sides(x int) (left, right block) {
	for _, s := range b {
		if s.Box.Min.X < x {
			left = append(left, s)
		} else {
			right = append(right, s)
		}
	}
	return left, right
}

// share returns the part of a block's spans for which holds is true.
func (b block) share(holds func(Span) bool) float64 {
	count := 0
	for _, s := range b {
		if holds(s) {
			count++
		}
	}
	return float64(count) / float64(len(b))
}

// beside returns the spans whose middles are within reach of y.
func (b block) beside(y, reach int) block {
	find := func(y int) int {
		i, _ := slices.BinarySearchFunc(b, y, func(s Span, y int) int { return cmp.Compare(s.middle(), y) })
		return i
	}
	return b[find(y-reach):find(y+reach+1)]
}

// levelWith returns the share of spans that have one of the other block on
// their line, give or take a fraction of their height.
func (b block) levelWith(other block, slack float64) float64 {
	return b.share(func(s Span) bool { return len(other.beside(s.middle(), int(slack*float64(s.Box.Dy())))) > 0 })
}

// numbersRows reports whether a block is the line numbers of the one to its right.
func (b block) numbersRows(right block) bool {
	isNumber := func(s Span) bool { return !strings.ContainsFunc(s.Text, unicode.IsLetter) }
	isNumbered := func(s Span) bool {
		return slices.ContainsFunc(b.beside(s.middle(), s.Box.Dy()/3), func(n Span) bool { return n.Pitch > 0 && s.Pitch > 0 && isNumber(n) })
	}
	return b.share(isNumber) > 0.7 && b.levelWith(right, 0.3) >= 0.5 || right.share(isNumbered) > 0.5
}

// walled reports whether two sides are in different panes.
func walled(left, right block) bool {
	home := left.usualPane()
	inHome := func(s Span) bool { return s.Pane.Box == home.Box && s.Pane.Matches(home) }
	if right.share(inHome) > 0.2 {
		return false
	}
	inLeft, inRight := left.levelWith(right, 0.3), right.levelWith(left, 0.3)
	if min(inLeft, inRight) > 0.95 && !right.isProse() { // a table with lines between its columns
		return false
	}
	if max(inLeft, inRight) > 0.8 && left.usualPane().Matches(right.usualPane()) && !right.isProse() { // the same, with empty or wrapped cells
		return false
	}
	if other := right.usualPane(); (max(inLeft, inRight) > 0.9 || left.isCode() && right.isCode()) && other.Box != home.Box && !SideBySide(home, other) { // a highlight
		return false
	}
	return left.share(Span.inTallPane)+right.share(Span.inTallPane) > 0.9 && overlap(left, right)
}

// usualPane returns the pane of middling brightness, which is not a selected row's.
func (b block) usualPane() Pane {
	byShade := slices.SortedStableFunc(slices.Values(b), func(a, b Span) int { return cmp.Compare(a.Pane.Colour.G, b.Pane.Colour.G) })
	return byShade[len(b)/2].Pane
}

// unrelated reports whether two sides of one pane are columns of their own
// rather than cells of the same rows.
func unrelated(left, right block) bool {
	if len(rows(left)) < 3 || len(rows(right)) < 3 || left.isCode() && right.isCode() {
		return false
	}
	if left.isProse() && right.isProse() {
		return left.levelWith(right, 1.5) > 0.6
	}
	// Messages in a chat take turns, and so are never beside one another.
	return max(left.levelWith(right, 0.3), right.levelWith(left, 0.3)) < 0.65 && max(left.levelWith(right, 1), right.levelWith(left, 1)) > 0.5
}

func overlap(a, b block) bool {
	extent := func(b block) (all image.Rectangle) {
		for _, s := range b {
			all = all.Union(s.Pane.Box)
		}
		return all
	}
	left, right := extent(a), extent(b)
	return left.Min.Y < right.Max.Y && right.Min.Y < left.Max.Y && max(a.levelWith(b, 1.5), b.levelWith(a, 1.5)) > 0.3
}

func (b block) isCode() bool { return b.share(func(s Span) bool { return s.Pitch > 0 }) > 0.6 }

func (b block) isProse() bool {
	return b.share(func(s Span) bool { return utf8.RuneCountInString(s.Text) > 15 && s.Box.Dx() > 16*s.Box.Dy() }) > 0.5
}

func sameRow(a, b Span) bool {
	return 2*max(a.middle()-b.middle(), b.middle()-a.middle()) <= max(a.Box.Dy(), b.Box.Dy())
}

// rows gathers a block's spans into lines, each sorted from the left.
func rows(b block) []block {
	var all []block
	for len(b) > 0 {
		n := 1
		for n < len(b) && sameRow(b[0], b[n]) {
			n++
		}
		row := slices.Clone(b[:n])
		slices.SortStableFunc(row, func(a, b Span) int { return cmp.Compare(a.Box.Min.X, b.Box.Min.X) })
		all, b = append(all, row), b[n:]
	}
	return all
}
