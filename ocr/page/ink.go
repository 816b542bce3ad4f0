package page

import (
	"image"
	"math"

	"github.com/dsh-vision/dsh-vision/internal/picture/resample"
)

// inkMap returns each pixel's contrast with the ground nearest to it, so that
// dark themes, buttons and mixed panes all look alike. Pixels far from any
// ground, as in a photo, are compared with the local median.
func inkMap(img *image.RGBA, grounds []shape) *image.Gray {
	const reach, softest = 20, 10
	w, h := img.Rect.Dx(), img.Rect.Dy()
	isGround := mask(img.Rect, grounds)
	// seek returns the distance to a ground, in steps of one direction.
	seek := func(at, step, room int) int {
		for d := 1; d <= min(room, reach); d++ {
			if isGround[at+d*step] {
				return d
			}
		}
		return reach + 1
	}

	ink := image.NewGray(img.Rect)
	var median *image.Gray
	var seen []sighting
	for y := range h {
		for x, ground := range isGround[y*w:][:w] {
			if ground {
				continue
			}
			at, c := y*w+x, pixel(img, x, y)
			left, right, up, down := seek(at, -1, x), seek(at, 1, w-1-x), seek(at, -w, y), seek(at, w, h-1-y)
			switch {
			case min(left, right, up, down) > reach:
				if median == nil {
					median = localMedian(Gray(img))
				}
				ink.Pix[at] = byte(abs(c.luma() - int(median.Pix[at])))
			case left+right <= softest && blends(pixel(img, x-left, y), c, pixel(img, x+right, y)):
			case up+down <= softest && blends(pixel(img, x, y-up), c, pixel(img, x, y+down)):
			default:
				seen = seen[:0]
				for _, way := range [...]image.Point{{-left, 0}, {right, 0}, {0, -up}, {0, down}} {
					if d := abs(way.X + way.Y); d <= reach {
						seen = append(seen, sighting{pixel(img, x+way.X, y+way.Y), d})
					}
				}
				ink.Pix[at] = byte(c.contrast(groundAt(img, x, y, seen)))
			}
		}
	}
	return ink
}

// A sighting is a ground seen from a pixel, in one direction.
type sighting struct {
	colour   rgb
	distance int
}

// groundAt returns the nearest ground, unless another is what surrounds the
// pixel: beside a button, JPEG's ringing can push a label's own ground farther off.
func groundAt(img *image.RGBA, x, y int, seen []sighting) rgb {
	best := seen[0]
	for _, s := range seen[1:] {
		if s.distance < best.distance {
			best = s
		}
	}
	support := func(colour rgb) (count int) {
		around := image.Rect(x-4, y-4, x+5, y+5).Intersect(img.Rect)
		for y := around.Min.Y; y < around.Max.Y; y += 2 {
			for x := around.Min.X; x < around.Max.X; x += 2 {
				if pixel(img, x, y).contrast(colour) < faintest {
					count++
				}
			}
		}
		return count
	}
	for _, s := range seen {
		if s.colour != best.colour && s.colour.contrast(best.colour) > faintest && support(s.colour) > 2*support(best.colour) {
			best = s
		}
	}
	return best.colour
}

// blends reports whether c is only the soft edge between two grounds.
func blends(a, c, b rgb) bool {
	apart := a.contrast(b)
	return apart > faintest && a.contrast(c)+c.contrast(b) <= apart+faintest
}

// Gray returns an image's brightness, with its origin at zero.
func Gray(img *image.RGBA) *image.Gray {
	gray := image.NewGray(image.Rectangle{Max: img.Rect.Size()})
	for y := range img.Rect.Dy() {
		for x := range img.Rect.Dx() {
			gray.Pix[y*gray.Stride+x] = byte(pixel(img, x, y).luma())
		}
	}
	return gray
}

// localMedian returns the shade of the paper, or the screen, around each pixel.
func localMedian(gray *image.Gray) *image.Gray {
	return localShade(gray, max(16, min(gray.Rect.Dx(), gray.Rect.Dy())/40), 50)
}

// localShade returns a percentile of the pixels within a block and a half of each.
func localShade(gray *image.Gray, block, percent int) *image.Gray {
	size := gray.Rect.Size()
	coarse := image.NewGray(image.Rect(0, 0, size.X/block+1, size.Y/block+1))
	for i := range coarse.Pix {
		centre := image.Pt((2*(i%coarse.Stride)+1)*size.X/(2*coarse.Rect.Dx()), (2*(i/coarse.Stride)+1)*size.Y/(2*coarse.Rect.Dy()))
		window := image.Rectangle{centre, centre}.Inset(-block * 3 / 2).Intersect(gray.Rect)
		var counts [256]int
		samples, step := 0, block/6
		for y := window.Min.Y; y < window.Max.Y; y += step {
			for x := window.Min.X; x < window.Max.X; x += step {
				counts[gray.Pix[y*gray.Stride+x]]++
				samples++
			}
		}
		for below := counts[0]; 100*below < percent*samples; below += counts[coarse.Pix[i]] {
			coarse.Pix[i]++
		}
	}
	median := image.NewGray(gray.Rect)
	resample.Gray(median, coarse)
	return median
}

// skew returns the slope of a page's lines: the one at which the feet of its
// marks fall into the fewest rows. It is zero unless that is clearly better.
func skew(marks []shape, typical int) float64 {
	const steepest, step = 0.2, 0.002
	var feet []image.Point
	var bounds image.Rectangle
	for _, m := range marks {
		if h := m.box.Dy(); 2*h > typical && h < 2*typical && len(feet) < 2000 {
			feet, bounds = append(feet, image.Pt((m.box.Min.X+m.box.Max.X)/2, m.box.Max.Y)), bounds.Union(m.box)
		}
	}
	if len(feet) < 12 {
		return 0
	}
	bin, slack := max(float64(typical)/6, 1), steepest*float64(bounds.Max.X)+1
	rows := make([]int, int((float64(bounds.Max.Y)+2*slack)/bin)+2)
	order := func(slope float64) (score int) {
		clear(rows)
		for _, foot := range feet {
			row := int((float64(foot.Y) - slope*float64(foot.X) + slack) / bin)
			score += 2*rows[row] + rows[row+1] + rows[max(row-1, 0)]
			rows[row]++
		}
		return score
	}
	best, bestScore := 0.0, order(0)*6/5
	for slope := -steepest; slope < steepest; slope += step {
		if score := order(slope); score > bestScore {
			best, bestScore = slope, score
		}
	}
	return best
}

// level turns an ink map so that lines of the given slope become horizontal.
func level(ink *image.Gray, slope float64) (*image.Gray, frame) {
	sin, cos := math.Sincos(math.Atan(slope))
	w, h := float64(ink.Rect.Dx()), float64(ink.Rect.Dy())
	size := image.Pt(int(w*cos+h*math.Abs(sin)), int(h*cos+w*math.Abs(sin)))
	f := frame{zoom: 1, angle: math.Atan(slope)}.anchored(size.Div(2), w/2, h/2)
	turned := image.NewGray(image.Rectangle{Max: size})
	for y := range size.Y {
		fromX, fromY := f.point(image.Pt(0, y))
		for x := range size.X {
			turned.Pix[y*turned.Stride+x] = byte(sample(ink, fromX+float64(x)*cos, fromY+float64(x)*sin))
		}
	}
	return turned, f
}

// sample interpolates the ink at a point. Pixel centres are at whole numbers.
func sample(ink *image.Gray, x, y float64) float64 {
	left, top := math.Floor(x), math.Floor(y)
	at := func(dx, dy int) float64 { return float64(ink.GrayAt(int(left)+dx, int(top)+dy).Y) }
	fx, fy := x-left, y-top
	return (at(0, 0)*(1-fx)+at(1, 0)*fx)*(1-fy) + (at(0, 1)*(1-fx)+at(1, 1)*fx)*fy
}
