package measure

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/picture"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

func box(x, y, w, h int) image.Rectangle { return image.Rect(x, y, x+w, y+h) }

func near(a, b image.Rectangle, slack int) bool {
	return a.In(b.Inset(-slack)) && b.In(a.Inset(-slack))
}

func TestARandomButtonIsMeasuredExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		density := 1 + random.IntN(2)
		ground := []uint32{0xffffff, 0xf6f8fa, 0x0d1117}[random.IntN(3)]
		fill := []uint32{0x1f6feb, 0xd1242f, 0x2da44e, 0x57606a}[random.IntN(4)]
		border, radius := density*random.IntN(3), density*[]int{0, 4, 8, 14}[random.IntN(4)]
		want := box(20+random.IntN(50), 20+random.IntN(50), density*(90+random.IntN(60)), density*(30+random.IntN(14)))
		s := testenv.NewScreen(500, 220, ground)
		if border > 0 {
			s.Round(want, radius, 0xf0c000)
		}
		s.Round(want.Inset(border), max(radius-border, 0), fill)
		s.Write(want.Min.X+14*density, Centre(want).Y+5*density, 14*density, 0xffffff, "Good job")
		at := want.Min.Add(image.Pt(want.Dx()/5+random.IntN(want.Dx()/2), want.Dy()/5+random.IntN(want.Dy()/2)))

		got := NewScreen(picture.Still{RGBA: s.RGBA}).ElementsAt(at)[0]
		if got.Box != want || got.Colour != ColourAt(s.RGBA, image.Pt(Centre(want).X, want.Min.Y+border+1)) || !got.Flat ||
			got.Border != [4]int{border, border, border, border} || max(got.Radius-radius, radius-got.Radius) > 1+radius/8 {
			t.Fatalf("at %v: got %+v, want %v with a border of %d and a radius of %d", at, got, want, border, radius)
		}
		_ = picture.DecodeStill(t.Context(), s.JPEG(85), func(still picture.Still) error {
			if got := NewScreenAround(still, at).ElementsAt(at)[0]; !near(got.Box, want, 2+border) {
				t.Fatalf("as JPEG, at %v: got %+v, want %v with a border of %d", at, got, want, border)
			}
			return nil
		})
	}
}

func TestWhatIsAtAPoint(t *testing.T) {
	target := box(100, 60, 160, 40)
	for name, test := range map[string]struct {
		draw func(testenv.Screen)
		want image.Rectangle
	}{
		"a faint panel": {func(s testenv.Screen) { s.Round(target, 8, 0xfafafa) }, target},
		"an empty field": {func(s testenv.Screen) {
			s.Round(target, 4, 0xd0d7de)
			s.Round(target.Inset(1), 3, 0xffffff)
		}, target},
		"a card and not its shadow": {func(s testenv.Screen) {
			for i := 12; i > 0; i-- {
				s.Round(target.Inset(-i).Add(image.Pt(0, 2)), 8+i, 0x010101*uint32(0xff-36/i+i/12*3))
			}
			s.Round(target, 8, 0xffffff)
		}, target},
		"a steep gradient": {func(s testenv.Screen) {
			for x := range target.Dx() {
				s.Fill(box(target.Min.X+x, target.Min.Y, 1, target.Dy()), uint32(x*3/2)<<16|0x2080)
			}
		}, target},
		"a field with an inset shadow": {func(s testenv.Screen) {
			for i, shade := range []uint32{0xcccccc, 0xcccccc, 0xefefef, 0xf4f4f4, 0xf9f9f9, 0xffffff} {
				s.Fill(image.Rect(target.Min.X+min(i, 2), target.Min.Y+i, target.Max.X-min(i, 2), target.Max.Y-min(i, 2)), shade)
			}
		}, target},
		"a button and not its icon": {func(s testenv.Screen) {
			s.Round(target, 6, 0x1f6feb)
			s.Round(box(170, 70, 20, 20), 10, 0xffffff)
		}, target},
		"one of two buttons close together": {func(s testenv.Screen) {
			s.Fill(target, 0x1f6feb)
			s.Fill(target.Add(image.Pt(0, 43)), 0x222222)
		}, target},
		"a tab on a rule of its colour": {func(s testenv.Screen) {
			s.Fill(target, 0x1f6feb)
			s.Fill(box(20, 98, 360, 2), 0x1f6feb)
		}, target},
		"a card and not its row": {func(s testenv.Screen) {
			s.Fill(box(20, 20, 400, 200), 0xf0f2f5)
			s.Fill(box(20, 60, 400, 1), 0xd0d7de)
			s.Fill(box(20, 100, 400, 1), 0xd0d7de)
		}, box(20, 20, 400, 200)},
		"a checkbox": {func(s testenv.Screen) {
			s.Fill(box(173, 73, 14, 14), 0x767676)
			s.Fill(box(174, 74, 12, 12), 0xffffff)
			s.Write(192, 85, 14, 0, "Remember me")
		}, box(173, 73, 14, 14)},
		"the page and not the hole of a letter": {func(s testenv.Screen) { s.Write(137, 94, 50, 0, "Good") }, box(0, 0, 800, 600)},
	} {
		s := testenv.NewScreen(800, 600, 0xffffff)
		test.draw(s)
		if got := NewScreen(picture.Still{RGBA: s.RGBA}).ElementsAt(Centre(target))[0]; !near(got.Box, test.want, 1) {
			t.Errorf("%s: got %+v, want %v", name, got, test.want)
		}
	}
}

func TestAnyPictureHasAnElementAtEveryPoint(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		s := testenv.NewScreen(1+random.IntN(70), 1+random.IntN(70), random.Uint32())
		for range random.IntN(40) {
			s.Fill(box(random.IntN(70)-5, random.IntN(70)-5, random.IntN(40), random.IntN(40)), random.Uint32())
		}
		screen, at := NewScreen(picture.Still{RGBA: s.RGBA, Lossy: random.IntN(2) == 0}), image.Pt(random.IntN(s.Rect.Dx()), random.IntN(s.Rect.Dy()))
		for _, e := range screen.ElementsAt(at) {
			if !at.In(e.Box) || !e.Box.In(s.Rect) {
				t.Fatalf("%v of %v is in %v", at, s.Rect, e.Box)
			}
			screen.LineAt(at, e)
		}
		guess := box(at.X, at.Y, 1+random.IntN(30), 1+random.IntN(30)).Intersect(s.Rect)
		if fitted, _ := screen.Fit(guess); fitted.Empty() || !fitted.In(s.Rect) || !TextAround(s.RGBA, guess).In(s.Rect) {
			t.Fatalf("%v of %v was fitted to %v", guess, s.Rect, fitted)
		}
	}
}

func TestWordsAreFoundInTheirLine(t *testing.T) {
	const before, words, after = "By going on, you will agree to all the ", "Terms of Service", " and to Willow's rules"
	for _, size := range []int{12, 14, 28} {
		s := testenv.NewScreen(1400, 100, 0xffffff)
		line := s.Write(10, 50, size, 0x222222, before+words+after)
		upTo := testenv.NewScreen(1400, 100, 0xffffff).Write(10, 50, size, 0, before+words)
		width := testenv.NewScreen(1400, 100, 0xffffff).Write(10, 50, size, 0, words).Dx()
		got := PartOfLine(s.RGBA, line, []rune(before+words+after), len(before), len(before+words))
		if want := image.Rect(upTo.Max.X-width, got.Min.Y, upTo.Max.X, got.Max.Y); !near(got, want, 2) {
			t.Errorf("at %d px: got %v, want %v", size, got, want)
		}
		if got := FontSize(before, InkIn(s.RGBA, line.Inset(-1)).Box.Dy()); max(got-size, size-got) > 2 {
			t.Errorf("%d px was taken for %d", size, got)
		}
	}
}

func TestARoughBoxIsFitted(t *testing.T) {
	s := testenv.NewScreen(800, 400, 0xffffff)
	button, icon := box(100, 60, 160, 40), box(400, 100, 18, 22)
	s.Round(button, 6, 0x1f6feb)
	s.Fill(box(400, 100, 3, 22), 0)
	s.Fill(box(400, 110, 18, 3), 0)
	screen := NewScreen(picture.Still{RGBA: s.RGBA})
	for guess, want := range map[image.Rectangle]image.Rectangle{
		box(92, 66, 150, 44): button, box(150, 70, 60, 20): button, box(130, 80, 1, 1): button,
		box(404, 96, 20, 20): icon, box(410, 106, 1, 1): icon,
	} {
		if got, ok := screen.Fit(guess); got != want || !ok {
			t.Errorf("%v: got %v, want %v", guess, got, want)
		}
	}
	if got, ok := screen.Fit(box(500, 300, 60, 30)); ok {
		t.Errorf("empty ground was fitted to %v", got)
	}
}

func TestAPaletteHasExactColours(t *testing.T) {
	s := testenv.NewScreen(100, 100, 0xffffff)
	s.Fill(box(0, 0, 100, 30), 0xfefefe)
	s.Fill(box(0, 90, 100, 10), 0x123456)
	words := func(palette []Swatch) (all []any) {
		for _, swatch := range palette {
			all = append(all, swatch.Colour.String(), int(100*swatch.Share+0.5))
		}
		return all
	}
	if got := words(Palette(s.RGBA, s.Rect, 0, 8)); !slices.Equal(got, []any{"#ffffff", 60, "#fefefe", 30, "#123456", 10}) {
		t.Error(got)
	}
	if got := words(Palette(s.RGBA, box(0, 20, 50, 80), 2, 1)); !slices.Equal(got, []any{"#ffffff", 88}) {
		t.Error(got)
	}
}
