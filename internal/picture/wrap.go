package picture

import (
	"image"
	"image/draw"
	"math"
	"slices"
)

// wrap folds each row of a wide image as a terminal folds a line, and returns
// tiles that hold whole rows. Cutting it into left and right instead would part
// the figures from their names.
func wrap(img *image.RGBA, text printed, longEdge int) []*image.RGBA {
	const indent, rule, clearXHeight = 24, 2, 7
	size := img.Rect.Size()
	side := max(longEdge, longEdge*text.xHeight/clearXHeight, int(math.Sqrt(4*float64(size.X)*float64(size.Y)/maxTiles)), 4*indent)
	shared := columns(img, side-indent)

	type placed struct {
		piece *image.RGBA
		at    image.Point
	}
	var tiles []*image.RGBA
	var pieces []placed
	var rules []int
	var area image.Rectangle
	finish := func() {
		tile := image.NewRGBA(area)
		draw.Draw(tile, area, image.NewUniform(img.RGBAAt(size.X-1, size.Y-1)), image.Point{}, draw.Src)
		for _, p := range pieces {
			draw.Draw(tile, p.piece.Rect.Add(p.at.Sub(p.piece.Rect.Min)), p.piece, p.piece.Rect.Min, draw.Src)
		}
		for _, y := range rules {
			draw.Draw(tile, image.Rect(0, y, area.Max.X, y+rule), divider(), image.Point{}, draw.Src)
		}
		tiles = append(tiles, tile)
		pieces, rules, area = nil, nil, image.Rectangle{}
	}
	for _, row := range text.rows {
		folded := fold(crop(img, row), shared, side-indent, text.xHeight)
		if area.Max.Y > 0 && area.Max.Y+len(folded)*row.Dy()+rule > side {
			finish()
		}
		for i, piece := range folded {
			at := image.Pt(min(i, 1)*indent, area.Max.Y)
			pieces = append(pieces, placed{piece, at})
			area.Max = image.Pt(max(area.Max.X, at.X+piece.Rect.Dx()), at.Y+row.Dy())
		}
		rules = append(rules, area.Max.Y)
		area.Max.Y += rule
	}
	finish()
	return tiles
}

// fold cuts a row between words, and leaves out its blank end. It prefers the
// cuts that all rows share, which keep a table's columns under their headings.
func fold(row *image.RGBA, shared []image.Rectangle, length, xHeight int) []*image.RGBA {
	hasMarks := func(from, to int) bool {
		for x := max(from, 1); x < min(to, row.Rect.Dx()); x++ {
			for y := range row.Rect.Dy() {
				if differs(row.Pix[row.PixOffset(x-1, y):], row.Pix[row.PixOffset(x, y):], 8) {
					return true
				}
			}
		}
		return false
	}
	cutsAWord := func(c image.Rectangle) bool {
		return hasMarks(c.Min.X-xHeight/2, c.Min.X+xHeight/2)
	}
	areas := shared
	if slices.ContainsFunc(shared[1:], cutsAWord) {
		areas = columns(row, length)
	}
	for len(areas) > 1 && !hasMarks(areas[len(areas)-1].Min.X, row.Rect.Dx()) {
		areas = areas[:len(areas)-1]
	}
	return subImages(row, areas)
}

// differs reports whether two pixels are more than tolerance apart in some channel.
func differs(a, b []byte, tolerance int) bool {
	for i := range 4 {
		if distance(int(a[i]), int(b[i])) > tolerance {
			return true
		}
	}
	return false
}
