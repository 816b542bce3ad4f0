// Package measure finds the buttons, fields and panels of a screenshot, and
// gives their boxes and colours. It needs no model.
//
// An interface is drawn as flat surfaces. So the pixels are first parted into
// areas: the surfaces, and the patches that are left between them, such as
// words, borders and photographs. An element is an area with straight sides.
package measure

import (
	"bytes"
	"image"
	"slices"
	"sort"

	"github.com/dsh-vision/dsh-vision/internal/picture"
)

const (
	// shortestRun is how many pixels in a row make a flat run. Fewer are the soft edge of something.
	shortestRun = 4
	// thickness is the side of the square that a surface must have room for. A border has none.
	thickness = 6
	// longOverlap is how far runs of slightly different colours must touch to be one
	// gradient. The soft pixels of a rounded corner touch for less.
	longOverlap = 8
)

// Screen is an image that has been parted into areas.
type Screen struct {
	img *image.RGBA
	// noise is how far the pixels of a flat colour may differ.
	noise int

	runs  []run
	rows  []int // the index of each row's first run, and then len(runs)
	areas []area
}

// run is a stretch of a row: one flat colour, or all that lies between two of those.
type run struct {
	from, to int32
	// area is another run of its area while they are being joined, and then an index into areas.
	area   int32
	colour Colour // zero unless it is flat
	// depth is how many rows of its area lie on top of one another here, up to thickness.
	depth uint8
}

type area struct {
	box       image.Rectangle
	isSurface bool
	pixels    int
	// hull counts each row from its first pixel to its last, so it takes in what the area holds.
	hull int

	colour Colour // that most of it has
	lead   int    // of that colour, in the Boyer-Moore vote
	right  int    // where its last run ended
}

// NewScreen parts a picture into areas. A lossy one is first cleaned of its noise, in place.
func NewScreen(still picture.Still) *Screen { return newScreen(still, still.Rect) }

// NewScreenAround is NewScreen for a caller who asks only about one point. It cleans only what is near that.
func NewScreenAround(still picture.Still, at image.Point) *Screen {
	const longestButton, tallestButton = 400, 120
	reach := image.Pt(max(still.Rect.Dx()/4, longestButton), max(still.Rect.Dy()/8, tallestButton))
	return newScreen(still, image.Rectangle{Min: at.Sub(reach), Max: at.Add(reach)}.Intersect(still.Rect))
}

func newScreen(still picture.Still, clean image.Rectangle) *Screen {
	img := still.RGBA
	s := &Screen{img: img, noise: 1} // Chromium dithers its gradients
	if still.Lossy {
		removeRinging(img, clean)
		s.noise = 4
	}
	s.runs = make([]run, 0, 32*img.Rect.Dy())
	s.findRuns()
	s.joinFlatRuns()
	isSurface := make([]bool, len(s.runs))
	for i, r := range s.runs {
		if r.depth == thickness {
			isSurface[s.root(int32(i))] = true
		}
	}
	for i := range s.runs {
		isSurface[i] = isSurface[s.root(int32(i))]
	}
	s.eachTouch(func(a, b int32, _ int) {
		if !isSurface[a] && !isSurface[b] {
			s.join(a, b)
		}
	})
	s.sumUp(isSurface)
	return s
}

func (s *Screen) findRuns() {
	width := s.img.Rect.Dx()
	for y := range s.img.Rect.Dy() {
		first, row := len(s.runs), s.img.Pix[y*s.img.Stride:][:4*width]
		s.rows = append(s.rows, first)
		if y > 0 && bytes.Equal(row, s.img.Pix[(y-1)*s.img.Stride:][:4*width]) {
			for _, above := range s.runs[s.rows[y-1]:first] {
				above.area = int32(len(s.runs))
				s.runs = append(s.runs, above)
			}
			continue
		}
		for x := 0; x < width; {
			_, end := stretch(row, x, s.noise)
			next := run{from: int32(x), to: int32(end), area: int32(len(s.runs))}
			switch last := len(s.runs) - 1; {
			case end-x >= shortestRun:
				next.colour = ColourAt(s.img, image.Pt((x+end)/2, y))
				s.runs = append(s.runs, next)
			case last >= first && s.runs[last].colour == 0:
				s.runs[last].to = next.to
			default:
				s.runs = append(s.runs, next)
			}
			x = end
		}
	}
	s.rows = append(s.rows, len(s.runs))
}

// eachTouch calls visit for each pair of runs that touch, from the top, with
// how far they overlap. That is zero at a corner, and negative side by side.
func (s *Screen) eachTouch(visit func(a, b int32, overlap int)) {
	for y := range len(s.rows) - 1 {
		above := s.rows[max(y-1, 0)]
		for b := s.rows[y]; b < s.rows[y+1]; b++ {
			if b > s.rows[y] {
				visit(int32(b-1), int32(b), -1)
			}
			for above < s.rows[y] && s.runs[above].to < s.runs[b].from {
				above++
			}
			for a := above; a < s.rows[y] && s.runs[a].from <= s.runs[b].to; a++ {
				visit(int32(a), int32(b), int(min(s.runs[a].to, s.runs[b].to)-max(s.runs[a].from, s.runs[b].from)))
			}
		}
	}
}

func (s *Screen) joinFlatRuns() {
	s.eachTouch(func(i, j int32, overlap int) {
		a, b := &s.runs[i], &s.runs[j]
		if a.colour == 0 || b.colour == 0 || overlap == 0 {
			return
		}
		step := a.colour.Distance(b.colour)
		if step >= s.noise && (step > s.noise+1 || overlap > 0 && overlap < longOverlap) {
			return
		}
		s.join(i, j)
		if overlap >= thickness {
			b.depth = max(b.depth, min(max(a.depth, 1)+1, thickness))
		}
	})
}

func (s *Screen) root(i int32) int32 {
	for s.runs[i].area != i {
		s.runs[i].area = s.runs[s.runs[i].area].area
		i = s.runs[i].area
	}
	return i
}

// join makes the earlier root the root of both, so a run always points to an earlier one.
func (s *Screen) join(a, b int32) {
	a, b = s.root(a), s.root(b)
	s.runs[max(a, b)].area = min(a, b)
}

func (s *Screen) sumUp(isSurface []bool) {
	for y := range len(s.rows) - 1 {
		for i := s.rows[y]; i < s.rows[y+1]; i++ {
			r := &s.runs[i]
			if int(r.area) == i {
				r.area = int32(len(s.areas))
				s.areas = append(s.areas, area{isSurface: isSurface[i]})
			} else {
				r.area = s.runs[r.area].area
			}
			s.areas[r.area].add(*r, y)
		}
	}
	s.areas = slices.Clip(s.areas)
}

func (a *area) add(r run, y int) {
	from, to := int(r.from), int(r.to)
	if a.box.Max.Y <= y {
		a.right = from
	}
	a.box = a.box.Union(image.Rect(from, y, to, y+1))
	a.pixels += to - from
	a.hull += to - a.right
	a.right = to
	switch {
	case r.colour == a.colour:
		a.lead += to - from
	case a.lead < to-from:
		a.colour, a.lead = r.colour, to-from-a.lead
	default:
		a.lead -= to - from
	}
}

// areaAt returns the area of a pixel, or nil outside the image.
func (s *Screen) areaAt(p image.Point) *area {
	if !p.In(s.img.Rect) {
		return nil
	}
	row := s.runs[s.rows[p.Y]:s.rows[p.Y+1]]
	return &s.areas[row[sort.Search(len(row), func(i int) bool { return int(row[i].to) > p.X })].area]
}
