// Package svg readies an SVG for resvg, which draws it: a size, fonts for its
// letters, and plain text in place of HTML.
package svg

import (
	"bytes"
	"encoding/xml"
	"image"
	"io"
	"math"
	"strconv"
	"strings"
)

func newDecoder(data []byte) *xml.Decoder {
	d := xml.NewDecoder(bytes.NewReader(data))
	d.Strict = false // Illustrator declares entities of its own
	d.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	return d
}

// Size returns the size at which a file is drawn, and whether it is an SVG.
func Size(data []byte) (image.Point, bool) {
	for d := newDecoder(toUTF8(data)); ; {
		token, err := d.RawToken()
		if err != nil {
			return image.Point{}, false
		}
		switch token := token.(type) {
		case xml.StartElement:
			return drawnSize(naturalSize(token)), token.Name.Local == "svg"
		case xml.CharData:
			if len(bytes.Trim(token, " \t\r\n\ufeff")) > 0 {
				return image.Point{}, false
			}
		}
	}
}

func naturalSize(root xml.StartElement) (width, height float64) {
	width, height = length(attribute(root, "width")), length(attribute(root, "height"))
	if width > 0 && height > 0 {
		return width, height
	}
	box := strings.Fields(strings.ReplaceAll(attribute(root, "viewBox"), ",", " "))
	if len(box) == 4 && length(box[2]) > 0 && length(box[3]) > 0 {
		return length(box[2]), length(box[3])
	}
	return 1, 1 // resvg fits whatever is drawn into it
}

// drawnSize enlarges a small drawing, whose text gains by it, and bounds a large one.
func drawnSize(width, height float64) image.Point {
	const longEdge, mostPixels, longestSide = 1600, 12e6, 30_000
	long := max(width, height)
	scale := min(max(longEdge/long, 1), math.Sqrt(mostPixels/width/height), longestSide/long)
	side := func(n float64) int { return max(int(math.Round(n*scale)), 1) }
	return image.Pt(side(width), side(height))
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// length returns a length in pixels, or zero for one that is relative or absurd.
func length(text string) float64 {
	units := map[string]float64{"": 1, "px": 1, "pt": 96. / 72, "pc": 16, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96, "em": 16, "ex": 8}
	text = strings.TrimSpace(text)
	number := strings.TrimRight(text, "abcdefghijklmnopqrstuvwxyz")
	value, _ := strconv.ParseFloat(number, 64) // zero if it is none
	if size := math.Abs(value); size > 1e-9 && size < 1e12 {
		return value * units[text[len(number):]]
	}
	return 0
}
