package resample

import (
	"image"
	"math/rand/v2"
	"testing"

	"golang.org/x/image/draw"
)

// blocks returns an opaque image with flat stretches and hard edges, in mid
// tones: x/image clips once, and this package after each direction.
func blocks(random *rand.Rand, size image.Point) *image.RGBA {
	img := image.NewRGBA(image.Rectangle{Max: size})
	var colour [4]byte
	for i := 0; i < len(img.Pix); i += 4 {
		if i == 0 || random.IntN(40) == 0 {
			colour = [4]byte{byte(48 + random.IntN(160)), byte(48 + random.IntN(160)), byte(48 + random.IntN(160)), 0xff}
		}
		copy(img.Pix[i:], colour[:])
	}
	return img
}

func TestMatchesXImage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	anySize := func() image.Point { return image.Pt(1+random.IntN(70), 1+random.IntN(70)) }
	compare := func(got, want []byte) {
		t.Helper()
		for i := range want {
			if d := int(got[i]) - int(want[i]); d < -2 || d > 2 {
				t.Fatalf("sample %d is %d, want %d", i, got[i], want[i])
			}
		}
	}
	for range 100 {
		src, want := blocks(random, anySize()), image.NewRGBA(image.Rectangle{Max: anySize()})
		draw.CatmullRom.Scale(want, want.Rect, src, src.Rect, draw.Src, nil)
		compare(RGBA(src, want.Rect.Size()).Pix, want.Pix)

		gray, gotGray, wantGray := image.NewGray(src.Rect), image.NewGray(want.Rect), image.NewGray(want.Rect)
		draw.Draw(gray, gray.Rect, src, image.Point{}, draw.Src)
		draw.CatmullRom.Scale(wantGray, want.Rect, gray, gray.Rect, draw.Src, nil)
		Gray(gotGray, gray)
		compare(gotGray.Pix, wantGray.Pix)
	}
}

func TestOvershootIsClipped(t *testing.T) {
	edge, wide := &image.Gray{Pix: []byte{0, 0, 255, 255}, Stride: 4, Rect: image.Rect(0, 0, 4, 1)}, image.NewGray(image.Rect(0, 0, 32, 1))
	Gray(wide, edge)
	for x := 1; x < len(wide.Pix); x++ {
		if wide.Pix[x] < wide.Pix[x-1] {
			t.Fatalf("the edge wraps around: %v", wide.Pix)
		}
	}
}

func BenchmarkScale(b *testing.B) {
	src, dst := blocks(rand.New(rand.NewPCG(1, 1)), image.Pt(3840, 2160)), image.NewRGBA(image.Rect(0, 0, 1600, 900))
	b.Run("resample", func(b *testing.B) {
		for b.Loop() {
			RGBA(src, dst.Rect.Size())
		}
	})
	b.Run("x/image", func(b *testing.B) {
		for b.Loop() {
			draw.CatmullRom.Scale(dst, dst.Rect, src, src.Rect, draw.Src, nil)
		}
	})
}
