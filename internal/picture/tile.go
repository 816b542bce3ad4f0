package picture

import "image"

// maxTiles bounds what one image can cost. A longer image gets longer tiles,
// which are then scaled down.
const maxTiles = 48

// needsTiles reports whether an image is longer than any single screen, and
// would lose too much by being scaled to longEdge.
func needsTiles(size image.Point, longEdge int) bool {
	long, short := max(size.X, size.Y), min(size.X, size.Y)
	return 2*long > 5*short && 4*long > 5*longEdge
}

func tileLength(size image.Point, longEdge int) int {
	long, short := max(size.X, size.Y), min(size.X, size.Y)
	return max(longEdge, short, long*3/2/(maxTiles-1)+3) // a cut can take a third off
}

// Tiles cuts an image across its long side into pieces of at most length, in
// reading order. Each cut goes through the widest blank band near a piece's
// end, so no line of text is split, and the pieces need not overlap.
func Tiles(img *image.RGBA, length int) []image.Rectangle {
	turn := orientation{transpose: img.Rect.Dx() > img.Rect.Dy()}
	size, along, across := turn.swap(img.Rect.Size()), img.Stride, 4
	if turn.transpose {
		along, across = across, along
	}
	// edges counts the changes of shade on a line. Borders that run the whole
	// length add the same number to every line.
	edges := func(line int) (count int) {
		const visible = 16
		previous := luma(img.Pix[line*along:])
		for i := range size.X {
			shade := luma(img.Pix[line*along+i*across:])
			if distance(shade, previous) > visible {
				count++
			}
			previous = shade
		}
		return count
	}

	var tiles []image.Rectangle
	for start := 0; start < size.Y; {
		end := size.Y
		if left := size.Y - start; left > length {
			last := start + min(length, left-length/8) // leave no sliver
			end = quietest(last-length/3, last, edges)
		}
		tiles = append(tiles, image.Rectangle{Min: turn.swap(image.Pt(0, start)), Max: turn.swap(image.Pt(size.X, end))})
		start = end
	}
	return tiles
}

// quietest returns the middle of the longest run of lines with the fewest edges.
func quietest(first, last int, edges func(line int) int) int {
	cut, fewest, longest, run := last, edges(last), 0, 0
	for line := first; line <= last; line++ {
		switch count := edges(line); {
		case count < fewest:
			fewest, longest, run = count, 0, 1
		case count == fewest:
			run++
		default:
			run = 0
		}
		if run > 0 && run >= longest {
			cut, longest = line-run/2, run
		}
	}
	return cut
}
