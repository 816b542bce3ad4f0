package page

import (
	"image"
	"slices"
)

// withPlates adds to grounds the buttons, badges and selected rows that JPEG's ringing
// has broken into fragments. It grows each fragment over pixels of roughly its
// colour, and paints what proves to be a plate flat again.
func withPlates(img *image.RGBA, grounds, fragments []shape) []shape {
	const smallest, rough = 6, 20
	taken := mask(img.Rect, grounds)
	w, h := img.Rect.Dx(), img.Rect.Dy()
	for _, fragment := range fragments {
		if fragment.area < smallest {
			break
		}
		colour := fragment.colour(img)
		free := func(x, y int) bool { return !taken[y*w+x] && pixel(img, x, y).contrast(colour) < rough }
		var plate shape
		for pending := append([]run(nil), fragment.runs...); len(pending) > 0; {
			r := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			for x, y := int(r.x0), int(r.y); x < int(r.x1) && y >= 0 && y < h; x++ {
				if !free(x, y) {
					continue
				}
				start := x
				for start > 0 && free(start-1, y) {
					start--
				}
				for x = start; x < w && free(x, y); x++ {
					taken[y*w+x] = true
				}
				found := run{r.y, int32(start), int32(x)}
				plate.add(found)
				pending = append(pending, run{r.y - 1, found.x0, found.x1}, run{r.y + 1, found.x0, found.x1})
			}
		}
		if !plate.isPlate() && !plate.isLarge(grounds[0]) {
			continue
		}
		// The halo around a word is only more of the ground that it is on.
		at := slices.IndexFunc(grounds, func(g shape) bool { return plate.box.In(g.box) && g.colour(img).contrast(colour) < rough })
		if at < 0 {
			at, grounds = len(grounds), append(grounds, shape{})
		}
		for _, r := range plate.runs {
			grounds[at].add(r)
			for x := int(r.x0); x < int(r.x1); x++ {
				copy(img.Pix[img.PixOffset(x, int(r.y)):], colour[:])
			}
		}
	}
	return grounds
}
