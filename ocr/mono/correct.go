package mono

import (
	"slices"
	"strings"
	"unicode"

	"github.com/dsh-vision/dsh-vision/ocr/layout"
	"github.com/dsh-vision/dsh-vision/ocr/page"
)

// Reading is a line, and what an engine made of it.
type Reading struct {
	page.Line
	Text       string
	Confidence int  // up to 100
	Verified   bool // each character looks like its cell
}

// Letters counts the letters in the text.
func (r *Reading) Letters() (count int) {
	for _, char := range r.Text {
		if unicode.IsLetter(char) {
			count++
		}
	}
	return count
}

// Correct corrects the readings of monospace lines, and takes the grid from
// those that prove not to be.
func (c *Corrector) Correct(readings []*Reading) {
	// Digits have one width in most fonts, so only letters prove that a page has monospace text.
	c.monospace = c.monospace || slices.ContainsFunc(readings, func(r *Reading) bool { return r.Grid.Pitch > 0 && len(r.Glyphs) >= 9 && r.Letters() >= 5 })
	// Lines correct one another, so all are added before any is asked for its text.
	gridded := map[*Reading]line{}
	for _, r := range readings {
		switch {
		case r.Grid.Pitch == 0:
		case !c.monospace && strings.ContainsFunc(r.Text, func(char rune) bool { return unicode.IsLetter(char) || unicode.IsDigit(char) }):
			r.Line = r.OffGrid()
		default:
			gridded[r] = c.add(r.Line, r.Text)
		}
	}
	for _, r := range readings {
		line, ok := gridded[r]
		if !ok {
			continue
		}
		switch text, strange := line.text(); {
		case strange > 0.25 || text != r.Text && r.isPlainLabel():
			r.Line = r.OffGrid()
		default:
			r.Text, r.Verified = text, strange == 0
		}
	}
}

// isPlainLabel reports whether a line is a few letters, surely read. Such a
// line can fit a grid by chance, and gains nothing from it.
func (r *Reading) isPlainLabel() bool {
	return len(r.Glyphs) < 9 && r.Confidence >= 88 && r.Letters() >= 2 && r.Letters()+strings.Count(r.Text, " ") == len(r.Text)
}

// IsAmongCode reports whether a scrap of monospace text is in the same pane as more.
// A chevron in a side bar fits a cell as well as a bracket in the editor does.
func (r *Reading) IsAmongCode(all []*Reading) bool {
	own := r.Span("")
	return slices.ContainsFunc(all, func(other *Reading) bool {
		if other.Grid.Pitch == 0 || len(other.Glyphs) < 9 {
			return false
		}
		code := other.Span("")
		return !layout.SideBySide(own.Pane, code.Pane) && code.Box.Min.X-own.Box.Max.X < 24*own.Box.Dy() &&
			max(own.Box.Max.Y-code.Box.Max.Y, code.Box.Max.Y-own.Box.Max.Y) < 16*own.Box.Dy()
	})
}

// IsInLine reports whether a scrap has the size and the baseline of words on
// its row, as a character in a table has and an icon seldom does.
func (r *Reading) IsInLine(all []*Reading) bool {
	own := r.Span("").Box
	return slices.ContainsFunc(all, func(other *Reading) bool {
		return other != r && len(other.Text) >= 2 && other.Confidence >= 60 && page.StandsOn(other.Span("").Box, own)
	})
}

// IsLoneLetter reports whether a line is one glyph with the shape and the place of a letter or a digit.
func (r *Reading) IsLoneLetter(all []*Reading) bool {
	return len(r.Glyphs) == 1 && !r.Adjoins && r.Box.Dx() <= r.Box.Dy() && r.IsInLine(all)
}
