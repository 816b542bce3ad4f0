package picture

import (
	"image"
	"slices"
)

// Layout says how the files that a describer is sent make up the image.
type Layout int

const (
	// Whole is one file that shows the image as it is.
	Whole Layout = iota
	// TopToBottom is consecutive parts of a long image.
	TopToBottom
	// LeftToRight is screens that stand side by side.
	LeftToRight
	// WholeThenParts is a wide image, and then its parts from the left, larger.
	WholeThenParts
	// Wrapped is a wide image in one file or more, from the top. A row that is too
	// long goes on below itself, indented, and a magenta line ends each row.
	Wrapped
	// Frames is an animation's distinct frames or a TIFF's pages, in order. One
	// that would not be legible whole is in several files.
	Frames
)

// mayNeedParts reports whether an image's shape lets [arrange] cut it.
func mayNeedParts(size image.Point, longEdge int) bool {
	return isPage(size, longEdge) || 2*size.X > 3*longEdge && size.X > 2*size.Y || 2*size.Y > 3*longEdge && 2*size.Y > 3*size.X
}

// arrange returns the parts in which an image stays legible at longEdge.
func arrange(img *image.RGBA, longEdge int) ([]*image.RGBA, Layout) {
	size, whole := img.Rect.Size(), []*image.RGBA{img}
	if !mayNeedParts(size, longEdge) {
		return whole, Whole
	}
	if isPage(size, longEdge) {
		return subImages(img, Tiles(img, tileLength(size, longEdge))), TopToBottom
	}
	text := measurePrint(img)
	if text.legibleAt(float64(longEdge)/float64(max(size.X, size.Y))) || size.Y > size.X && !text.inRows {
		return whole, Whole
	}
	if size.Y > size.X {
		return subImages(img, Tiles(img, tileLength(size, longEdge))), TopToBottom
	}
	if screens := findScreens(img); len(screens) > 1 {
		return subImages(img, screens), LeftToRight
	}
	if text.inRows {
		return wrap(img, text, longEdge), Wrapped
	}
	return append(whole, subImages(img, columns(img, columnLength(size, longEdge)))...), WholeThenParts
}

// arrangeEach is [arrange] for frames or pages, within the same bound on cost.
func arrangeEach(pictures []*image.RGBA, longEdge int) (all []*image.RGBA) {
	for _, img := range pictures {
		parts, _ := arrange(img, longEdge)
		all = append(all, parts...)
	}
	if len(all) > maxTiles {
		return pictures
	}
	return all
}

// subImages returns parts of img that share its memory and its coordinates.
func subImages(img *image.RGBA, areas []image.Rectangle) []*image.RGBA {
	parts := make([]*image.RGBA, len(areas))
	for i, area := range areas {
		parts[i], _ = img.SubImage(area).(*image.RGBA)
	}
	return parts
}

// findScreens cuts a capture of several monitors where they meet: at a
// monitor's width, where the ground changes nearly all the way down.
func findScreens(img *image.RGBA) []image.Rectangle {
	const leastWidth, leastHeight, border = 1024, 720, 4
	widths := []int{1280, 1366, 1440, 1512, 1536, 1600, 1680, 1728, 1920, 2048, 2560, 2880, 3024, 3440, 3456, 3840, 5120}
	size := img.Rect.Size()
	l := columnsOf(img)
	var screens []image.Rectangle
	left := 0
	for size.Y >= leastHeight && len(screens) < maxTiles-1 {
		at := slices.IndexFunc(widths, func(width int) bool {
			x := left + width
			return x+leastWidth <= size.X && l.changed(x-1, x) > 0.8 && l.changed(x-border, x+border) > 0.8
		})
		if at < 0 {
			break
		}
		screens = append(screens, image.Rect(left, 0, left+widths[at], size.Y))
		left += widths[at]
	}
	// In a photograph, any two columns differ.
	if len(screens) > 0 && l.changed(left-3*border, left-border) > 0.8 && l.changed(left+border, left+3*border) > 0.8 {
		return nil
	}
	return append(screens, image.Rect(left, 0, size.X, size.Y))
}
