package diff

import (
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/picture"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

func box(x, y, w, h int) image.Rectangle { return image.Rect(x, y, x+w, y+h) }

// page draws the same form at any density.
func page(density int, total string, button uint32) testenv.Screen {
	s := testenv.NewScreen(480*density, 320*density, 0xffffff)
	at := func(r image.Rectangle) image.Rectangle {
		return image.Rectangle{Min: r.Min.Mul(density), Max: r.Max.Mul(density)}
	}
	s.Fill(at(box(0, 0, 480, 40)), 0x24292f)
	s.Write(12*density, 26*density, 16*density, 0xffffff, "Orders and refunds")
	for row := range 8 {
		s.Write(12*density, (70+22*row)*density, 13*density, []uint32{0x1f2328, 0x0969da, 0xd1242f}[row%3], fmt.Sprintf("Order %d was sent to warehouse %d on the coast", 1040+row, row*7))
	}
	s.Write(12*density, 290*density, 14*density, 0x1f2328, "Total: "+total)
	s.Round(at(box(340, 266, 120, 36)), 6*density, button)
	s.Write(380*density, 289*density, 14*density, 0xffffff, "Save")
	return s
}

func align(t *testing.T, a, b []byte) (result Aligned) {
	t.Helper()
	err := picture.DecodeStills(t.Context(), [][]byte{a, b}, func(stills []picture.Still) error {
		result = Align(stills[0], stills[1], stills[0].Rect)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func fromJPEG(t *testing.T, file []byte) (png []byte) {
	_ = picture.DecodeStill(t.Context(), file, func(still picture.Still) error { png = still.PNG(still.Rect); return nil })
	return png
}

func TestNoiseIsLeftOutAndOneDigitIsNot(t *testing.T) {
	const blue, green = 0x1f6feb, 0x1f883d
	for name, form := range map[string]struct {
		before  []byte
		after   func(total string, button uint32) []byte
		density int // of the first
	}{
		"PNG":                  {page(1, "123", blue).PNG(), func(total string, c uint32) []byte { return page(1, total, c).PNG() }, 1},
		"JPEG":                 {page(1, "123", blue).JPEG(80), func(total string, c uint32) []byte { return page(1, total, c).JPEG(80) }, 1},
		"PNG and JPEG":         {page(1, "123", blue).PNG(), func(total string, c uint32) []byte { return page(1, total, c).JPEG(70) }, 1},
		"two qualities":        {page(1, "123", blue).JPEG(92), func(total string, c uint32) []byte { return page(1, total, c).JPEG(60) }, 1},
		"a PNG made of a JPEG": {page(1, "123", blue).PNG(), func(total string, c uint32) []byte { return fromJPEG(t, page(1, total, c).JPEG(85)) }, 1},
		"a denser second":      {page(1, "123", blue).PNG(), func(total string, c uint32) []byte { return page(2, total, c).PNG() }, 1},
		"a denser first":       {page(2, "123", blue).PNG(), func(total string, c uint32) []byte { return page(1, total, c).PNG() }, 2},
	} {
		if same := align(t, form.before, form.after("123", blue)); len(same.Changes) > 0 || same.Changed != 0 || same.Identical() != (name == "PNG" || name == "JPEG") {
			t.Errorf("%s, unchanged: %+v", name, same)
		}
		got := align(t, form.before, form.after("128", green))
		button, digit := scaled(box(340, 266, 120, 36), float64(form.density)), scaled(box(66, 278, 12, 14), float64(form.density))
		if len(got.Changes) != 2 || !got.Changes[0].Box.In(button.Inset(-9)) || !button.Inset(3).In(got.Changes[0].Box) || !got.Changes[1].Box.Overlaps(digit) {
			t.Errorf("%s: %+v", name, got)
		} else if got.Changed < 0.02 || got.Changed > 0.035 || name == "PNG" && got.Changes[0].After.String() != "#1f883d" {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestAFaintChangeOfColourIsExactBetweenPNGs(t *testing.T) {
	before := page(1, "1", 0x1f6feb)
	after := before.Clone()
	for i := 0; i < len(after.Pix); i += 4 {
		after.Pix[i] -= after.Pix[i] / 0xff * 2
	}
	if got := align(t, before.PNG(), after.PNG()); got.Changed < 0.5 || got.Changes[0].After.String() != "#fdffff" {
		t.Errorf("%+v", got)
	}
}

func TestALongerPageIsLinedUpAtItsTop(t *testing.T) {
	short, long := page(1, "1", 0), testenv.NewScreen(480, 400, 0xeeeeee)
	copy(long.Pix, short.Pix)
	got := align(t, short.PNG(), long.PNG())
	if got.Scale != 1 || got.Extra != image.Pt(0, 80) || len(got.Changes) != 1 || got.Changes[0].Box != box(0, 320, 480, 80) || got.Changed != 0.2 {
		t.Errorf("%+v", got)
	}
}

func TestATinyPictureIsNotAllNoise(t *testing.T) {
	if got := align(t, testenv.NewScreen(1, 1, 0xff0000).PNG(), testenv.NewScreen(9, 9, 0x0000ff).PNG()); got.Changed != 1 {
		t.Errorf("%+v", got)
	}
}

func TestAnyTwoPicturesCanBeCompared(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var files [2][]byte
		for i := range files {
			s := testenv.NewScreen(1+random.IntN(40), 1+random.IntN(40), 0xffffff)
			for range random.IntN(9) {
				s.Fill(box(random.IntN(40), random.IntN(40), random.IntN(20), random.IntN(20)), random.Uint32())
			}
			files[i] = [][]byte{s.PNG(), s.JPEG(70)}[random.IntN(2)]
		}
		got := align(t, files[0], files[1])
		if got.Changed < 0 || got.Changed > 1 || slices.ContainsFunc(got.Changes, func(c Change) bool { return c.Box.Empty() }) {
			t.Fatalf("%+v", got)
		}
	}
}
