package analyze

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/diff"
	"github.com/dsh-vision/dsh-vision/internal/picture"
)

// compare has a model compare images, and tells it where their pixels differ.
func (q Query) compare(ctx context.Context, s *describe.Session, images []describe.Image) (Result, error) {
	var pictures []describe.Picture
	var facts []string
	var measures Measures
	identical := false
	// If they cannot be measured, the answer may be stored already. Otherwise it fails for the same reason.
	_ = s.WithPictures(ctx, images, func(loaded []describe.Picture) error {
		area, err := q.region.in(loaded[0].Size)
		if err != nil || slices.ContainsFunc(loaded, func(p describe.Picture) bool { return p.IsFrame }) {
			return err
		}
		same := true
		for i, other := range loaded[1:] {
			err := picture.DecodeStills(ctx, [][]byte{loaded[0].Data, other.Data}, func(stills []picture.Still) error {
				result := diff.Align(stills[0], stills[1], area)
				same, facts = same && result.Identical(), append(facts, factsOf(result, i+2, area))
				if len(loaded) == 2 {
					measures = measuresOf(result)
					measures.Size = sizeOf(loaded[0])
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
		pictures, identical = loaded, same
		return nil
	})
	if identical {
		found := finding{Measures: measures}
		found.say("The images have identical pixels, so there is no difference.")
		return q.resultOf(found, pictures), nil
	}
	outcome, err := q.answer(ctx, s, strings.TrimSpace(strings.Join(facts, "\n")), images...)
	result := q.result(outcome, images...)
	result.Measures = measures
	return result, err
}

func measuresOf(result diff.Aligned) Measures {
	measures := Measures{Changed: &result.Changed, Boxes: []Item{}}
	for _, change := range result.Changes[:min(len(result.Changes), mostChanges)] {
		measures.Boxes = append(measures.Boxes, Item{Box: boxOf(change.Box)})
	}
	return measures
}

// factsOf tells a describer, which is shown an area, where an image differs from the first.
func factsOf(result diff.Aligned, number int, area image.Rectangle) string {
	const unrelated = 0.5
	switch {
	case len(result.Changes) == 0:
		return fmt.Sprintf("By their pixels, image %d is the same as image 1, apart from any noise or a difference in size.", number)
	case result.Changed > unrelated:
		return ""
	}
	var facts strings.Builder
	fmt.Fprintf(&facts, "By their pixels, image %d differs from image 1 in %d places; the largest follow. Each box is [x, y, width, height] in the original of image 1. "+
		"Say what differs in each, and copy its box as it is given.", number, len(result.Changes))
	for _, change := range result.Changes[:min(len(result.Changes), mostChanges)] {
		box := change.Box.Sub(area.Min)
		fmt.Fprintf(&facts, "\n%v: %d%% to %d%% across, and %d%% to %d%% down", boxOf(change.Box),
			100*box.Min.X/area.Dx(), 100*box.Max.X/area.Dx(), 100*box.Min.Y/area.Dy(), 100*box.Max.Y/area.Dy())
	}
	return facts.String()
}
