package layout

import (
	"cmp"
	"math"
	"math/cmplx"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text returns spans as plain text, with a blank line between panes.
func Text(spans []Span) string {
	sorted := slices.DeleteFunc(slices.Clone(spans), func(s Span) bool { return s.Text == "" || s.Box.Dx() <= 0 })
	slices.SortStableFunc(sorted, func(a, b Span) int { return cmp.Compare(a.middle(), b.middle()) })
	var paragraphs []string
	for _, b := range order(withoutIcons(sorted)) {
		for _, passage := range passages(rows(b)) {
			paragraphs = append(paragraphs, writeWithTables(passage))
		}
	}
	return unreadableLines.ReplaceAllString(strings.Join(paragraphs, "\n\n"), Unreadable)
}

// unreadableLines matches a run of marks, which says no more than one does.
var unreadableLines = regexp.MustCompile(regexp.QuoteMeta(Unreadable) + `(\s+` + regexp.QuoteMeta(Unreadable) + `)+`)

// writeWithTables leaves monospace text to its grid, which keeps columns as they are.
func writeWithTables(all []block) string {
	if columns(all) != nil {
		return write(all)
	}
	var parts []string
	for t, at, found := findTable(all); found; t, at, found = findTable(all) {
		parts, all = append(parts, write(all[:at]), t.text()), all[at+len(t.rows):]
	}
	parts = append(parts, write(all))
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}

// passages parts a block's rows where one pane gives way to another, as around
// code in an article, so that each has its own left margin.
func passages(all []block) [][]block {
	var parts [][]block
	first := 0
	for i := 1; i < len(all); i++ {
		above, below := all[i-1][0], all[i][0]
		changesFont := (all[i-1].pitch() > 0) != (all[i].pitch() > 0)
		if !above.Pane.Matches(below.Pane) && (above.inTallPane() && below.inTallPane() || changesFont) && below.middle()-above.middle() > 2*below.Box.Dy() {
			parts, first = append(parts, all[first:i]), i
		}
	}
	return append(parts, all[first:])
}

// pitch returns the pitch of a block's longest monospace span, if it has one.
func (b block) pitch() (pitch float64) {
	longest := 0
	for _, s := range b {
		if s.Pitch > 0 && len(s.Text) > longest {
			pitch, longest = s.Pitch, len(s.Text)
		}
	}
	return pitch
}

// columns returns a function that gives the column at which a span starts. It
// is nil unless the rows are mostly monospace.
func columns(all []block) func(Span) int {
	spans := slices.Concat(all...)
	pitch := spans.pitch()
	onGrid := func(s Span) bool { return s.Pitch > 0 && math.Abs(s.Pitch-pitch) < pitch/25 }
	var phase complex128
	margin, gridded, letters := math.Inf(1), 0, 0
	for _, s := range spans {
		length := utf8.RuneCountInString(s.Text)
		letters += length
		if onGrid(s) {
			gridded += length
			margin = math.Min(margin, s.Left)
		}
	}
	if 5*gridded < 2*letters {
		return nil
	}
	// Line numbers may sit off the grid of the code, which must not round unevenly.
	for _, s := range spans {
		if onGrid(s) {
			phase += cmplx.Rect(float64(len(s.Text)), 2*math.Pi*(s.Left-margin)/pitch)
		}
	}
	origin := margin + cmplx.Phase(phase)/(2*math.Pi)*pitch
	return func(s Span) int {
		left := s.Left
		if s.Pitch == 0 {
			left = float64(s.Box.Min.X) - pitch/5
		}
		return max(int(math.Round((left-origin)/pitch)), 0)
	}
}

func write(all []block) string {
	var text strings.Builder
	column, leading := columns(all), leading(all)
	for i, row := range all {
		if i > 0 {
			text.WriteByte('\n')
			if gap := row[0].middle() - all[i-1][0].middle(); 5*gap > 8*leading {
				text.WriteByte('\n')
			}
		}
		at := 0
		for j, s := range row {
			spaces := 0
			if j > 0 {
				spaces = 2
				if s.Box.Min.X-row[j-1].Box.Max.X < s.Box.Dy() {
					spaces = 1
				}
			}
			switch {
			case column == nil:
			case j == 0:
				spaces = column(s)
			case s.Pitch > 0 && row[j-1].Pitch > 0:
				spaces = max(column(s)-at, 1)
			default:
				spaces = max(column(s)-at, spaces)
			}
			text.WriteString(strings.Repeat(" ", spaces) + s.Text)
			at += spaces + utf8.RuneCountInString(s.Text)
		}
	}
	return text.String()
}

// leading returns the usual distance from one row to the next.
func leading(all []block) int {
	var gaps []int
	for i := 1; i < len(all); i++ {
		gaps = append(gaps, max(all[i][0].middle()-all[i-1][0].middle(), all[i][0].Box.Dy()))
	}
	if len(gaps) == 0 {
		return 0
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/3]
}

// Unspaced reports whether a character is of a script written without spaces:
// Han or kana, or their punctuation.
func Unspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) || r >= 0x3001 && r <= 0x30ff || r >= 0xff01 && r <= 0xff5e
}

// JoinWords joins words with spaces, except between Chinese or Japanese
// characters, which engines report as words of their own.
func JoinWords(words []string) string {
	var text strings.Builder
	for i, word := range words {
		if i > 0 {
			last, _ := utf8.DecodeLastRuneInString(words[i-1])
			first, _ := utf8.DecodeRuneInString(word)
			fullWidthStop := func(r rune) bool { return Unspaced(r) && unicode.IsPunct(r) }
			if (!Unspaced(last) || !Unspaced(first)) && !fullWidthStop(last) && !fullWidthStop(first) {
				text.WriteByte(' ')
			}
		}
		text.WriteString(word)
	}
	return text.String()
}
