package picture

import (
	"image"
	"image/color"
	"testing"
)

// This is what "convert -transparent" leaves: opaque letters with a fringe of the old ground.
func TestAKeyedOutGroundIsPutBack(t *testing.T) {
	for _, c := range []struct {
		ink    color.Color
		ground color.RGBA
	}{{color.Gray{0x22}, white}, {color.Gray{0x88}, white}, {color.RGBA{0, 0x66, 0xcc, 0xff}, white}, {color.Gray{0xdd}, black}} {
		for _, size := range []float64{11, 14, 24, 60} {
			img := canvas(900, 100, c.ground)
			pen(t, img, size, c.ink)(10, 70, "Order 4217 failed at line 88")
			for p := img.Pix; len(p) > 0; p = p[4:] {
				if (color.RGBA{p[0], p[1], p[2], p[3]}) == c.ground {
					clear(p[:4])
				}
			}
			if got := flatten(img).RGBAAt(0, 0); got != c.ground {
				t.Errorf("%v at %g pixels is laid on %v", c.ink, size, got)
			}
		}
	}
}

func TestOutlinedBoxesDoNotHideTheLabelsBetweenThem(t *testing.T) {
	img := canvas(600, 200, color.Transparent)
	for x := 10; x < 500; x += 100 {
		paint(img, image.Rect(x, 10, x+80, 150), black)
		paint(img, image.Rect(x+1, 11, x+79, 149), white)
	}
	pen(t, img, 14, black)(10, 180, "retry")
	if got := flatten(img).RGBAAt(0, 0); got != white {
		t.Errorf("laid on %v", got)
	}
}
