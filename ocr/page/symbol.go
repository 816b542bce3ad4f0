package page

import "math"

// symbols are drawn as strokes from one point to another, in a box of side 1.
var symbols = []struct {
	text    string
	strokes [][4]float64
}{
	{"✓", [][4]float64{{0.05, 0.58, 0.33, 0.9}, {0.33, 0.9, 0.95, 0.07}}},
	{"✗", [][4]float64{{0.07, 0.07, 0.93, 0.93}, {0.07, 0.93, 0.93, 0.07}}},
}

// Symbol returns the tick or the cross that the line is, or "". They fill the
// cells of many tables, and no model reads them.
func (l Line) Symbol() string {
	const near, steps, largest = 0.17, 8, 100
	w, h := float64(l.Box.Dx()), float64(l.Box.Dy())
	if len(l.Glyphs) != 1 || h > largest || w > 1.7*h || h > 1.5*w {
		return ""
	}
	for _, symbol := range symbols {
		var points [][2]float64
		for _, s := range symbol.strokes {
			for i := range steps + 1 {
				points = append(points, [2]float64{s[0] + (s[2]-s[0])*float64(i)/steps, s[1] + (s[3]-s[1])*float64(i)/steps})
			}
		}
		// Nearly all the ink is near the strokes, and each part of them has some.
		inked, all, stray := map[int]bool{}, 0, 0
		for y := l.Box.Min.Y; y < l.Box.Max.Y; y++ {
			for x := l.Box.Min.X; x < l.Box.Max.X; x++ {
				if l.Ink.GrayAt(x, y).Y < 128 {
					continue
				}
				least := 1.0
				for i, p := range points {
					distance := math.Hypot((float64(x-l.Box.Min.X)+0.5)/w-p[0], (float64(y-l.Box.Min.Y)+0.5)/h-p[1])
					inked[i], least = inked[i] || distance < near, min(least, distance)
				}
				all++
				if least > near {
					stray++
				}
			}
		}
		bare := 0
		for _, ok := range inked {
			if !ok {
				bare++
			}
		}
		if 7*stray < all && bare <= 1 {
			return symbol.text
		}
	}
	return ""
}
