// Package resample scales 8-bit images with a Catmull-Rom filter in fixed
// point. It exists because scaling is most of the wait before a describer is
// called; BenchmarkScale compares it with x/image/draw.
package resample

import (
	"encoding/binary"
	"image"
	"math"

	"golang.org/x/image/draw"
)

// Sums are kept two to a word, in 32-bit lanes, to halve the multiplications.
const (
	precision = 14
	// bias rounds, and keeps a lane positive where the filter undershoots.
	bias  = 256<<precision + 1<<(precision-1)
	lanes = 1<<32 | 1
)

// RGBA returns an opaque image scaled to size.
func RGBA(src *image.RGBA, size image.Point) *image.RGBA {
	dst := image.NewRGBA(image.Rectangle{Max: size})
	scale(plane{dst.Pix, dst.Stride, size}, plane{src.Pix, src.Stride, src.Rect.Size()}, 4, acrossRGBA)
	return dst
}

// Gray scales src to fill dst.
func Gray(dst, src *image.Gray) {
	scale(plane{dst.Pix, dst.Stride, dst.Rect.Size()}, plane{src.Pix, src.Stride, src.Rect.Size()}, 1, acrossGray)
}

type plane struct {
	pix    []byte
	stride int
	size   image.Point
}

// taps are the weights of the source samples, from first on, in one output sample.
type taps struct {
	first   int
	weights []int64
}

func filter(from, to int) []taps {
	step := float64(from) / float64(to)
	width := max(step, 1)
	reach := width * draw.CatmullRom.Support
	all := make([]taps, to)
	pool := make([]int64, 0, to*int(2*reach+2))
	var exact []float64
	for i := range all {
		centre := (float64(i)+0.5)*step - 0.5
		first, last := max(int(math.Floor(centre-reach))+1, 0), min(int(math.Ceil(centre+reach))-1, from-1)
		exact = exact[:0]
		total := 0.0
		for at := first; at <= last; at++ {
			weight := draw.CatmullRom.At(math.Abs(float64(at)-centre) / width)
			exact, total = append(exact, weight), total+weight
		}
		// Rounding the running sum makes the weights add up to exactly one.
		start, sum, given := len(pool), 0.0, int64(0)
		for _, weight := range exact {
			sum += weight
			due := int64(math.Round(sum / total * (1 << precision)))
			pool, given = append(pool, due-given), due
		}
		all[i] = taps{first, pool[start:]}
	}
	return all
}

func scale(dst, src plane, channels int, across func(dst, src []byte, filter []taps)) {
	columns := filter(src.size.X, dst.size.X)
	row := make([]byte, src.size.X*channels)
	for y, rows := range filter(src.size.Y, dst.size.Y) {
		down(row, src.pix[rows.first*src.stride:], src.stride, rows.weights)
		across(dst.pix[y*dst.stride:], row, columns)
	}
}

// down fills row with the weighted sum of the rows at the start of src.
func down(row, src []byte, stride int, weights []int64) {
	const mask = 0xff * lanes
	x := 0
	for ; x+8 <= len(row); x += 8 {
		first, differs := binary.LittleEndian.Uint64(src[x:]), uint64(0)
		for i := 1; i < len(weights) && differs == 0; i++ {
			differs = first ^ binary.LittleEndian.Uint64(src[x+i*stride:])
		}
		if differs == 0 { // most of a screenshot is flat
			binary.LittleEndian.PutUint64(row[x:], first)
			continue
		}
		var a, b, c, d uint64 = bias * lanes, bias * lanes, bias * lanes, bias * lanes
		for i, weight := range weights {
			samples, w := binary.LittleEndian.Uint64(src[x+i*stride:]), uint64(weight)
			a += samples & mask * w
			b += samples >> 8 & mask * w
			c += samples >> 16 & mask * w
			d += samples >> 24 & mask * w
		}
		*(*[8]byte)(row[x:]) = [8]byte{clip(a), clip(b), clip(c), clip(d), clip(a >> 32), clip(b >> 32), clip(c >> 32), clip(d >> 32)}
	}
	for ; x < len(row); x++ {
		sum := uint64(bias)
		for i, weight := range weights {
			sum += uint64(src[x+i*stride]) * uint64(weight)
		}
		row[x] = clip(sum)
	}
}

func acrossGray(dst, src []byte, filter []taps) {
	for x, t := range filter {
		sum, samples := uint64(bias), src[t.first:][:len(t.weights)]
		for i, weight := range t.weights {
			sum += uint64(samples[i]) * uint64(weight)
		}
		dst[x] = clip(sum)
	}
}

func acrossRGBA(dst, src []byte, filter []taps) {
	for x, t := range filter {
		var redGreen, blue uint64 = bias * lanes, bias
		for i, weight := range t.weights {
			pixel, w := uint64(binary.LittleEndian.Uint32(src[4*(t.first+i):])), uint64(weight)
			redGreen += (pixel&0xff | pixel&0xff00<<24) * w
			blue += pixel >> 16 & 0xff * w
		}
		*(*[4]byte)(dst[4*x:]) = [4]byte{clip(redGreen), clip(redGreen >> 32), clip(blue), 0xff}
	}
}

// clip returns the sample in a word's low lane.
func clip(sum uint64) byte {
	return byte(min(max(int32(uint32(sum)>>precision)-256, 0), 0xff))
}
