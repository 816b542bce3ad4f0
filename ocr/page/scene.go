package page

import (
	"cmp"
	"context"
	"image"
	"math"
	"slices"

	"github.com/dsh-vision/dsh-vision/internal/picture/resample"
)

// FindStrips returns the lines of text in some areas of an image, where no ground
// need be flat and each line may have a slant of its own. It finds rows of like
// shapes, and so misses a character that stands alone.
func FindStrips(ctx context.Context, img *image.RGBA, areas ...image.Rectangle) (strips []Strip, _ error) {
	const mostPixels = 2_000_000
	pixels := 0
	for _, area := range areas {
		pixels += area.Dx() * area.Dy()
	}
	shrink := max(math.Sqrt(float64(pixels)/mostPixels), 1)
	for _, area := range areas {
		area = area.Inset(-2).Intersect(img.Rect)
		part, _ := img.SubImage(area).(*image.RGBA)
		gray := Gray(part)
		if shrink > 1 {
			small := image.NewGray(image.Rect(0, 0, max(int(float64(area.Dx())/shrink), 1), max(int(float64(area.Dy())/shrink), 1)))
			resample.Gray(small, gray)
			gray = small
		}
		for _, r := range bestRows(slices.Concat(findRows(stableShapes(ctx, gray, 0)), findRows(stableShapes(ctx, gray, 255)))) {
			s := r.strip()
			strips = append(strips, Strip{float64(area.Min.X) + s.X*shrink, float64(area.Min.Y) + s.Y*shrink, s.Length * shrink, s.Height * shrink, s.Angle})
		}
	}
	return strips, ctx.Err()
}

// A letter is a shape that keeps its outline as the threshold moves, as print
// does and a shadow does not.
type letter struct {
	box    image.Rectangle
	levels int // for how many thresholds
}

func (l letter) centre() (x, y float64) {
	return float64(l.box.Min.X+l.box.Max.X) / 2, float64(l.box.Min.Y+l.box.Max.Y) / 2
}

// stableShapes returns the letters that are darker than their ground or, with
// a flip of 255, lighter. They are sorted from the left.
func stableShapes(ctx context.Context, gray *image.Gray, flip byte) (letters []letter) {
	const step = 12
	w := gray.Rect.Dx()
	var runs []run
	followed := map[image.Point]int{} // by a pixel of each, the letters of the last threshold
	for threshold := step; threshold < 256 && ctx.Err() == nil; threshold += step {
		runs = runs[:0]
		for y := range gray.Rect.Dy() {
			row := gray.Pix[y*gray.Stride:][:w]
			runs = appendRuns(runs, y, 0, w, func(x int) bool { return int(row[x]^flip) < threshold })
		}
		seeds := make([][]image.Point, gray.Rect.Dy())
		for p := range followed {
			seeds[p.Y] = append(seeds[p.Y], p)
		}
		next := map[image.Point]int{}
		for _, s := range connect(runs, always) {
			if !s.isLetterLike() {
				continue
			}
			at := len(letters)
			for _, r := range s.runs {
				for _, p := range seeds[r.y] {
					if i := followed[p]; p.X >= int(r.x0) && p.X < int(r.x1) && i < at && isSameOutline(letters[i].box, s.box) {
						at = i
					}
				}
			}
			if at == len(letters) {
				letters = append(letters, letter{box: s.box})
			}
			letters[at].levels++
			next[image.Pt(int(s.runs[0].x0), int(s.runs[0].y))] = at
		}
		followed = next
	}
	slices.SortStableFunc(letters, func(a, b letter) int { return cmp.Compare(a.box.Min.X, b.box.Min.X) })
	return letters
}

// isLetterLike allows for a few letters that touch.
func (s shape) isLetterLike() bool {
	w, h := s.box.Dx(), s.box.Dy()
	return h >= 6 && w < 5*h && h < 12*w && 8*s.area > w*h && len(s.runs) < (3+3*w/h)*h
}

func isSameOutline(first, now image.Rectangle) bool {
	slack := 2 + first.Dy()/8
	return now.Dx()-first.Dx() <= slack && now.Dy()-first.Dy() <= slack
}

// A row is letters of like height along a straight line.
type row struct {
	letters     []letter
	left, right int
	// The sums for a least-squares line through the letters' centres.
	n, x, y, xx, xy, heights float64
}

func (r *row) add(l letter) {
	if len(r.letters) == 0 {
		r.left, r.right = l.box.Min.X, l.box.Max.X
	}
	x, y := l.centre()
	r.letters, r.left, r.right = append(r.letters, l), min(r.left, l.box.Min.X), max(r.right, l.box.Max.X)
	r.n, r.x, r.y, r.xx, r.xy, r.heights = r.n+1, r.x+x, r.y+y, r.xx+x*x, r.xy+x*y, r.heights+float64(l.box.Dy())
}

// has reports whether a letter is only another threshold's view of the row's last few.
func (r *row) has(l letter) bool {
	return slices.ContainsFunc(r.letters[max(len(r.letters)-4, 0):], func(own letter) bool {
		return -2*gapX(own.box, l.box) > l.box.Dx() || -2*gapX(r.letters[0].box, l.box) > l.box.Dx()
	})
}

func (r *row) height() float64 { return r.heights / r.n }

// slope leans to level while the row is short: tall letters tilt a few.
func (r *row) slope() float64 {
	return (r.xy - r.x*r.y/r.n) / (r.xx - r.x*r.x/r.n + 4*r.height()*r.height())
}

// offset returns how far a point is below the row's line.
func (r *row) offset(x, y float64) float64 { return y - r.y/r.n - r.slope()*(x-r.x/r.n) }

func (r *row) fits(l letter) bool {
	h, own := r.height(), float64(l.box.Dy())
	gap := float64(max(l.box.Min.X-r.right, r.left-l.box.Max.X))
	if l.levels < 2 { // under glare, a word fades; such a letter only lengthens a row that is sure
		return r.n >= 3 && own < 1.5*h && h < 1.5*own && gap < 0.7*h && math.Abs(r.offset(l.centre())) < 0.3*h
	}
	return own < 1.9*h && h < 1.9*own && gap < 1.8*h && math.Abs(r.offset(l.centre())) < 0.45*max(h, own)
}

// findRows grows a row both ways from each of the clearest letters.
func findRows(letters []letter) (rows []row) {
	const mostSeeds = 4000
	seeds := make([]int, len(letters))
	for i := range seeds {
		seeds[i] = i
	}
	slices.SortStableFunc(seeds, func(a, b int) int { return cmp.Compare(letters[b].levels, letters[a].levels) })
	taken := make([]bool, len(letters))
	for _, seed := range seeds[:min(len(seeds), mostSeeds)] {
		if taken[seed] || letters[seed].levels < 2 {
			continue
		}
		var r row
		r.add(letters[seed])
		members := []int{seed}
		for _, way := range []int{1, -1} {
			for i := seed + way; i >= 0 && i < len(letters); i += way {
				if x, reach := letters[i].box.Min.X, int(6*r.height()); x > r.right+reach || x < r.left-reach {
					break
				}
				if taken[i] || !r.fits(letters[i]) {
					continue
				}
				members = append(members, i)
				if letters[i].levels < 2 {
					r.left, r.right = min(r.left, letters[i].box.Min.X), max(r.right, letters[i].box.Max.X)
				} else if !r.has(letters[i]) {
					r.add(letters[i])
				}
			}
		}
		if len(r.letters) >= 2 && float64(r.right-r.left) > 1.3*r.height() {
			rows = append(rows, r)
			for _, i := range members {
				taken[i] = true
			}
		}
	}
	return rows
}

// weight is the evidence that a row is text.
func (r *row) weight() (sum int) {
	for _, l := range r.letters {
		sum += min(l.levels-1, 6)
	}
	return sum
}

// bestRows drops each row that lies mostly in a better one, as the holes in letters do.
func bestRows(rows []row) (best []row) {
	const most, lightest = 300, 7
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(b.weight(), a.weight()) })
	for _, r := range rows {
		covered := 0
		for _, l := range r.letters {
			x, y := l.centre()
			if slices.ContainsFunc(best, func(b row) bool {
				return int(x) >= b.left && int(x) <= b.right && math.Abs(b.offset(x, y)) < 0.55*max(b.height(), r.height()) && b.height() < 4*r.height()
			}) {
				covered++
			}
		}
		if 2*covered < len(r.letters) && r.weight() >= lightest {
			best = append(best, r)
		}
		if len(best) == most {
			break
		}
	}
	return best
}

func (r *row) strip() Strip {
	var tops, bottoms []float64
	for _, l := range r.letters {
		offset, half := r.offset(l.centre()), float64(l.box.Dy())/2
		tops, bottoms = append(tops, offset-half), append(bottoms, offset+half)
	}
	top, bottom := percentile(tops, 8), percentile(bottoms, 92)
	x, angle := float64(r.left+r.right)/2, math.Atan(r.slope())
	if math.Abs(r.slope())*float64(r.right-r.left) < r.height()/4 { // no more than tall letters account for
		angle = 0
	}
	return Strip{x, (top+bottom)/2 - r.offset(x, 0), float64(r.right-r.left)/math.Cos(angle) + 0.8*(bottom-top), 1.4*(bottom-top) + 2, angle}
}
