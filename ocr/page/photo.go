package page

import "image"

// IsPhoto reports whether an image lacks the flat grounds that [Lines] needs:
// it is noisy, or else both unevenly lit and soft, as no screen's own pixels are.
func IsPhoto(img *image.RGBA) bool {
	const across, side = 64, 16 // so many squares of this size are sampled each way
	changes, sharpness := []int{0}, []int{100}
	flat, uneven := 0, 0
	w, h := img.Rect.Dx(), img.Rect.Dy()
	for top := 0; top+side <= h; top += max(h/across, side) {
		for left := 0; left+side <= w; left += max(w/across, side) {
			darkest, lightest := 255, 0
			for y := top; y < top+side; y += 3 {
				var row [side]int
				for x := range row {
					row[x] = pixel(img, left+x, y).luma()
					darkest, lightest = min(darkest, row[x]), max(lightest, row[x])
				}
				changes, sharpness = append(changes, abs(row[1]-row[0])), appendSharpness(sharpness, row[:])
			}
			switch spread := lightest - darkest; {
			case spread <= 1:
				flat++
			case spread <= faintest:
				uneven++
			}
		}
	}
	return percentile(changes, 40) > flatStep/2 || uneven > flat && percentile(sharpness, 50) < 80
}

// appendSharpness adds, for each edge in a row, the percentage of it that is in its steepest step.
func appendSharpness(all, row []int) []int {
	const width = 5
	for x := range len(row) - width {
		edge, steepest := abs(row[x+width]-row[x]), 0
		if edge <= 2*faintest {
			continue
		}
		for i := x; i < x+width; i++ {
			steepest = max(steepest, abs(row[i+1]-row[i]))
		}
		all = append(all, 100*steepest/edge)
	}
	return all
}

// HasLeading reports whether there is a clear row of pixels just above a box
// and another just below, as there is around print and not within noise.
func HasLeading(img *image.RGBA, box image.Rectangle) bool {
	box = box.Intersect(img.Rect)
	isClear := func(y int) bool {
		if y < 0 || y >= img.Rect.Dy() {
			return true
		}
		row := make([]int, box.Dx())
		for x := range row {
			row[x] = pixel(img, box.Min.X+x, y).luma()
		}
		return percentile(row, 93)-percentile(row, 7) < 2*faintest
	}
	return !box.Empty() && (isClear(box.Min.Y-1) || isClear(box.Min.Y-2)) && (isClear(box.Max.Y) || isClear(box.Max.Y+1))
}
