package diff

import (
	"bytes"
	"encoding/binary"
	"image"
	"iter"

	"github.com/dsh-vision/dsh-vision/internal/measure"
	"github.com/dsh-vision/dsh-vision/internal/picture"
)

const (
	cellSide = 8
	// plainPeak is so large a difference that it need not be known whether there is a larger one.
	plainPeak = 128
)

// grid is two pictures of one size, with their origins at zero, in cells.
type grid struct {
	a, b             *image.RGBA
	lossy, resampled bool

	bounds image.Rectangle // in cells
	cells  []cell
}

type cell struct {
	// peak is the largest difference in any channel of any pixel, as far as plainPeak.
	peak    uint8
	changed bool
	difference
}

// newGrid sets each cell's peak.
func newGrid(first, second picture.Still) *grid {
	a, b := first.RGBA, second.RGBA
	g := &grid{a: a, b: b, lossy: first.Lossy || second.Lossy, bounds: image.Rectangle{Max: a.Rect.Max.Add(image.Pt(cellSide-1, cellSide-1)).Div(cellSide)}}
	g.cells = make([]cell, measure.Size(g.bounds))
	for y := range a.Rect.Dy() {
		rowA, rowB := row(a, a.Rect, y), row(b, b.Rect, y)
		if bytes.Equal(rowA, rowB) {
			continue
		}
		cells := g.cells[y/cellSide*g.bounds.Dx():]
		for at := 0; at < len(rowA); at += 4 * cellSide {
			end := min(at+4*cellSide, len(rowA))
			c := &cells[at/(4*cellSide)]
			if partA, partB := rowA[at:end], rowB[at:end]; c.peak < plainPeak && !bytes.Equal(partA, partB) {
				c.peak = max(c.peak, peak(partA, partB, plainPeak-1))
			}
		}
	}
	return g
}

// peak returns the largest difference between two rows, or the first that is past a limit.
func peak(a, b []byte, limit uint8) (most uint8) {
	for b = b[:len(a)]; len(a) >= 4 && len(b) >= 4 && most <= limit; a, b = a[4:], b[4:] {
		if pixel(a) != pixel(b) {
			most = max(most, max(a[0], b[0])-min(a[0], b[0]), max(a[1], b[1])-min(a[1], b[1]), max(a[2], b[2])-min(a[2], b[2]))
		}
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
