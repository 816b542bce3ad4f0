package tesseract

import (
	"slices"
	"strings"

	"github.com/dsh-vision/dsh-vision/ocr/layout"
	"github.com/dsh-vision/dsh-vision/ocr/mono"
	"github.com/dsh-vision/dsh-vision/ocr/page"
)

// reading is what has been made of a line so far.
type reading struct {
	mono.Reading // with the confidence of its least certain word
	words        []Word
}

func newReading(line page.Line) *reading { return &reading{Reading: mono.Reading{Line: line}} }

func plain(readings []*reading) []*mono.Reading {
	all := make([]*mono.Reading, len(readings))
	for i, r := range readings {
		all[i] = &r.Reading
	}
	return all
}

func (r *reading) set(words []Word) {
	r.words, r.Confidence = words, 0
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = word.Text
		if i == 0 || word.Confidence < r.Confidence {
			r.Confidence = word.Confidence
		}
	}
	r.Text = layout.Mend(layout.JoinWords(texts))
	// Tesseract cannot tell the case of a lone C or S, and writes both.
	if len(r.Glyphs) == 1 && len(r.Text) == 2 && r.Text[0] != r.Text[1] && strings.EqualFold(r.Text[:1], r.Text[1:]) {
		r.Text, r.Confidence = r.Text[:1], max(r.Confidence, 80)
		r.words = []Word{{r.Text, r.Confidence}}
	}
}

func newReadings(lines []page.Line) []*reading {
	readings := make([]*reading, len(lines))
	for i, line := range lines {
		readings[i] = newReading(line)
	}
	return readings
}

// length measures the work of reading lines, in ascents, each about a character and a half.
func length(readings ...*reading) (sum int) {
	for _, r := range readings {
		sum += r.Box.Dx()/r.Ascent + 2
	}
	return sum
}

func sureLength(readings []*reading) int {
	return length(slices.DeleteFunc(slices.Clone(readings), func(r *reading) bool { return !r.isSure() })...)
}

// fitting counts the first readings that are no longer than allowed, all together.
func fitting(readings []*reading, allowed int) int {
	for i, r := range readings {
		if allowed -= length(r); allowed < 0 {
			return i
		}
	}
	return len(readings)
}
