package page

import "image"

// openPlates finds the buttons, badges and selected rows that JPEG or noise
// has left with no flat ground, and so look like solid ink. It inks each again
// against its own colour, and reports whether there were any.
func openPlates(img *image.RGBA, ink *image.Gray, marks []shape, typical int) (opened bool) {
	for _, m := range marks {
		w, h := m.box.Dx(), m.box.Dy()
		if 2*h < 3*typical || h > 12*typical || 10*w < 13*h || 5*m.area < w*h {
			continue
		}
		colour := dominant(img, m)
		var runs []run
		for y := m.box.Min.Y; y < m.box.Max.Y; y++ {
			runs = appendRuns(runs, y, m.box.Min.X, m.box.Max.X, func(x int) bool { return pixel(img, x, y).contrast(colour) < faintest })
		}
		for _, plate := range connect(runs, always) {
			if plate.isPlate() && 3*plate.box.Dy() > 2*h {
				reink(img, ink, plate, colour)
				opened = true
			}
		}
	}
	return opened
}

// dominant returns the commonest colour under a mark.
func dominant(img *image.RGBA, m shape) rgb {
	var buckets [512]struct{ count, r, g, b int }
	best := &buckets[0]
	for _, r := range m.runs {
		for x := r.x0; x < r.x1; x++ {
			c := pixel(img, int(x), int(r.y))
			b := &buckets[int(c[0]>>5)<<6|int(c[1]>>5)<<3|int(c[2]>>5)]
			b.count, b.r, b.g, b.b = b.count+1, b.r+int(c[0]), b.g+int(c[1]), b.b+int(c[2])
			if b.count > best.count {
				best = b
			}
		}
	}
	return rgb{byte(best.r / best.count), byte(best.g / best.count), byte(best.b / best.count)}
}

func reink(img *image.RGBA, ink *image.Gray, plate shape, colour rgb) {
	rim := plate.box.Inset(-2).Intersect(ink.Rect)
	for y := rim.Min.Y; y < rim.Max.Y; y++ {
		clear(ink.Pix[y*ink.Stride:][rim.Min.X:rim.Max.X])
	}
	for runs := plate.runs; len(runs) > 0; {
		n := 1
		for n < len(runs) && runs[n].y == runs[0].y {
			n++
		}
		if y := int(runs[0].y); y > plate.box.Min.Y && y < plate.box.Max.Y-1 {
			for x := int(runs[0].x0) + 2; x < int(runs[n-1].x1)-2; x++ {
				ink.Pix[y*ink.Stride+x] = byte(pixel(img, x, y).contrast(colour))
			}
		}
		runs = runs[n:]
	}
}
