package picture

import "image"

// flatten returns img on an opaque ground. It may overwrite img.
func flatten(img image.Image) *image.RGBA {
	solid := opaque(img)
	rgba := toRGBA(img)
	if solid {
		return rgba
	}
	ground := chooseGround(rgba)
	for p := rgba.Pix; len(p) >= 4; p = p[4:] {
		if p[3] != 0xff {
			showing := scaleByte(ground, uint32(0xff-p[3]))
			p[0], p[1], p[2], p[3] = p[0]+showing, p[1]+showing, p[2]+showing, 0xff
		}
	}
	return rgba
}

// chooseGround returns the grey that stands out best against whatever borders
// on transparency: white for dark ink, black for light ink, and a grey between
// them when there are both.
//
// Where a colour was keyed out, the border is no ink but a fringe of that
// colour, and the picture looks right only on the ground that it came from.
func chooseGround(img *image.RGBA) byte {
	const enough, enoughWithFringe = 112, 48
	o := traceOutline(img)
	switch {
	case o.lean > 0 && o.contrast(0xff) >= enoughWithFringe:
		return 0xff
	case o.lean < 0 && o.contrast(0) >= enough:
		return 0
	case o.contrast(0xff) >= enough:
		return 0xff
	}
	best := 0xff
	for ground := 0xff; ground >= 0; ground -= 15 {
		if o.contrast(ground) > o.contrast(best) {
			best = ground
		}
	}
	return byte(best)
}

const binWidth = 16

// outline sums up the pixels that border on transparency.
type outline struct {
	plain [0x100 / binWidth]int // by shade, those of marks that only the ground can show
	total int
	lean  int // how much lighter the others are than the marks that they surround
}

func traceOutline(img *image.RGBA) (o outline) {
	const alphaStep = 32
	for y := range img.Rect.Dy() {
		row := img.Pix[y*img.Stride:][:4*img.Rect.Dx()]
		for at := 0; at+8 <= len(row); at += 4 {
			switch step := int(row[at+7]) - int(row[at+3]); {
			case step >= alphaStep:
				o.add(img, image.Pt(at/4+1, y))
			case step <= -alphaStep:
				o.add(img, image.Pt(at/4, y))
			}
		}
	}
	return o
}

func (o *outline) add(img *image.RGBA, at image.Point) {
	const reach, ownContrast, solid = 2, 20, 0x80
	shadeOf := func(pixel []byte) int { return min(luma(pixel)*0xff/int(pixel[3]), 0xff) }
	own := shadeOf(img.Pix[img.PixOffset(at.X, at.Y):])
	lean, isPlain := 0, true
	around := image.Rectangle{Min: at, Max: at.Add(image.Pt(1, 1))}.Inset(-reach).Intersect(img.Rect)
	for y := around.Min.Y; y < around.Max.Y; y++ {
		for x := around.Min.X; x < around.Max.X; x++ {
			if pixel := img.Pix[img.PixOffset(x, y):]; pixel[3] >= solid {
				step := own - shadeOf(pixel)
				lean += step
				isPlain = isPlain && distance(step, 0) < ownContrast
			}
		}
	}
	o.total++
	if isPlain {
		o.plain[own/binWidth]++
	} else {
		o.lean += lean
	}
}

// contrast returns how well the faintest of the plain marks shows on a ground.
func (o *outline) contrast(ground int) int {
	contrast := 0xff
	for bin, count := range o.plain {
		if count*200 > o.total {
			contrast = min(contrast, distance(ground, bin*binWidth+binWidth/2))
		}
	}
	return contrast
}

func luma(pixel []byte) int {
	return (77*int(pixel[0]) + 150*int(pixel[1]) + 29*int(pixel[2])) >> 8
}

func distance(a, b int) int { return max(a-b, b-a) }
