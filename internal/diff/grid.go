package diff

import (
	"bytes"
	"encoding/binary"
	"image"
	"iter"

	"github.com/dsh-vision/dsh-vision/internal/measure"
)

const cellSide = 8

// grid is two pictures of one size, with their origins at zero, in cells.
type grid struct {
	a, b             *image.RGBA
	lossy, resampled bool

	bounds image.Rectangle // in cells
	cells  []cell
}

type cell struct {
	// peak is the largest difference in any channel of any pixel.
	peak    uint8
	changed bool
	difference
}

// newGrid sets each cell's peak.
func newGrid(a, b *image.RGBA) *grid {
	g := &grid{a: a, b: b, bounds: image.Rectangle{Max: a.Rect.Max.Add(image.Pt(cellSide-1, cellSide-1)).Div(cellSide)}}
	g.cells = make([]cell, size(g.bounds))
	for y := range a.Rect.Dy() {
		rowA, rowB := row(a, a.Rect, y), row(b, b.Rect, y)
		if bytes.Equal(rowA, rowB) {
			continue
		}
		cells := g.cells[y/cellSide*g.bounds.Dx():]
		for at := 0; at < len(rowA); at += 4 * cellSide {
			end := min(at+4*cellSide, len(rowA))
			if partA, partB := rowA[at:end], rowB[at:end]; !bytes.Equal(partA, partB) {
				c := &cells[at/(4*cellSide)]
				c.peak = max(c.peak, peak(partA, partB))
			}
		}
	}
	return g
}

func peak(a, b []byte) (most uint8) {
	b = b[:len(a)]
	for i, value := range a {
		most = max(most, max(value, b[i])-min(value, b[i]))
	}
	return most
}

func row(img *image.RGBA, area image.Rectangle, y int) []byte {
	return img.Pix[img.PixOffset(area.Min.X, y):][:4*area.Dx()]
}

func pixel(row []byte) measure.Colour { return measure.Colour(binary.LittleEndian.Uint32(row)) }

func (g *grid) index(at image.Point) int { return at.Y*g.bounds.Dx() + at.X }

func (g *grid) point(i int) image.Point { return image.Pt(i%g.bounds.Dx(), i/g.bounds.Dx()) }

// area returns a cell's pixels.
func (g *grid) area(at image.Point) image.Rectangle {
	return image.Rect(0, 0, cellSide, cellSide).Add(at.Mul(cellSide)).Intersect(g.a.Rect)
}

// within yields the index of each cell in a rectangle of them.
func (g *grid) within(cells image.Rectangle) iter.Seq[int] {
	return func(yield func(int) bool) {
		cells = cells.Intersect(g.bounds)
		for y := cells.Min.Y; y < cells.Max.Y; y++ {
			for x := cells.Min.X; x < cells.Max.X; x++ {
				if !yield(g.index(image.Pt(x, y))) {
					return
				}
			}
		}
	}
}
