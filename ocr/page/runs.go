package page

import "image"

// run is a stretch of one row of pixels, from x0 up to x1.
type run struct{ y, x0, x1 int32 }

func (r run) length() int { return int(r.x1 - r.x0) }

func (r run) bounds() image.Rectangle {
	return image.Rect(int(r.x0), int(r.y), int(r.x1), int(r.y)+1)
}

// shape is a set of connected runs.
type shape struct {
	runs []run
	box  image.Rectangle
	area int
}

func (s *shape) add(r run) {
	s.runs, s.box, s.area = append(s.runs, r), s.box.Union(r.bounds()), s.area+r.length()
}

// mask returns, row by row, whether each pixel of an image is in any of the shapes.
func mask(bounds image.Rectangle, shapes []shape) []bool {
	in := make([]bool, bounds.Dx()*bounds.Dy())
	for _, s := range shapes {
		for _, r := range s.runs {
			row := in[int(r.y)*bounds.Dx():][r.x0:r.x1]
			for x := range row {
				row[x] = true
			}
		}
	}
	return in
}

// sets is a union-find structure over the integers below its length.
type sets []int32

func newSets(n int) sets {
	s := make(sets, n)
	for i := range s {
		s[i] = int32(i)
	}
	return s
}

func (s sets) find(i int) int {
	for int(s[i]) != i {
		s[i] = s[s[i]]
		i = int(s[i])
	}
	return i
}

func (s sets) join(a, b int) {
	a, b = s.find(a), s.find(b)
	s[max(a, b)] = int32(min(a, b))
}

// number gives each element the number of its set, and counts the sets.
func (s sets) number() (numbers []int32, count int) {
	numbers = make([]int32, len(s))
	for i := range s {
		if root := s.find(i); root == i {
			numbers[i] = int32(count)
			count++
		} else {
			numbers[i] = numbers[root]
		}
	}
	return numbers, count
}

// connect gathers runs, given in reading order, into shapes. Runs that meet,
// even at a corner, are joined if linked allows it.
func connect(runs []run, linked func(above, below run) bool) []shape {
	joined := newSets(len(runs))
	first := 0 // the first run of the row above that can still meet anything
	for i, below := range runs {
		for runs[first].y < below.y-1 || runs[first].y < below.y && runs[first].x1 < below.x0 {
			first++
		}
		for j := first; runs[j].y < below.y && runs[j].x0 <= below.x1; j++ {
			if linked(runs[j], below) {
				joined.join(i, j)
			}
		}
	}
	numbers, count := joined.number()
	shapes, sizes := make([]shape, count), make([]int, count)
	for _, n := range numbers {
		sizes[n]++
	}
	pool := make([]run, len(runs))
	for n, size := range sizes {
		shapes[n].runs, pool = pool[:0:size], pool[size:]
	}
	for i, r := range runs {
		shapes[numbers[i]].add(r)
	}
	return shapes
}

func always(_, _ run) bool { return true }

// appendRuns adds the stretches of row y, from x0 up to x1, where on holds.
func appendRuns(runs []run, y, x0, x1 int, on func(x int) bool) []run {
	for x := x0; x < x1; x++ {
		if !on(x) {
			continue
		}
		start := x
		for x < x1 && on(x) {
			x++
		}
		runs = append(runs, run{int32(y), int32(start), int32(x)})
	}
	return runs
}

// covered counts a shape's pixels inside a rectangle.
func (s shape) covered(within image.Rectangle) (pixels int) {
	for _, r := range s.runs {
		pixels += r.bounds().Intersect(within).Dx()
	}
	return pixels
}

func abs(n int) int { return max(n, -n) }
