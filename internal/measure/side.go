package measure

import (
	"image"
	"math"
	"slices"
)

// deepestBorder is how far from an area its edge is looked for.
const deepestBorder = 16

// side is a few pixels along the middle of one side of a box, clear of its
// corners, and the direction that leads out of it.
type side struct {
	points  []image.Point
	outward image.Point
}

// sidesOf returns a box's top, right, bottom and left.
func sidesOf(box image.Rectangle) [4]side {
	const samples = 15
	sides := [4]side{{outward: image.Pt(0, -1)}, {outward: image.Pt(1, 0)}, {outward: image.Pt(0, 1)}, {outward: image.Pt(-1, 0)}}
	// No corner is rounded by more than half of the shorter side.
	margin := min(box.Dx(), box.Dy()) / 3
	for i := range samples {
		x := box.Min.X + margin + i*(box.Dx()-2*margin-1)/(samples-1)
		y := box.Min.Y + margin + i*(box.Dy()-2*margin-1)/(samples-1)
		for j, p := range []image.Point{{x, box.Min.Y}, {box.Max.X - 1, y}, {x, box.Max.Y - 1}, {box.Min.X, y}} {
			sides[j].points = append(sides[j].points, p)
		}
	}
	return sides
}

// share returns how many of a side's points pass a test, when they are moved outward by offset.
func (d side) share(offset int, test func(image.Point) bool) float64 {
	passed := 0
	for _, p := range d.points {
		if test(p.Add(d.outward.Mul(offset))) {
			passed++
		}
	}
	return float64(passed) / float64(len(d.points))
}

// colourAlong returns the usual colour of a side that is moved outward by offset.
func (s *Screen) colourAlong(d side, offset int) Colour {
	colours := make([]Colour, len(d.points))
	for i, p := range d.points {
		colours[i] = ColourAt(s.img, p.Add(d.outward.Mul(offset)))
	}
	return median(colours)
}

// edge is what lies beyond one side of a surface.
type edge struct {
	// reach is how far the element goes on, and the last of that is its border.
	reach, border int
	colour        Colour // of the border
	outside       Colour
	// fades is true if the colour goes on changing beyond the border.
	fades bool
}

// edgeBeyond follows the colours from a surface out to the next one. The element
// ends at the last sharp step: a border has two, and a shadow fades after the first.
func (s *Screen) edgeBeyond(d side, own *area) edge {
	colours, steps := []Colour{s.colourAlong(d, 0)}, []int(nil)
	for offset := 1; offset <= deepestBorder; offset++ {
		colours = append(colours, s.colourAlong(d, offset))
		steps = append(steps, colours[offset].Distance(colours[offset-1]))
		arrived := d.share(offset, func(p image.Point) bool {
			other := s.areaAt(p)
			// A thick border is a surface too, but one that hugs the element.
			return other == nil || other != own && other.isSurface && !other.box.In(own.box.Inset(-deepestBorder))
		})
		if arrived > 0.5 {
			break
		}
	}
	sharpest := slices.Max(steps)
	if sharpest <= s.noise {
		return edge{outside: colours[len(steps)]}
	}
	first := slices.IndexFunc(steps, func(step int) bool { return step > s.noise && 25*step >= sharpest })
	last := s.lastStep(colours, steps, first)
	// An inset shadow darkens towards the border.
	for inner := first + 1; inner <= slices.Index(steps, sharpest) && inner <= thickness && steps[last] < sharpest && steps[inner] > 0; inner++ {
		if outer := s.lastStep(colours, steps, inner); steps[outer] == sharpest {
			first, last = inner, outer
		}
	}
	inside, band, outside := colours[first], colours[(first+last)/2+1], colours[last+1]
	switch {
	case last == first:
		return edge{reach: first, outside: outside}
	case last == first+1 && band.isBetween(inside, outside) && band.Distance(inside) > band.Distance(outside): // a soft edge
		return edge{reach: first, outside: outside}
	case last == first+1 && band.isBetween(inside, outside):
		return edge{reach: last, outside: outside}
	}
	return edge{reach: last, border: last - first, colour: band, outside: outside, fades: 2*outside.Distance(colours[len(steps)]) > steps[last]}
}

// lastStep returns the step that ends a border which begins with the first one.
// A border has one colour, but for a soft pixel at each end.
func (s *Screen) lastStep(colours []Colour, steps []int, first int) int {
	last := first
	for i := first + 1; i < len(steps); i++ {
		band := colours[first+1 : i+1]
		differs := func(c Colour) bool { return c.Distance(band[1]) > s.noise || c.Distance(colours[first]) <= s.noise }
		if len(band) > 2 && slices.ContainsFunc(band[1:len(band)-1], differs) {
			break
		}
		endsFlatBand := len(band) > 1 && band[0] == band[len(band)-1] && steps[i] > 3*s.noise
		if 5*steps[i] >= 2*slices.Max(steps) || endsFlatBand {
			last = i
		}
	}
	return last
}

// edgeWithin returns how deep inside a patch its edge lies, past any shadow,
// and whether that edge runs along the whole side.
func (s *Screen) edgeWithin(d side, deepest int) (depth int, straight bool) {
	steps := make([]int, deepest)
	for i := range steps {
		steps[i] = s.colourAlong(d, -i).Distance(s.colourAlong(d, 1-i))
	}
	if d.share(1, func(p image.Point) bool { return !p.In(s.img.Rect) }) == 1 {
		return 0, true
	}
	sharpest := slices.Max(steps)
	depth = slices.IndexFunc(steps, func(step int) bool { return 5*step >= 2*sharpest })
	outside := s.colourAlong(d, 1-depth)
	stands := func(p image.Point) bool {
		return 3*max(ColourAt(s.img, p).Distance(outside), ColourAt(s.img, p.Sub(d.outward)).Distance(outside)) > steps[depth]
	}
	return depth, sharpest > 3*s.noise && d.share(-depth, stands) > 0.9
}

func grown(box image.Rectangle, by [4]int) image.Rectangle {
	return image.Rectangle{Min: box.Min.Sub(image.Pt(by[3], by[0])), Max: box.Max.Add(image.Pt(by[1], by[2]))}
}

// borderWithin returns the border that a box has on all four sides, if it has one.
func (s *Screen) borderWithin(box image.Rectangle) (width int, colour Colour) {
	colour = s.colourAlong(sidesOf(box)[0], 0)
	for ; width < deepestBorder/2; width++ {
		sides := sidesOf(box.Inset(width))
		same := 0
		for _, d := range sides {
			if s.colourAlong(d, 0).Distance(colour) <= s.noise {
				same++
			}
		}
		if same == 0 {
			return width, colour
		}
		if same < len(sides) {
			break
		}
	}
	return 0, 0
}

// radius returns how much two or more of a box's corners are rounded.
func (s *Screen) radius(box image.Rectangle) int {
	sides, last := sidesOf(box), box.Max.Sub(image.Pt(1, 1))
	most := min(box.Dx(), box.Dy()) / 2
	radii := []int{
		s.cornerRadius(box.Min, image.Pt(1, 1), sides[0], most),
		s.cornerRadius(image.Pt(last.X, box.Min.Y), image.Pt(-1, 1), sides[0], most),
		s.cornerRadius(image.Pt(box.Min.X, last.Y), image.Pt(1, -1), sides[2], most),
		s.cornerRadius(last, image.Pt(-1, -1), sides[2], most),
	}
	slices.Sort(radii)
	return radii[2]
}

// cornerRadius works from the area that a corner lacks, which soft pixels give to a fraction.
func (s *Screen) cornerRadius(corner, inward image.Point, rim side, most int) int {
	outside := ColourAt(s.img, corner.Sub(inward))
	contrast := float64(s.colourAlong(rim, 0).Distance(outside))
	if contrast <= float64(2*s.noise) {
		return 0
	}
	lacking, across, down := 0.0, 0, 0
	for row := range most {
		column := 0
		for ; column < most; column++ {
			covered := min(float64(ColourAt(s.img, corner.Add(image.Pt(column*inward.X, row*inward.Y))).Distance(outside))/contrast, 1)
			lacking += 1 - covered
			if covered > 0.4 {
				break
			}
		}
		if column == 0 {
			break
		}
		across, down = max(across, column), row+1
	}
	if isRound := max(across, down) < most && 2*min(across, down)+1 >= max(across, down); !isRound {
		return 0
	}
	return min(int(math.Round(math.Sqrt(lacking/(1-math.Pi/4)))), most)
}
