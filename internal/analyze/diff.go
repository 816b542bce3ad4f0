package analyze

import (
	"context"
	"fmt"
	"image"

	"github.com/dustin/go-humanize/english"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/diff"
	"github.com/dsh-vision/dsh-vision/internal/measure"
	"github.com/dsh-vision/dsh-vision/internal/picture"
	"github.com/dsh-vision/dsh-vision/ocr"
)

// mostChanges bounds the changes that a model is told of, and whose text is read.
const mostChanges = 12

func diffOf(ctx context.Context, s *describe.Session, pictures []describe.Picture, area image.Rectangle) (found finding, err error) {
	var result diff.Aligned
	var texts excerpts
	err = picture.DecodeStills(ctx, [][]byte{pictures[0].Data, pictures[1].Data}, func(stills []picture.Still) error {
		result = diff.Align(stills[0], stills[1], area)
		texts = excerptsOf(result, stills[0].RGBA, stills[1].RGBA)
		return nil
	})
	if err != nil {
		return found, err
	}
	var lines []ocr.Line
	var unread error
	if texts.sheet != nil {
		lines, _, unread = s.LinesOfExcerpts(ctx, texts.sheet, pictures[0], pictures[1])
	}
	read := texts.textsIn(lines)

	const mostInJSON = 200
	found.Changed, found.Boxes = &result.Changed, []Item{}
	for i, change := range result.Changes[:min(len(result.Changes), mostInJSON)] {
		found.Boxes = append(found.Boxes, Item{
			Box: boxOf(change.Box), Before: &Side{change.Before.String(), read[2*i]}, After: &Side{change.After.String(), read[2*i+1]},
		})
	}
	found.sayChanges(result)
	if unread != nil {
		found.warning = unread
		found.say("Their text was not read, since OCR failed: %s", describe.OneLine(unread.Error()))
	}
	return found, nil
}

func (f *finding) sayChanges(result diff.Aligned) {
	switch {
	case result.Identical():
		f.say("The pixels are identical.")
	case len(result.Changes) == 0:
		f.say("Nothing has changed, apart from the noise of compression or scaling.")
	default:
		f.say("%s of the pixels changed, in %s. The largest first, in the first image's pixels:", percent(result.Changed), english.Plural(len(result.Changes), "place", ""))
	}
	for i, item := range f.Boxes[:min(len(f.Boxes), mostChanges)] {
		f.say("%d. %v %s", i+1, item.Box, item.change())
	}
	if len(result.Changes) > mostChanges {
		f.say("Give a region to see the other %d.", len(result.Changes)-mostChanges)
	}
	if result.Scale != 1 {
		f.say("The second image has %.3g times the density of the first.", result.Scale)
	}
	if result.Extra != (image.Point{}) {
		f.say("It is also %+d px in width and %+d px in height, in those pixels. They were lined up at the top left.", result.Extra.X, result.Extra.Y)
	}
}

func (i Item) change() string {
	colours := i.Before.Colour + " → " + i.After.Colour
	switch {
	case i.Before.Text != i.After.Text:
		return fmt.Sprintf("%s, text %q → %q", colours, i.Before.Text, i.After.Text)
	case i.Before.Text != "":
		return fmt.Sprintf("%s, at %q", colours, i.Before.Text)
	}
	return colours
}

// excerpts is the text around each change, before and after, on one sheet, so that OCR runs once and on little.
type excerpts struct {
	sheet []byte
	// places has where each is on the sheet: before and after for the first change, and so on.
	places []image.Rectangle
}

func excerptsOf(result diff.Aligned, first, second *image.RGBA) excerpts {
	const tallest = 400 // more text than that is too long for a list
	var parts []*image.RGBA
	for _, change := range result.Changes[:min(len(result.Changes), mostChanges)] {
		box := change.Box
		box.Max.Y = min(box.Max.Y, box.Min.Y+tallest)
		// Both show the same place, so that what has not changed is read alike.
		box = measure.TextAround(first, box).Union(result.InFirst(measure.TextAround(second, result.InSecond(box))))
		for i, img := range []*image.RGBA{first, second} {
			part, _ := img.SubImage([]image.Rectangle{box, result.InSecond(box)}[i].Inset(-2)).(*image.RGBA)
			if box.Empty() || part.Rect.Empty() {
				part = nil
			}
			parts = append(parts, part)
		}
	}
	sheet, places := picture.Column(parts)
	if sheet == nil {
		return excerpts{}
	}
	return excerpts{picture.EncodePNG(sheet), places}
}

// textsIn returns the text of each excerpt, by its index, from the lines of the sheet.
func (e excerpts) textsIn(lines []ocr.Line) map[int]string {
	texts := map[int]string{}
	for i, place := range e.places {
		texts[i] = shortened(describe.OneLine(ocr.TextOf(ocr.Within(lines, place))))
	}
	return texts
}
