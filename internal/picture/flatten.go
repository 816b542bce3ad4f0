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
func chooseGround(img *image.RGBA) byte {
	const bins, binWidth, alphaStep, enoughContrast = 16, 16, 32, 112
	var edges [bins]int
	total := 0
	for p := img.Pix; len(p) >= 8; p = p[4:] {
		if distance(int(p[3]), int(p[7])) < alphaStep {
			continue
		}
		ink := p[:4]
		if p[7] > p[3] {
			ink = p[4:8]
		}
		edges[min(luma(ink)*0xff/int(ink[3]), 0xff)/binWidth]++
		total++
	}
	best, bestContrast := 0xff, 0
	for ground := 0xff; ground >= 0; ground -= 15 {
		contrast := 0xff
		for bin, count := range edges {
			if count*200 > total {
				contrast = min(contrast, distance(ground, bin*binWidth+binWidth/2))
			}
		}
		if ground == 0xff && contrast >= enoughContrast {
			break
		}
		if contrast > bestContrast {
			best, bestContrast = ground, contrast
		}
	}
	return byte(best)
}

func luma(pixel []byte) int {
	return (77*int(pixel[0]) + 150*int(pixel[1]) + 29*int(pixel[2])) >> 8
}

func distance(a, b int) int { return max(a-b, b-a) }
