package picture

import "image"

// maxTiles bounds what one image can cost. A longer image gets longer tiles,
// which are then scaled down.
const maxTiles = 48

// isPage reports whether an image is taller than any single screen, and would
// lose too much by being scaled. Services shrink what is past the usual long
// edge, so a larger longEdge does not spare a page its tiles.
func isPage(size image.Point, longEdge int) bool {
	return 2*size.Y > 5*size.X && 4*size.Y > 5*min(longEdge, usualLongEdge)
}

func tileLength(size image.Point, longEdge int) int {
	return max(min(longEdge, usualLongEdge), size.X, size.Y*3/2/(maxTiles-1)+3) // a cut can take a third off
}

func columnLength(size image.Point, longEdge int) int {
	return max(longEdge*3/2, size.Y, size.X*3/2/(maxTiles-2)+3)
}

// Tiles cuts an image into pieces of its full width and at most length high,
// from the top. Each cut follows a table's rule or the widest blank band near a
// piece's end, so no line or row is split, and the pieces need not overlap.
func Tiles(img *image.RGBA, length int) []image.Rectangle {
	return split(img.Rect.Size(), length, linesOf(img))
}

// columns is like [Tiles] for pieces of the full height, from the left.
func columns(img *image.RGBA, length int) []image.Rectangle {
	turn := orientation{transpose: true}
	pieces := split(turn.swap(img.Rect.Size()), length, columnsOf(img))
	for i, piece := range pieces {
		pieces[i] = image.Rectangle{Min: turn.swap(piece.Min), Max: turn.swap(piece.Max)}
	}
	return pieces
}

func split(size image.Point, length int, l lines) []image.Rectangle {
	var pieces []image.Rectangle
	for start := 0; start < size.Y; {
		end := size.Y
		if left := size.Y - start; left > length {
			last := start + min(length, left-length/8) // leave no sliver
			end = l.bestCut(last-length/3, last)
		}
		pieces = append(pieces, image.Rect(0, start, size.X, end))
		start = end
	}
	return pieces
}

// lines is an image's rows of pixels, or its columns.
type lines struct {
	pix                 []byte
	nextLine, nextPixel int
	length              int
	ruleShare           float64 // how much of a line a rule covers; a letter can cover most of a row's height
}

func linesOf(img *image.RGBA) lines { return lines{img.Pix, img.Stride, 4, img.Rect.Dx(), 0.4} }

func columnsOf(img *image.RGBA) lines { return lines{img.Pix, 4, img.Stride, img.Rect.Dy(), 0.9} }

func (l lines) shade(line, i int) int { return luma(l.pix[line*l.nextLine+i*l.nextPixel:]) }

// edges counts the changes of shade on a line. Borders that run the whole
// length add the same number to every line.
func (l lines) edges(line int) (count int) {
	const visible = 16
	previous := l.shade(line, 0)
	for i := range l.length {
		shade := l.shade(line, i)
		if distance(shade, previous) > visible {
			count++
		}
		previous = shade
	}
	return count
}

// changed returns the share of two lines that differs, however faintly.
func (l lines) changed(a, b int) float64 {
	const faint = 3
	count := 0
	for i := range l.length {
		if distance(l.shade(a, i), l.shade(b, i)) > faint {
			count++
		}
	}
	return float64(count) / float64(l.length)
}

// bestCut chooses among the lines with the fewest edges: the last at which a
// rule or a stripe begins, or else the middle of their longest run.
func (l lines) bestCut(first, last int) int {
	cut, fewest, longest, run, rule := last, l.edges(last), 0, 0, 0
	for line := first; line <= last; line++ {
		switch count := l.edges(line); {
		case count < fewest:
			fewest, longest, run, rule = count, 0, 1, 0
		case count == fewest:
			run++
		default:
			run = 0
		}
		if run > 0 && run >= longest {
			cut, longest = line-run/2, run
		}
		if run > 1 && l.changed(line-1, line) > l.ruleShare {
			rule = line
		}
	}
	if rule > 0 {
		return rule
	}
	return cut
}
