package ocr

import (
	"image"
	"slices"
	"strings"
	"unicode/utf8"
)

func (l Line) middle() image.Point { return l.Box.Min.Add(l.Box.Max).Div(2) }

// Rows returns lines row by row from the top, and each row from the left.
func Rows(lines []Line) (rows [][]Line) {
	rest := slices.SortedStableFunc(slices.Values(lines), func(a, b Line) int { return a.middle().Y - b.middle().Y })
	for len(rest) > 0 {
		end := 1
		for end < len(rest) && rest[end].middle().Y < rest[0].Box.Max.Y {
			end++
		}
		slices.SortStableFunc(rest[:end], func(a, b Line) int { return a.Box.Min.X - b.Box.Min.X })
		rows, rest = append(rows, rest[:end]), rest[end:]
	}
	return rows
}

// Within returns the lines whose middles are in a box.
func Within(lines []Line, box image.Rectangle) []Line {
	return slices.DeleteFunc(slices.Clone(lines), func(line Line) bool { return !line.middle().In(box) })
}

// TextOf returns lines as plain text. Enough of them to be code are indented about as they were.
func TextOf(lines []Line) string {
	const fewestIndented = 4
	var all image.Rectangle
	width, length := 0, 0
	for _, line := range lines {
		all, width, length = all.Union(line.Box), width+line.Box.Dx(), length+utf8.RuneCountInString(line.Text)
	}
	var texts []string
	rows := Rows(lines)
	for _, row := range rows {
		var words []string
		for _, line := range row {
			words = append(words, line.Text)
		}
		indent := 0
		if len(rows) >= fewestIndented && width > 0 {
			indent = ((row[0].Box.Min.X-all.Min.X)*length + width/2) / width
		}
		texts = append(texts, strings.Repeat(" ", indent)+strings.Join(words, " "))
	}
	return strings.Join(texts, "\n")
}
