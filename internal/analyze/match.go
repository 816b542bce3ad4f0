package analyze

import (
	"cmp"
	"image"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/dsh-vision/dsh-vision/ocr"
	"github.com/dsh-vision/dsh-vision/ocr/layout"
)

// match is some text that OCR has read, and that is what was asked for or nearly so.
type match struct {
	// pieces has more than one where OCR has split the text, or it wraps.
	pieces []piece
	// edits is how many characters must have been misread. Look-alikes do not count.
	edits int
	// extra is how many other characters its lines have.
	extra int
	// verbatim is true if it has the same capitals and marks too.
	verbatim bool
}

// piece is line.Text[from:to], in runes.
type piece struct {
	line     ocr.Line
	from, to int
}

func (p piece) text() string { return string([]rune(p.line.Text)[p.from:p.to]) }

func (m match) text() string {
	var texts []string
	for _, p := range m.pieces {
		texts = append(texts, p.text())
	}
	return layout.JoinWords(texts)
}

// letter is a character as it is compared, and where it came from.
type letter struct {
	char         rune
	line, index  int
	begins, ends bool // a word
}

// lookAlikes are what OCR cannot tell apart in many fonts.
var lookAlikes = map[rune]rune{'0': 'o', '1': 'l', 'i': 'l'}

// lettersOf leaves out case, width, accents, spaces and marks. Text with nothing else keeps its marks.
func lettersOf(text string, line int, marks bool) (letters []letter) {
	runes := []rune(text)
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i])) && !layout.Unspaced(runes[i])
	}
	for i, r := range runes {
		isWordy := unicode.IsLetter(r) || unicode.IsDigit(r)
		// A mark between digits is part of a number.
		inNumber := i > 0 && i+1 < len(runes) && unicode.IsDigit(runes[i-1]) && unicode.IsDigit(runes[i+1]) && strings.ContainsRune(".,", r)
		if inNumber {
			r = '.'
		}
		if unicode.IsSpace(r) || !isWordy && !inNumber && !marks {
			continue
		}
		if !unicode.In(r, unicode.Hangul, unicode.Hiragana, unicode.Katakana) {
			r = []rune(norm.NFKD.String(string(r)))[0]
		}
		letters = append(letters, letter{unicode.ToLower(r), line, i, !inWord(i) || !inWord(i-1), !inWord(i) || !inWord(i+1)})
	}
	return letters
}

// findText returns every match of some text, the best first.
func findText(wanted string, lines []ocr.Line) (matches []match) {
	marks := len(lettersOf(wanted, 0, false)) == 0
	pattern := lettersOf(wanted, 0, marks)
	letters := make([][]letter, len(lines))
	for i, line := range lines {
		letters[i] = lettersOf(line.Text, i, marks)
	}
	for i := range lines {
		var found []match
		for _, text := range continuations(i, lines, letters, len(letters[i])+len(pattern)) {
			for from := range letters[i] {
				for to := max(from+1, from+len(pattern)-mostEdits(pattern)); to <= min(len(text), from+len(pattern)+mostEdits(pattern)); to++ {
					if m, ok := matchAt(pattern, text, from, to, lines); ok {
						m.verbatim = m.text() == wanted
						found = append(found, m)
					}
				}
			}
		}
		matches = append(matches, found...)
	}
	slices.SortStableFunc(matches, func(a, b match) int {
		return cmp.Or(a.edits-b.edits, len(a.pieces)-len(b.pieces), cmp.Compare(min(a.extra, 3), min(b.extra, 3)), compareBools(b.verbatim, a.verbatim), a.extra-b.extra)
	})
	var apart []match
	for _, m := range matches {
		if !slices.ContainsFunc(apart, m.overlaps) {
			apart = append(apart, m)
		}
	}
	return apart
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

func (m match) overlaps(other match) bool {
	return slices.ContainsFunc(m.pieces, func(a piece) bool {
		return slices.ContainsFunc(other.pieces, func(b piece) bool { return a.line == b.line && a.from < b.to && b.from < a.to })
	})
}

// continuations returns a line's letters followed by those of the lines close
// on its right, and by those close below it, up to some length.
func continuations(first int, lines []ocr.Line, letters [][]letter, length int) (all [][]letter) {
	beside := func(a, b image.Rectangle) bool {
		height := max(a.Dy(), b.Dy())
		return b.Min.X >= a.Max.X-1 && b.Min.X-a.Max.X <= 2*height && min(a.Max.Y, b.Max.Y)-max(a.Min.Y, b.Min.Y) > min(a.Dy(), b.Dy())/2
	}
	below := func(a, b image.Rectangle) bool {
		return b.Min.Y >= a.Max.Y-1 && b.Min.Y-a.Max.Y <= min(a.Dy(), b.Dy()) && b.Min.X < a.Max.X && a.Min.X < b.Max.X
	}
	for _, follows := range []func(a, b image.Rectangle) bool{beside, below} {
		text, seen := slices.Clone(letters[first]), []int{first}
		for len(text) < length {
			last := lines[seen[len(seen)-1]].Box
			next := slices.IndexFunc(lines, func(line ocr.Line) bool { return follows(last, line.Box) })
			if next < 0 || slices.Contains(seen, next) {
				break
			}
			text, seen = append(text, letters[next]...), append(seen, next)
		}
		if len(all) == 0 || len(seen) > 1 {
			all = append(all, text)
		}
	}
	return all
}

// mostEdits is how many characters of some text may be misread. An ideograph says as much as two letters.
func mostEdits(pattern []letter) int {
	weight := len(pattern)
	for _, l := range pattern {
		if layout.Unspaced(l.char) {
			weight++
		}
	}
	return min(weight/5, 1) + weight/16
}

func matchAt(pattern, text []letter, from, to int, lines []ocr.Line) (m match, ok bool) {
	part := text[from:to]
	if !part[0].begins || !part[len(part)-1].ends {
		return m, false
	}
	m.edits = editsBetween(pattern, part)
	if m.edits > mostEdits(pattern) {
		return m, false
	}
	for i, l := range part {
		if i == 0 || l.line != part[i-1].line {
			m.pieces = append(m.pieces, piece{lines[l.line], l.index, l.index})
		}
		m.pieces[len(m.pieces)-1].to = l.index + 1
	}
	for i, l := range text {
		if (i < from || i >= to) && (l.line == part[0].line || l.line == part[len(part)-1].line) {
			m.extra++
		}
	}
	// In running Chinese, most of a phrase is just another phrase. So only a whole label may be misread.
	isLoose := m.edits > 0 && (len(m.pieces) > 1 && m.extra > 0 || layout.Unspaced(part[0].char) && m.extra > 1 && len(pattern) < 6)
	return m, !isLoose
}

// editsBetween is the Levenshtein distance, in which a change of meaning is too
// dear: "Row 4" is not "Row 5" misread, nor "Plan B" "Plan C".
func editsBetween(pattern, text []letter) int {
	const tooDear = 100
	isTelling := func(l letter) bool {
		return unicode.IsDigit(l.char) || l.char == '.' || l.begins && l.ends && !layout.Unspaced(l.char)
	}
	loss := func(l letter) int {
		if isTelling(l) {
			return tooDear
		}
		return 1
	}
	costs := make([]int, len(text)+1)
	for j, l := range text {
		costs[j+1] = costs[j] + loss(l)
	}
	for _, wanted := range pattern {
		diagonal := costs[0]
		costs[0] += loss(wanted)
		for j, read := range text {
			swap := 1
			switch {
			case cmp.Or(lookAlikes[wanted.char], wanted.char) == cmp.Or(lookAlikes[read.char], read.char):
				swap = 0
			case isTelling(wanted) && isTelling(read):
				swap = tooDear
			}
			diagonal, costs[j+1] = costs[j+1], min(diagonal+swap, costs[j+1]+loss(wanted), costs[j]+loss(read))
		}
	}
	return costs[len(text)]
}
