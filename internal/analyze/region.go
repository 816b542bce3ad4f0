package analyze

import (
	"image"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/internal/picture"
)

// region is a part of an image: a box to crop, or words for the model to follow.
type region struct {
	box   *picture.Region
	words string
}

var (
	onlyNumbers = regexp.MustCompile(`^([-+0-9.,､;%\s()\[\]]|px|[xywh]\s*[=:])*$`)
	number      = regexp.MustCompile(`[-+]?[0-9.]+%?`)
	sideWord    = regexp.MustCompile(`[a-z]+|\p{Han}`)
)

func parseRegion(text string) (region, error) {
	text = strings.TrimSpace(text)
	plain := strings.ToLower(width.Narrow.String(text))
	switch {
	case text == "":
		return region{}, nil
	case onlyNumbers.MatchString(plain):
		box, ok := parseBox(plain)
		if !ok {
			return region{}, message.Errorf("region_invalid", "the region %q is not a part of an image; give x,y,w,h or a point x,y, all in pixels or all in fractions from 0 to 1", text)
		}
		return region{box: &box}, nil
	}
	if box, ok := parseSides(plain); ok {
		return region{box: &box}, nil
	}
	return region{words: text}, nil
}

// parseBox reads a box or a point. Numbers that can all be fractions are, unless "px" says otherwise.
func parseBox(text string) (box picture.Region, ok bool) {
	numbers := number.FindAllString(text, -1)
	if len(numbers) != 4 && len(numbers) != 2 {
		return box, false
	}
	hasFraction := false
	for i, into := range []*float64{&box.X, &box.Y, &box.W, &box.H}[:len(numbers)] {
		digits, percent := strings.CutSuffix(numbers[i], "%")
		value, err := strconv.ParseFloat(digits, 64)
		if err != nil {
			return box, false
		}
		if percent {
			value /= 100
		}
		*into = value
		hasFraction = hasFraction || percent || 0 < value && value < 1
	}
	box.IsPoint = len(numbers) == 2

	const rounding = 0.011 // 0.67 and 0.34 are meant to meet the edge
	fits := box.X >= 0 && box.Y >= 0 && box.X+box.W <= 1+rounding && box.Y+box.H <= 1+rounding
	if box.IsPoint {
		fits = fits && hasFraction
	} else {
		fits = fits && box.X < 1 && box.Y < 1 && box.W > 0 && box.H > 0
	}
	saysPixels := strings.Contains(text, "px")
	box.Pixels = saysPixels || !fits
	// Whether pixels are inside the image is found out later, when its size can be given.
	return box, !box.Pixels || !hasFraction || saysPixels && !strings.Contains(text, "%")
}

// parseSides reads "top right", "the lower half" or "左上角". Each side reaches a
// little past the middle, so that what lies on the middle is whole in one of them.
func parseSides(text string) (box picture.Region, ok bool) {
	const reach = 0.55
	box = picture.Region{W: 1, H: 1}
	centred := false
	for _, word := range sideWord.FindAllString(text, -1) {
		switch word {
		case "top", "upper", "上", "顶":
			box.H = reach
		case "bottom", "lower", "下", "底":
			box.Y, box.H = 1-reach, reach
		case "left", "左":
			box.W = reach
		case "right", "右":
			box.X, box.W = 1-reach, reach
		case "center", "centre", "middle", "中":
			centred = true
		case "the", "half", "corner", "side", "part", "quarter", "hand", "角", "半", "部", "分", "边", "侧", "方", "间", "央", "面":
		default:
			return box, false
		}
	}
	if centred && box.W == 1 {
		box.X, box.W = (1-reach)/2, reach
	}
	if centred && box.H == 1 {
		box.Y, box.H = (1-reach)/2, reach
	}
	return box, box.W < 1 || box.H < 1
}

// in returns the region's pixels in an image of some size: all of them, if it has no box.
func (r region) in(size image.Point) (image.Rectangle, error) {
	if r.box == nil {
		return image.Rectangle{Max: size}, nil
	}
	return r.box.In(size)
}

func (r region) String() string {
	if r.box != nil {
		return r.box.String()
	}
	return r.words
}
