package picture

import "image"

// printed is what the upright strokes of an image say of its text.
type printed struct {
	xHeight int               // the usual height of a stroke, which is that of a small letter; zero: there is none
	rows    []image.Rectangle // the whole image, cut between lines of text
	inRows  bool              // most strokes are in rows, as in a table or a terminal and not in a photograph
}

func measurePrint(img *image.RGBA) printed {
	const contrast, shortest, longest = 40, 4, 100 // a longer stroke is a border
	size, l := img.Rect.Size(), linesOf(img)
	var heights [longest + 1]int
	open := make([]int, size.X)  // the height so far of the stroke in each column
	ink := make([]int, size.Y+1) // the strokes that begin on each line, less those that have just ended
	for y := range size.Y + 1 {
		for x := 1; x < size.X; x++ {
			if y < size.Y && distance(l.shade(y, x), l.shade(y, x-1)) > contrast {
				open[x]++
				continue
			}
			if height := open[x]; height > 0 && height <= longest {
				heights[height]++
				ink[y-height]++
				ink[y]--
			}
			open[x] = 0
		}
	}
	for y := range size.Y {
		ink[y+1] += ink[y]
	}
	p := printed{xHeight: medianLength(heights[:], shortest)}
	p.findRows(ink, size)
	return p
}

// medianLength weighs each stroke by its length, since curves break into many short
// ones, but only up to a point, or the borders of cells would outweigh their text.
func medianLength(counts []int, shortest int) int {
	const heaviest = 10
	total := 0
	for length := shortest; length < len(counts); length++ {
		total += min(length, heaviest) * counts[length]
	}
	for length, sum := shortest, 0; total > 0; length++ {
		sum += min(length, heaviest) * counts[length]
		if 2*sum >= total {
			return length
		}
	}
	return 0
}

func (p *printed) findRows(ink []int, size image.Point) {
	type band struct{ top, bottom, ink int }
	var bands []band
	for y, count := range ink {
		if count == 0 {
			continue
		}
		if len(bands) == 0 || bands[len(bands)-1].bottom < y {
			bands = append(bands, band{top: y})
		}
		last := &bands[len(bands)-1]
		last.bottom = y + 1
		last.ink += count
	}
	const tallestRow = 200
	top, balance := 0, 0
	for i, b := range bands {
		if b.bottom-b.top <= tallestRow {
			balance += b.ink
		} else {
			balance -= b.ink
		}
		if i == 0 {
			continue
		}
		above := bands[i-1]
		isAccent := min(b.bottom-b.top, above.bottom-above.top) < p.xHeight/2 && b.top-above.bottom <= p.xHeight/2
		if !isAccent {
			cut := (above.bottom + b.top) / 2
			p.rows = append(p.rows, image.Rect(0, top, size.X, cut))
			top = cut
		}
	}
	p.rows = append(p.rows, image.Rect(0, top, size.X, size.Y))
	p.inRows = balance > 0
}

// legibleAt reports whether the text can still be read when it is scaled.
func (p printed) legibleAt(scale float64) bool {
	const leastXHeight = 5
	return p.xHeight == 0 || float64(p.xHeight)*scale >= leastXHeight
}
