package analyze

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/measure"
	"github.com/dsh-vision/dsh-vision/internal/picture"
	"github.com/dsh-vision/dsh-vision/ocr"
	"github.com/dsh-vision/dsh-vision/settings"
)

// mostMatches bounds the matches that a model is told of.
const mostMatches = 20

// locate looks for text in what OCR reads, and asks a describer for all else.
func (q Query) locate(ctx context.Context, s *describe.Session, p describe.Picture, area image.Rectangle) (finding, error) {
	var byText finding
	var unread error
	if (q.Describer == "" || q.Describer == settings.OCRModel) && q.region.words == "" {
		byText, unread = q.locateText(ctx, s, p, area)
		if len(byText.Boxes) > 0 {
			return byText.ofMatches(q.Instructions), nil
		}
	}

	byModel, unasked := q.locateByModel(ctx, s, p)
	switch {
	case unasked == nil:
		return byModel.ofMatches(q.Instructions), nil
	case !s.Plan.OCR || !describe.IsUnanswered(unasked):
		return byModel, unasked
	case byText.method == "" || unread != nil:
		return byModel, errors.Join(unasked, unread)
	}
	found := byText.ofMatches(q.Instructions)
	if errors.Is(unasked, chain.ErrNoModel) {
		found.say("No vision model is at hand, so only the text was searched. Ask for a label's exact words, or list them with measure.")
		if keyless := s.Plan.Keyless(); keyless != nil {
			found.say("%s", askForKey(keyless))
		}
	} else {
		found.warning = unasked
		found.say("Only the text was searched, so it may still be there: %s", describe.OneLine(unasked.Error()))
	}
	return found, nil
}

// ofMatches words the boxes that locate has found.
func (f finding) ofMatches(wanted string) finding {
	notes := f.lines
	f.lines = nil
	if len(f.Boxes) == 0 {
		f.Boxes = []Item{}
		f.say("%q was not found.", shortened(wanted))
	} else {
		f.say("%s for %q, the best first:", english.Plural(len(f.Boxes), "match", ""), shortened(wanted))
	}
	for i, item := range f.Boxes[:min(len(f.Boxes), mostMatches)] {
		line := fmt.Sprintf("%d. %q at %v, centre %d,%d", i+1, item.Label, item.Box, item.Box[0]+item.Box[2]/2, item.Box[1]+item.Box[3]/2)
		if item.Misread {
			line += " (not quite that text: misread, or something else)"
		}
		f.say("%s", line)
	}
	if len(f.Boxes) > mostMatches {
		f.say("Give a region to see the other %d.", len(f.Boxes)-mostMatches)
	}
	f.lines = append(f.lines, notes...)
	return f
}

func (q Query) locateText(ctx context.Context, s *describe.Session, p describe.Picture, area image.Rectangle) (finding, error) {
	lines, cached, err := s.Lines(ctx, p)
	found := finding{describer: s.OCR.InUse(ctx) + " OCR", method: string(cache.ByOCR), cached: cached}
	if err != nil {
		return found, err
	}
	lines = slices.Concat(ocr.Rows(lines)...) // which is the order of matches that are equally good
	wanted, matches := findRequest(q.Instructions, lines)
	if len(matches) == 0 {
		return found, nil
	}

	var all []image.Rectangle
	for _, line := range lines {
		all = append(all, line.Box)
	}
	err = picture.DecodeStill(ctx, p.Data, func(still picture.Still) error {
		screen := measure.NewScreen(still)
		for _, m := range matches {
			if box := m.target(still.RGBA, screen, wanted, all); measure.Centre(box).In(area) {
				found.Boxes = append(found.Boxes, Item{Label: shortened(m.text()), Box: boxOf(box), By: string(cache.ByOCR), Misread: m.edits > 0})
			}
		}
		return nil
	})
	return found, err
}

// target returns what to click for a match: its control, or else its own letters.
func (m match) target(img *image.RGBA, screen *measure.Screen, wanted request, lines []image.Rectangle) image.Rectangle {
	var text, whole, first image.Rectangle
	for _, p := range m.pieces {
		part := measure.PartOfLine(img, p.line.Box, []rune(p.line.Text), p.from, p.to)
		text, whole, first = text.Union(part), whole.Union(p.line.Box), cmp.Or(first, part)
	}
	const iconsRead = 2 // as letters
	if control, ok := screen.ControlOf(whole, lines); ok && m.extra <= iconsRead {
		return control.Box
	}
	if wanted.field || wanted.checkbox {
		if field, ok := screen.FieldOf(text, wanted.checkbox); ok {
			return field.Box
		}
	}
	// The middle of a link that wraps is between its lines.
	if measure.Centre(text).Y >= first.Max.Y {
		return first
	}
	return text
}

func (q Query) locateByModel(ctx context.Context, s *describe.Session, p describe.Picture) (found finding, err error) {
	question := describe.Question{Find: describe.OneLine(q.Instructions), Crop: q.region.box}
	if q.region.words != "" {
		question.Find += " (in " + describe.OneLine(q.region.words) + ")"
	}
	question.Topic = describe.Digest(fmt.Appendf(nil, "%q", []string{string(Locate), question.Find, q.region.String()}))[:32]
	question.Join = func(replies []string) string { return strings.Join(replies, "\n") }
	s.Chain.AwaitOllama(ctx)
	outcome, err := s.Get(ctx, describe.Task{Image: p.Image(), Question: question})
	if err != nil {
		return found, err
	}
	found = finding{describer: outcome.Describer, method: string(cache.ByModel), cached: outcome.Cached}
	places := describe.Places(outcome.Body)
	if len(places) == 0 {
		return found, nil
	}
	err = picture.DecodeStill(ctx, p.Data, func(still picture.Still) error {
		screen := measure.NewScreen(still)
		for _, place := range places {
			guess := place.Box.Intersect(still.Rect)
			box, ok := screen.Fit(guess)
			item := Item{Label: shortened(cmp.Or(place.Label, question.Find)), Box: boxOf(box), By: string(cache.ByModel)}
			switch {
			case !ok && len(found.lines) == 0:
				found.say("The describer pointed at %v, where there is only empty ground.", boxOf(guess))
			case ok && !slices.ContainsFunc(found.Boxes, func(other Item) bool { return other.Box == item.Box }):
				found.Boxes = append(found.Boxes, item)
			}
		}
		return nil
	})
	return found, err
}
