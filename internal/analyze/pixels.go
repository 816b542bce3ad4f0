package analyze

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"strings"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/message"
)

// byPixels is the describer and the method of what needed neither a model nor OCR.
const byPixels = "pixels"

// Measures is what the tasks locate, measure, diff and crop add to a Result.
// Every box is in the original's pixels.
type Measures struct {
	// Size is the width and the height of the image that the boxes are in.
	Size [2]int `json:"size,omitzero"`
	// Colour is of the pixel at a point, and Opacity is set if that is less than 1.
	Colour  string   `json:"colour,omitempty"`
	Opacity *float64 `json:"opacity,omitempty"`
	// Box is of the element at a point, or of a crop.
	Box     Box      `json:"box,omitzero"`
	Palette []Swatch `json:"palette,omitzero"`
	// Changed is the share of the pixels that differ.
	Changed *float64 `json:"changed,omitempty"`
	Boxes   []Item   `json:"boxes,omitzero"`
	// ID is a crop's own, and File is where it was saved.
	ID   string `json:"id,omitempty"`
	File string `json:"file,omitempty"`
}

func sizeOf(p describe.Picture) [2]int { return [2]int{p.Size.X, p.Size.Y} }

// Box is x, y, width and height.
type Box [4]int

func boxOf(r image.Rectangle) Box { return Box{r.Min.X, r.Min.Y, r.Dx(), r.Dy()} }

func (b Box) String() string { return fmt.Sprintf("[%d, %d, %d, %d]", b[0], b[1], b[2], b[3]) }

// Swatch is a colour, and the share of a region that has it.
type Swatch struct {
	Colour  string   `json:"colour"`
	Opacity *float64 `json:"opacity,omitempty"`
	Share   float64  `json:"share"`
}

// Item is something that has a box: a match, an element, a line of text or a change.
type Item struct {
	Label string `json:"label,omitempty"`
	Box   Box    `json:"box"`
	// By is "ocr" or "model", for a match. Misread is true if its text is only nearly what was asked for.
	By      string `json:"by,omitempty"`
	Misread bool   `json:"misread,omitempty"`

	// Kind is "element" or "text". Colour is an element's fill, or the text's own.
	Kind   string `json:"kind,omitempty"`
	Colour string `json:"colour,omitempty"`
	// Opacity is set if a fill's is less than 1.
	Opacity *float64 `json:"opacity,omitempty"`
	// Varies is true for a gradient or a picture, whose Colour is only typical.
	Varies bool `json:"varies,omitempty"`
	// Border has the widths at the top, right, bottom and left.
	Border       [4]int `json:"border,omitzero"`
	BorderColour string `json:"borderColour,omitempty"`
	Radius       int    `json:"radius,omitempty"`
	Background   string `json:"background,omitempty"`
	FontSize     int    `json:"fontSize,omitempty"`

	Before *Side `json:"before,omitempty"`
	After  *Side `json:"after,omitempty"`
}

// Side is what one image has at a change.
type Side struct {
	Colour string `json:"colour"`
	Text   string `json:"text"`
}

// finding is the outcome of one of those tasks.
type finding struct {
	Measures
	// lines say it to a model, the main point first.
	lines []string
	// These are as in Result.
	describer, method string
	warning           error
	cached            bool
}

func (f *finding) say(format string, args ...any) {
	f.lines = append(f.lines, fmt.Sprintf(format, args...))
}

func (q Query) fromPixels(ctx context.Context, s *describe.Session, images []describe.Image) (result Result, err error) {
	err = s.WithPictures(ctx, images, func(pictures []describe.Picture) error {
		area, err := q.region.in(pictures[0].Size)
		if err != nil {
			return err
		}
		var found finding
		switch {
		case q.Task == Locate:
			found, err = q.locate(ctx, s, pictures[0], area)
		case q.Task == Diff:
			found, err = diffOf(ctx, s, pictures, area)
		case q.Task == Crop:
			found, err = q.crop(ctx, s, pictures[0], area)
		case q.region.box != nil && q.region.box.IsPoint:
			found, err = measurePoint(ctx, pictures[0], *q.region.box)
		default:
			found, err = measureArea(ctx, s, pictures[0], area)
		}
		if err == nil {
			result = q.resultOf(found, pictures)
		}
		return err
	})
	return result, err
}

func (q Query) resultOf(found finding, pictures []describe.Picture) Result {
	result := Result{
		Describer: cmp.Or(found.describer, byPixels), Method: cmp.Or(found.method, byPixels),
		Cached: found.cached, Measures: found.Measures,
	}
	result.warn(found.warning)
	result.Size = sizeOf(pictures[0])
	var sizes []string
	for _, p := range pictures {
		result.Images, sizes = append(result.Images, p.ID), append(sizes, fmt.Sprintf("%dx%d", p.Size.X, p.Size.Y))
	}
	text := strings.Join(found.lines, "\n")
	if q.JSON {
		result.Evidence = new(Evidence{Summary: found.lines[0], Answer: text}.capped())
		return result
	}
	frame := describe.Frame{ID: strings.Join(result.Images, " "), Size: strings.Join(sizes, " "), Describer: result.Describer}
	if len(found.Boxes) > 0 || found.Box != (Box{}) {
		frame.Notice = "A box is [x, y, width, height] in the image's pixels."
	}
	result.Content = frame.Around(text)
	return result
}

// shortened returns text for a list.
func shortened(text string) string {
	const longest = 60
	return message.Shorten(text, longest)
}

func percent(share float64) string {
	if 0 < share && share < 0.0001 {
		return "less than 0.01%"
	}
	return fmt.Sprintf("%.3g%%", 100*share)
}
