package mono

import (
	"image"
	"math"

	"github.com/dsh-vision/dsh-vision/ocr/page"
)

const (
	across, down = 8, 10
	measures     = 3
)

// Shape describes a glyph whatever its size and weight: where it sits and how
// far it spreads, and then a small picture of it, centred and scaled by those.
type Shape [measures + across*down]byte

// Describe returns the shape of the ink in a box on a monospace line.
func Describe(line page.Line, box image.Rectangle) (shape Shape) {
	box = box.Inset(-1).Intersect(line.Ink.Rect)
	w, h := box.Dx(), box.Dy()
	ink, columns, rows := make([]float64, w*h), make([]float64, w), make([]float64, h)
	for y := range h {
		for x, v := range line.Ink.Pix[line.Ink.PixOffset(box.Min.X, box.Min.Y+y):][:w] {
			const haze = 40
			if v <= haze || (x == 0 || x == w-1) && v > 110 { // at the edge, strong ink is a neighbour's
				continue
			}
			ink[y*w+x] = float64(v - haze)
			columns[x] += ink[y*w+x]
			rows[y] += ink[y*w+x]
		}
	}
	centreX, spreadX := moments(columns)
	centreY, spreadY := moments(rows)
	ascent := float64(line.Ascent)
	height := (float64(line.Baseline-box.Min.Y) - 0.5 - centreY) / ascent
	shape[0], shape[1], shape[2] = toByte(60+130*height), toByte(260*spreadX/line.Grid.Pitch), toByte(420*spreadY/ascent)

	var picture [across * down]float64
	horizontal := bins(across, w, centreX, math.Max(spreadX, 0.17*line.Grid.Pitch))
	vertical := bins(down, h, centreY, math.Max(spreadY, 0.13*ascent))
	for y := range h {
		for i := range across {
			sum := 0.0
			for x, weight := range horizontal[i*w:][:w] {
				sum += weight * ink[y*w+x]
			}
			for j := range down {
				picture[j*across+i] += sum * vertical[j*h+y]
			}
		}
	}
	length := 1e-9
	for _, v := range picture {
		length += v * v
	}
	for i, v := range picture {
		shape[measures+i] = toByte(200 * v / math.Sqrt(length))
	}
	return shape
}

func toByte(v float64) byte { return byte(min(max(math.Round(v), 0), 255)) }

func moments(weights []float64) (centre, spread float64) {
	total, squares := 1e-9, 0.0
	for at, weight := range weights {
		total, centre, squares = total+weight, centre+weight*float64(at), squares+weight*float64(at*at)
	}
	centre /= total
	return centre, math.Sqrt(math.Max(squares/total-centre*centre, 0))
}

// bins returns, for each of n samples around a centre, the weight of each pixel.
func bins(n, pixels int, centre, spread float64) []float64 {
	step := 4 * spread / float64(n)
	blur := math.Max(0.6*step, 0.5)
	weights := make([]float64, n*pixels)
	for i := range n {
		at := centre + (float64(i)-float64(n-1)/2)*step
		for pixel := max(int(at-2.5*blur), 0); pixel < min(int(at+2.5*blur)+2, pixels); pixel++ {
			d := (float64(pixel) - at) / blur
			weights[i*pixels+pixel] = math.Exp(-d * d / 2)
		}
	}
	return weights
}

// distance returns the squared distance between shapes, or limit if that is less.
func distance(a, b *Shape, limit int) int {
	sum := 0
	for i := range a {
		d := int(a[i]) - int(b[i])
		sum += d * d
		if sum >= limit {
			return limit
		}
	}
	return sum
}
