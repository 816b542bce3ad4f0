package page

import (
	"cmp"
	"image"
	"math"
	"slices"
)

// Strip is an oblong at any angle around a line of text, with a little margin.
// Its measures are in the image's own pixels.
type Strip struct {
	X, Y           float64 // the centre
	Length, Height float64
	Angle          float64 // in radians clockwise
}

// StripAround returns the level strip around a line's ink.
func StripAround(box image.Rectangle) Strip {
	margin := float64(box.Dy()) / 3
	return Strip{X: float64(box.Min.X+box.Max.X) / 2, Y: float64(box.Min.Y+box.Max.Y) / 2, Length: float64(box.Dx()) + margin, Height: float64(box.Dy()) + margin}
}

// place returns the strip's box in a working copy that is turned by tilt as a
// whole, and the frame in which the strip itself is level.
func (s Strip) place(zoom, tilt float64) (image.Rectangle, frame) {
	sin, cos := math.Sincos(tilt)
	centre := image.Pt(int(zoom*(s.X*cos+s.Y*sin)), int(zoom*(s.Y*cos-s.X*sin)))
	half := image.Pt(int(math.Ceil(zoom*s.Length/2)), int(math.Ceil(zoom*s.Height/2)))
	return image.Rectangle{centre.Sub(half), centre.Add(half)}, frame{zoom: zoom, angle: s.Angle}.anchored(centre, s.X, s.Y)
}

// Bounds returns the upright box around the strip.
func (s Strip) Bounds() image.Rectangle {
	box, f := s.place(1, 0)
	return f.around(box)
}

// Holds reports whether another strip of like height has its centre in this one.
func (s Strip) Holds(other Strip) bool {
	sin, cos := math.Sincos(s.Angle)
	dx, dy := other.X-s.X, other.Y-s.Y
	return 2*math.Abs(dx*cos+dy*sin) < s.Length && 3*math.Abs(dy*cos-dx*sin) < max(s.Height, other.Height) && max(s.Height, other.Height) < 3*min(s.Height, other.Height)
}

// Crop returns the strip's pixels, level and of about the given height.
func (s Strip) Crop(img *image.RGBA, height int) *image.RGBA {
	box, f := s.place((float64(height)-0.5)/s.Height, 0)
	return f.copy(img, box)
}

// Strip returns the strip around a line.
func (l Line) Strip() Strip {
	box := l.Box.Union(image.Rect(l.Box.Min.X, l.Baseline-l.Ascent, l.Box.Max.X, l.Baseline+l.Ascent/5))
	margin := float64(l.Ascent) / 2
	x0, y0 := l.frame.point(box.Min)
	x1, y1 := l.frame.point(box.Max)
	length := max(float64(box.Dx())+margin, 1.5*(float64(box.Dy())+margin)) // a lone character reads better with room
	return Strip{(x0 + x1) / 2, (y0 + y1) / 2, length / l.frame.zoom, (float64(box.Dy()) + margin) / l.frame.zoom, l.frame.angle}
}

// Cut returns the line in each strip. They share one working copy.
func Cut(img *image.RGBA, strips []Strip) []Line {
	const usualHeight = 36
	if len(strips) == 0 {
		return nil
	}
	tilt := findTilt(strips)
	zoom := min(usualHeight/byLength(strips, 50, func(s Strip) float64 { return s.Height }), 2)
	lines := make([]Line, len(strips))
	for i, s := range strips {
		box, f := s.place(zoom, tilt)
		lines[i] = cutStrip(Gray(f.copy(img, box)), box.Min)
		lines[i].frame = f
	}
	return lines
}

// findTilt returns the angle, of those that many strips have, at which the most
// of them are in a row with another. In perspective, they do not all agree.
func findTilt(strips []Strip) (best float64) {
	most := -1
	for _, percent := range []int{50, 30, 70, 10, 90} {
		tilt := byLength(strips, percent, func(s Strip) float64 { return s.Angle })
		sin, cos := math.Sincos(tilt)
		down := func(s Strip) float64 { return s.Y*cos - s.X*sin }
		sorted, level := slices.SortedFunc(slices.Values(strips), func(a, b Strip) int { return cmp.Compare(down(a), down(b)) }), 0
		for i := 1; i < len(sorted); i++ {
			if down(sorted[i])-down(sorted[i-1]) < sorted[i].Height/4 {
				level++
			}
		}
		if level > most+most/4 {
			best, most = tilt, level+1
		}
	}
	return best
}

// byLength returns a percentile of some measure, in which long strips count for more.
func byLength(strips []Strip, percent int, measure func(Strip) float64) float64 {
	var values []float64
	for _, s := range strips {
		values = append(values, slices.Repeat([]float64{measure(s)}, 1+int(s.Length/s.Height))...)
	}
	return percentile(values, percent)
}

// cutStrip returns the line in a level strip that is to stand at origin. If no
// ink is found, the strip is its one glyph.
func cutStrip(gray *image.Gray, origin image.Point) Line {
	ink, h := stripInk(gray), gray.Rect.Dy()
	var letters group
	for _, m := range findMarks(ink) {
		// What reaches in over the top or the bottom is of the next line, or of a frame.
		isOutside := m.box.Min.Y == 0 && (5*m.box.Max.Y < 2*h || m.box.Max.Y == h && 4*m.box.Dx() < h) || m.box.Max.Y == h && 5*m.box.Min.Y > 3*h
		if !isOutside {
			letters.take(&group{[]shape{m}, m.box})
		}
	}
	line := Line{Ink: ink, Glyphs: []image.Rectangle{ink.Rect}}
	if found := cut(ink, letters); len(found.Glyphs) > 0 {
		line = found
	}
	line.Ink.Rect = line.Ink.Rect.Add(origin)
	for i := range line.Glyphs {
		line.Glyphs[i] = line.Glyphs[i].Add(origin)
	}
	line.measure()
	return line
}

// stripInk returns each pixel's contrast with the ground near it. Only one way
// counts, lighter or darker: the way that the middle differs from the edges.
func stripInk(gray *image.Gray) *image.Gray {
	w, h := gray.Rect.Dx(), gray.Rect.Dy()
	edge := max(h/10, 1) * w
	sum := 0
	middle := gray.Pix[h/3*w : (h-h/3)*w]
	for _, v := range middle {
		sum += int(v)
	}
	if sum > len(middle)*int(percentile(slices.Concat(gray.Pix[:edge], gray.Pix[h*w-edge:]), 50)) {
		for i, v := range gray.Pix {
			gray.Pix[i] = 255 - v
		}
	}
	ground := localShade(gray, max(h/2, 6), 65)
	for i, v := range gray.Pix {
		ground.Pix[i] -= min(v, ground.Pix[i])
	}
	// Faint print is brought up to full strength, and the paper's grain left out.
	full := max(int(percentile(slices.Clone(ground.Pix), 97)), faintest)
	for i, v := range ground.Pix {
		ground.Pix[i] = byte(min(max(int(v)-full/6, 0)*255*6/5/full, 255))
	}
	return ground
}

// percentile sorts values, which must not be empty, and returns one of them.
func percentile[T byte | int | float64](values []T, percent int) T {
	slices.Sort(values)
	return values[len(values)*percent/100]
}
