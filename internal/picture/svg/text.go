package svg

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// Drawing is an SVG that is ready to draw.
type Drawing struct {
	Source  []byte
	Undrawn []string // the lines of text that the picture will lack

	fontFiles []string
}

// Prepare finds fonts for a file's text. It also rewrites the HTML labels of
// Mermaid and its like as SVG text, since resvg would leave them out.
func Prepare(data []byte) (Drawing, error) {
	data = toUTF8(data)
	var drawing Drawing
	var drawn []string
	copied, switches := int64(0), 0
	for d := newDecoder(data); ; {
		before := d.InputOffset()
		token, err := d.RawToken()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return Drawing{}, err
		}
		if end, ok := token.(xml.EndElement); ok && end.Name.Local == "switch" {
			switches--
		}
		element, _ := token.(xml.StartElement)
		switch element.Name.Local {
		case "switch":
			switches++
		case "text":
			drawn = append(drawn, readLines(d, "text")...)
		case "foreignObject":
			lines := readLines(d, "foreignObject")
			replacement := ""
			if switches == 0 { // else a stand-in follows, which draw.io cuts short
				replacement = asText(element, lines)
			}
			if replacement == "" {
				drawing.Undrawn = append(drawing.Undrawn, lines...)
			} else {
				drawn = append(drawn, lines...)
			}
			drawing.Source = append(append(drawing.Source, data[copied:before]...), replacement...)
			copied = d.InputOffset()
		}
	}
	drawing.Source = append(drawing.Source, data[copied:]...)

	isDrawn := map[string]bool{}
	for _, line := range drawn {
		isDrawn[line] = true
	}
	drawing.Undrawn = slices.DeleteFunc(drawing.Undrawn, func(line string) bool { return isDrawn[line] })
	var missing map[rune]bool
	drawing.fontFiles, missing = findFonts(strings.Join(drawn, ""))
	for _, line := range drawn {
		if strings.ContainsFunc(line, func(r rune) bool { return missing[r] }) {
			drawing.Undrawn = append(drawing.Undrawn, line)
		}
	}
	return drawing, nil
}

// toUTF8 converts a file that declares Latin-1, as older editors write. resvg reads only UTF-8.
func toUTF8(data []byte) []byte {
	declaration, _, _ := bytes.Cut(data, []byte(">"))
	if utf8.Valid(data) || !bytes.Contains(bytes.ToUpper(declaration), []byte("ISO-8859-1")) {
		return data
	}
	converted, _ := charmap.ISO8859_1.NewDecoder().Bytes(data) // every byte is a character
	return converted
}

// readLines returns the text up to the end of an element.
func readLines(d *xml.Decoder, name string) (lines []string) {
	var text strings.Builder
	breaks := []string{"br", "p", "div", "li", "tr", "h1", "h2", "h3", "h4"}
	for depth, inCode := 1, false; depth > 0; {
		token, err := d.RawToken()
		if err != nil {
			break // the caller meets it next
		}
		switch token := token.(type) {
		case xml.StartElement:
			tag := token.Name.Local
			inCode = tag == "style" || tag == "script" || tag == "title"
			switch {
			case tag == name:
				depth++
			case slices.Contains(breaks, tag):
				text.WriteByte(0)
			case tag == "td" || tag == "th":
				text.WriteByte(' ')
			}
		case xml.EndElement:
			inCode = false
			if token.Name.Local == name {
				depth--
			}
		case xml.CharData:
			if !inCode {
				text.WriteString(strings.ReplaceAll(string(token), "&nbsp;", " "))
			}
		}
	}
	for line := range strings.SplitSeq(text.String(), "\x00") {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return lines
}

// asText returns lines centred in an element's box, as large as fits, or nothing if they do not fit.
func asText(element xml.StartElement, lines []string) string {
	const largest, smallest, leading = 16, 7, 1.2
	number := func(name string) float64 { return length(attribute(element, name)) }
	width, height := number("width"), number("height")
	for size := float64(largest); size >= smallest && width > 0; size-- {
		var wrapped []string
		for _, line := range lines {
			wrapped = append(wrapped, wrap(line, width/size)...)
		}
		tall := float64(len(wrapped)) * leading * size
		if tall > height {
			continue
		}
		var text strings.Builder
		for i, line := range wrapped {
			baseline := number("y") + (height-tall)/2 + (float64(i)*leading+0.95)*size
			fmt.Fprintf(&text, `<text x="%g" y="%g" transform="%s" style="font-size:%gpx;text-anchor:middle;stroke:none">%s</text>`,
				number("x")+width/2, baseline, html.EscapeString(attribute(element, "transform")), size, html.EscapeString(line))
		}
		return text.String()
	}
	return ""
}

// wrap breaks a line at spaces, or between ideographs, to about a width in ems.
func wrap(line string, ems float64) (lines []string) {
	const letter, ideographs = 0.48, 0x2e80
	start, lastBreak, used, usedAtBreak := 0, 0, 0.0, 0.0
	for i, r := range line {
		if r == ' ' || r >= ideographs {
			lastBreak, usedAtBreak = i, used
		}
		used += letter
		if r >= ideographs {
			used += 1 - letter
		}
		if used > ems+letter && lastBreak > start {
			lines = append(lines, line[start:lastBreak])
			start, used = lastBreak, used-usedAtBreak
		}
	}
	return append(lines, line[start:])
}
