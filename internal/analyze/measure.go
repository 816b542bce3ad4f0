package analyze

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/measure"
	"github.com/dsh-vision/dsh-vision/internal/picture"
	"github.com/dsh-vision/dsh-vision/ocr"
)

// These bound what a busy screen adds to a model's context.
const (
	mostSwatches = 8
	mostElements = 30
	mostLines    = 30
	mostAround   = 3
)

func measurePoint(ctx context.Context, p describe.Picture, point picture.Region) (found finding, err error) {
	at, err := point.Point(p.Size)
	if err != nil {
		return found, err
	}
	err = picture.DecodeStill(ctx, p.Data, func(still picture.Still) error {
		colour := measure.ColourAt(asStored(still), at)
		found.Colour, found.Opacity = colour.String(), opacityOf(colour)
		found.say("The pixel at %d,%d is %s.", at.X, at.Y, colourWords(colour))

		screen := measure.NewScreenAround(still, at)
		elements := screen.ElementsAt(at)
		found.Box = boxOf(elements[0].Box)
		for i, e := range elements[:min(len(elements), 1+mostAround)] {
			item := itemOf(e, still)
			found.Boxes = append(found.Boxes, item)
			if i == 0 {
				found.say("The element there: %s", item.style())
			} else {
				found.say("It is inside: %s", item.style())
			}
		}
		if ink := screen.LineAt(at, elements[0]); !ink.Box.Empty() {
			item := Item{Kind: "text", Box: boxOf(ink.Box), Colour: ink.Colour.String(), Background: ink.Ground.String()}
			found.Boxes = append(found.Boxes, item)
			found.say("The text or icon there: %s", item.style())
		}
		return nil
	})
	return found, err
}

// asStored returns a picture's own pixels, with their alpha.
func asStored(still picture.Still) *image.RGBA {
	return cmp.Or((*image.RGBA)(still.Translucent), still.RGBA)
}

func opacityOf(c measure.Colour) *float64 {
	if c.Opacity() == 1 {
		return nil
	}
	return new(math.Floor(c.Opacity()*100) / 100)
}

func colourWords(c measure.Colour) string {
	switch opacity := opacityOf(c); {
	case opacity == nil:
		return c.String()
	case c.Opacity() == 0:
		return "transparent"
	default:
		return fmt.Sprintf("%v at opacity %g", c, *opacity)
	}
}

func measureArea(ctx context.Context, s *describe.Session, p describe.Picture, area image.Rectangle) (found finding, err error) {
	lines, _, unread := s.Lines(ctx, p)
	lines = ocr.Within(lines, area)
	err = picture.DecodeStill(ctx, p.Data, func(still picture.Still) error {
		tolerance := 0
		if still.Lossy {
			tolerance = 6
		}
		var colours []string
		for _, swatch := range measure.Palette(asStored(still), area, tolerance, mostSwatches) {
			found.Palette = append(found.Palette, Swatch{swatch.Colour.String(), opacityOf(swatch.Colour), swatch.Share})
			colours = append(colours, colourWords(swatch.Colour)+" "+percent(swatch.Share))
		}
		found.say("The colours of %v: %s.", boxOf(area), strings.Join(colours, ", "))

		elements := slices.DeleteFunc(measure.NewScreen(still).Elements(area), func(e measure.Element) bool {
			inWord := func(line ocr.Line) bool { return e.Box.In(line.Box.Inset(-1)) && line.Box.Dx() > 2*e.Box.Dx() }
			return 2*measure.Size(e.Box.Intersect(area)) < measure.Size(e.Box) || slices.ContainsFunc(lines, inWord)
		})
		found.Boxes = []Item{}
		found.list("element", len(elements), styled(elements, still, lines))
		found.list("line of text", len(lines), written(lines, still))
		return nil
	})
	if unread != nil {
		found.warning = unread
		found.say("Its text was not measured, since OCR failed: %s", describe.OneLine(unread.Error()))
	}
	return found, err
}

// list adds some of so many items, from the top.
func (f *finding) list(noun string, count int, items []Item) {
	if count == 0 {
		return
	}
	heading := english.Plural(count, noun, strings.Replace(noun+" ", " ", "s ", 1))
	if heading = strings.TrimSpace(heading); len(items) < count {
		heading += fmt.Sprintf(", of which these are %d; measure a smaller region for the rest", len(items))
	}
	f.say("%s:", heading)
	slices.SortStableFunc(items, func(a, b Item) int { return cmp.Or(a.Box[1]-b.Box[1], a.Box[0]-b.Box[0]) })
	for _, item := range items {
		f.say("%s", item.style())
	}
	f.Boxes = append(f.Boxes, items...)
}

// varied returns at most so many items. Each look gets its turn, so that a
// table's hundred cells do not crowd out the one button.
func varied(items []Item, most int, look func(Item) string) []Item {
	seen, turns := map[string]int{}, map[Box]int{}
	for _, item := range items {
		turns[item.Box] = seen[look(item)]
		seen[look(item)]++
	}
	slices.SortStableFunc(items, func(a, b Item) int { return turns[a.Box] - turns[b.Box] })
	return items[:min(len(items), most)]
}

// styled returns elements with their only line of text, if they have just one, as a label.
func styled(elements []measure.Element, still picture.Still, lines []ocr.Line) []Item {
	items := make([]Item, len(elements))
	for i, e := range elements {
		items[i] = itemOf(e, still)
		if inside := ocr.Within(lines, e.Box); len(inside) == 1 {
			items[i].Label = shortened(inside[0].Text)
		}
	}
	return varied(items, mostElements, func(item Item) string { return fmt.Sprint(item.Colour, item.BorderColour, item.Box[3]/8) })
}

func written(lines []ocr.Line, still picture.Still) (items []Item) {
	for _, line := range lines {
		if ink := measure.InkIn(still.RGBA, line.Box); !ink.Box.Empty() {
			items = append(items, Item{
				Kind: "text", Label: shortened(line.Text), Box: boxOf(ink.Box), Colour: ink.Colour.String(), Background: ink.Ground.String(),
				FontSize: measure.FontSize(line.Text, ink.Box.Dy()),
			})
		}
	}
	return varied(items, mostLines, func(item Item) string { return fmt.Sprint(item.Background, item.FontSize/3) })
}

func itemOf(e measure.Element, still picture.Still) Item {
	item := Item{Kind: "element", Box: boxOf(e.Box), Colour: e.Colour.String(), Varies: !e.Flat, Border: e.Border, Radius: e.Radius}
	// The elements were found on a ground that is no part of the file.
	if still.Translucent != nil {
		if fill := measure.Commonest(asStored(still), e.Box); fill.Opacity() < 1 {
			item.Colour, item.Opacity = fill.String(), opacityOf(fill)
		}
	}
	if e.Border != [4]int{} {
		item.BorderColour = e.BorderColour.String()
	}
	return item
}

// style words an element or a line of text, in the terms of CSS.
func (i Item) style() string {
	parts := []string{i.Box.String() + " " + i.Colour}
	add := func(applies bool, format string, args ...any) {
		if applies {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	top, right, bottom, left := i.Border[0], i.Border[1], i.Border[2], i.Border[3]
	isEven := i.Border == [4]int{top, top, top, top}
	if i.Background != "" {
		parts[0] += " on " + i.Background
	}
	if i.Opacity != nil {
		parts[0] += fmt.Sprint(" at opacity ", *i.Opacity)
	}
	add(i.Varies, "but not flat")
	add(isEven && top > 0, "border %dpx %s", top, i.BorderColour)
	add(!isEven, "border %d %d %d %dpx %s", top, right, bottom, left, i.BorderColour)
	add(i.Radius > 0, "radius %dpx", i.Radius)
	add(i.FontSize > 0, "font about %dpx", i.FontSize)
	add(i.Label != "", "%q", i.Label)
	return strings.Join(parts, ", ")
}
