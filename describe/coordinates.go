package describe

import (
	"fmt"
	"image"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/catalog"
	"github.com/dsh-vision/dsh-vision/internal/picture"
)

// A describer sees a copy of an image that may be scaled, cut out or padded. It
// gives positions in that copy, in the way that it knows, and they are converted here.

func coordinatesOf(model *chain.Model) catalog.Coordinates {
	return catalog.CoordinatesOf(model.Config.API, model.Config.Model)
}

// explain words a convention for a prompt.
func explain(convention catalog.Coordinates, size image.Point) (order, unit string) {
	switch convention {
	case catalog.ThousandthsYFirst:
		return "ymin, xmin, ymax, xmax", "each from 0 to 1000 down or across the image"
	case catalog.Pixels:
		return "x1, y1, x2, y2", fmt.Sprintf("in pixels of the image, which is %dx%d", size.X, size.Y)
	}
	return "x1, y1, x2, y2", "each from 0 to 1000 across or down the image"
}

var figure = regexp.MustCompile(`-?\d+(?:\.\d+)?`)

func figuresIn(text string) (figures []float64) {
	for _, digits := range figure.FindAllString(text, -1) {
		value, _ := strconv.ParseFloat(digits, 64) // the pattern admits only numbers
		figures = append(figures, value)
	}
	return figures
}

// inOriginal converts a point or two corners in a copy to a box in the original.
// The box is empty if they are not in the copy.
func inOriginal(figures []float64, convention catalog.Coordinates, view picture.Encoded) image.Rectangle {
	if len(figures) == 2 {
		figures = slices.Concat(figures, figures)
	}
	x1, y1, x2, y2 := figures[0], figures[1], figures[2], figures[3]
	if convention == catalog.ThousandthsYFirst {
		x1, y1, x2, y2 = y1, x1, y2, x2
	}
	// Models do not always keep to what they are asked for, and Kimi prefers fractions.
	width, height := 1000.0, 1000.0
	switch largest := slices.Max(figures); {
	case largest <= 1:
		width, height = 1, 1
	case convention == catalog.Pixels || largest > 1010:
		width, height = float64(view.Size.X), float64(view.Size.Y)
	}
	across := func(x float64) int { return int(math.Round(min(max(x/width, -1), 2) * float64(view.Shows.Dx()))) }
	down := func(y float64) int { return int(math.Round(min(max(y/height, -1), 2) * float64(view.Shows.Dy()))) }
	box := image.Rect(across(x1), down(y1), across(x2), down(y2))
	box.Max = image.Pt(max(box.Max.X, box.Min.X+1), max(box.Max.Y, box.Min.Y+1))
	return box.Add(view.Shows.Min).Intersect(view.Shows)
}

// proseCoordinates is never Pixels: Claude and GPT shrink a large copy again, and count pixels in their own.
func proseCoordinates(model *chain.Model) catalog.Coordinates {
	if convention := coordinatesOf(model); convention != catalog.Pixels {
		return convention
	}
	return catalog.Thousandths
}

// positionRule tells a describer how to say where something is in an answer.
func positionRule(model *chain.Model, views []picture.Encoded) string {
	if slices.ContainsFunc(views, func(view picture.Encoded) bool { return view.Shows.Empty() }) {
		return "Say where things are in words, and give no coordinates or sizes in pixels."
	}
	var sizes []string
	for _, view := range views {
		sizes = append(sizes, fmt.Sprintf("%dx%d", view.Shows.Dx(), view.Shows.Dy()))
	}
	order, unit := explain(proseCoordinates(model), image.Point{})
	if len(views) > 1 {
		order, unit = "N, "+order, "where N is the attached image's number, and the rest are "+unit
	}
	return fmt.Sprintf("What you see covers %s pixels of the original; give any size in those. Only if a position is asked for, write it as <box>%s</box>, %s. "+
		"It is converted for the reader, so give coordinates in no other form.", strings.Join(sizes, ", "), order, unit)
}

var (
	markedPosition = regexp.MustCompile(`<(?:b?box|point)>[\d\s.,:()\[\]-]+</(?:b?box|point)>`)
	barePosition   = regexp.MustCompile(`[(\[]\s*\d+\s*,\s*\d+\s*[,)\]]|\b[xX]\s*[=:≈]\s*\d`)
)

// withOriginalPositions converts the positions that an answer gives by positionRule.
// Other numbers may be the image's own text, so they stay, and the reader is warned of them.
func withOriginalPositions(answer string, model *chain.Model, views []picture.Encoded) string {
	isCopy := slices.ContainsFunc(views, func(view picture.Encoded) bool { return view.Shows != image.Rectangle{Max: view.Size} })
	hasBare := barePosition.MatchString(markedPosition.ReplaceAllString(answer, ""))
	answer = markedPosition.ReplaceAllStringFunc(answer, func(mark string) string {
		const unknown = "[position unknown]"
		figures, number := figuresIn(mark), 1
		if len(figures)%2 == 1 {
			number, figures = int(figures[0]), figures[1:]
		} else if len(views) > 1 && slices.ContainsFunc(views, func(view picture.Encoded) bool { return view.Shows != views[0].Shows }) {
			return unknown
		}
		if number < 1 || number > len(views) || len(figures) != 2 && len(figures) != 4 {
			return unknown
		}
		switch box := inOriginal(figures, proseCoordinates(model), views[number-1]); {
		case box.Empty():
			return unknown
		case len(figures) == 2:
			return fmt.Sprintf("[x=%d, y=%d]", box.Min.X, box.Min.Y)
		default:
			return fmt.Sprintf("[x=%d, y=%d, w=%d, h=%d]", box.Min.X, box.Min.Y, box.Dx(), box.Dy())
		}
	})
	if isCopy && hasBare && !strings.HasSuffix(strings.TrimRight(answer, "`\n"), "}") { // JSON must stay JSON
		answer += fmt.Sprintf("\n[The describer saw a copy of %dx%d. Only positions in the form [x=, y=] are in the original's pixels; the task locate gives exact ones.]", views[0].Size.X, views[0].Size.Y)
	}
	return answer
}
