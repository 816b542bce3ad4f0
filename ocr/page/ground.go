package page

import (
	"cmp"
	"image"
	"slices"

	"github.com/dsh-vision/dsh-vision/ocr/layout"
)

// flatStep is the most that neighbours in a flat area differ by. It lets
// gradients, shadows and JPEG's rounding through.
const flatStep = 3

type rgb [3]byte

func pixel(img *image.RGBA, x, y int) rgb { return rgb(img.Pix[y*img.Stride+4*x:]) }

func (c rgb) luma() int { return (77*int(c[0]) + 150*int(c[1]) + 29*int(c[2])) >> 8 }

// step returns the largest difference in any channel.
func (c rgb) step(d rgb) int {
	return max(abs(int(c[0])-int(d[0])), abs(int(c[1])-int(d[1])), abs(int(c[2])-int(d[2])))
}

// contrast leans on brightness, since JPEG and subpixel text both smear hue.
func (c rgb) contrast(d rgb) int { return max(abs(c.luma()-d.luma()), c.step(d)*2/5) }

// findGrounds returns the flat areas that text can sit on: panes, rows,
// bubbles and buttons. The insides of thick strokes are flat too, but are
// neither large nor shaped like a plate.
func findGrounds(img *image.RGBA) []shape {
	const shortest = 3
	var runs []run
	for y := range img.Rect.Dy() {
		start, previous := 0, pixel(img, 0, y)
		for x, width := 1, img.Rect.Dx(); x <= width; x++ {
			if x < width {
				c, before := pixel(img, x, y), previous
				previous = c
				if c == before || c.step(before) <= flatStep {
					continue
				}
			}
			if x-start >= shortest {
				runs = append(runs, run{int32(y), int32(start), int32(x)})
			}
			start = x
		}
	}
	areas := connect(runs, func(above, below run) bool {
		from, to := max(above.x0, below.x0), min(above.x1, below.x1)
		x := int(from+to) / 2
		return from < to && pixel(img, x, int(above.y)).step(pixel(img, x, int(below.y))) <= flatStep
	})
	slices.SortStableFunc(areas, func(a, b shape) int { return cmp.Compare(b.area, a.area) })
	var grounds, fragments []shape
	for i, area := range areas {
		if i == 0 || area.isLarge(areas[0]) || area.isPlate() || area.isBar() {
			grounds = append(grounds, area)
		} else {
			fragments = append(fragments, area)
		}
	}
	return withPlates(img, grounds, fragments)
}

func (s shape) colour(img *image.RGBA) rgb {
	longest := slices.MaxFunc(s.runs, func(a, b run) int { return cmp.Compare(a.length(), b.length()) })
	return pixel(img, int(longest.x0+longest.x1)/2, int(longest.y))
}

func (s shape) isLarge(largest shape) bool {
	long := max(s.box.Dx(), s.box.Dy())
	return long >= 160 && s.area >= 8*long || 4*s.area > largest.area
}

// isBar reports whether an area is a plain rectangle, wider than any stroke.
func (s shape) isBar() bool {
	return min(s.box.Dx(), s.box.Dy()) >= 32 && 20*s.area > 19*s.box.Dx()*s.box.Dy()
}

// isPlate reports whether an area is an oblong or a cell, perhaps rounded, with something on it.
func (s shape) isPlate() bool {
	w, h := s.box.Dx(), s.box.Dy()
	hasHoles := len(s.runs) > h+2
	if !hasHoles || h < 11 || 10*w < 13*h && (w < 24 || 3*s.area < 2*w*h) || 2*s.area < w*h && (w < 2*h || 4*s.area < w*h) {
		return false
	}
	corner := min(h/2, w/3)
	middle := image.Rect(s.box.Min.X+corner, s.box.Min.Y+1, s.box.Max.X-corner, s.box.Min.Y+3)
	return 3*s.covered(middle) >= 4*middle.Dx() && 3*s.covered(middle.Add(image.Pt(0, h-4))) >= 4*middle.Dx()
}

// panes finds the ground at a point.
type panes struct {
	rows  [][]paneRun // each sorted from the left
	boxes []image.Rectangle
	img   *image.RGBA
}

type paneRun struct{ x0, x1, pane int32 }

func indexPanes(img *image.RGBA, grounds []shape) panes {
	p := panes{img: img, rows: make([][]paneRun, img.Rect.Dy())}
	for i, ground := range grounds {
		p.boxes = append(p.boxes, ground.box)
		for _, r := range ground.runs {
			p.rows[r.y] = append(p.rows[r.y], paneRun{r.x0, r.x1, int32(i)})
		}
	}
	for _, row := range p.rows {
		slices.SortFunc(row, func(a, b paneRun) int { return cmp.Compare(a.x0, b.x0) })
	}
	return p
}

// under returns the pane nearest to the middle of a box, along its row.
func (p panes) under(box image.Rectangle) layout.Pane {
	x, y := int32(box.Min.X+box.Max.X)/2, (box.Min.Y+box.Max.Y)/2
	if y < 0 || y >= len(p.rows) || len(p.rows[y]) == 0 {
		return layout.Pane{}
	}
	row := p.rows[y]
	i, _ := slices.BinarySearchFunc(row, x, func(r paneRun, x int32) int { return cmp.Compare(r.x1, x) })
	if i == len(row) || i > 0 && x-row[i-1].x1 < row[i].x0-x {
		i--
	}
	// The colour is taken on the spot, since JPEG can blur two panes into one ground.
	return layout.Pane{Box: p.boxes[row[i].pane], Colour: p.img.RGBAAt(int(min(max(x, row[i].x0+1), row[i].x1-2)), y)}
}
