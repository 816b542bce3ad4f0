package diff

import (
	"fmt"
	"image"
	"image/draw"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/dsh-vision/dsh-vision/internal/measure"
	"github.com/dsh-vision/dsh-vision/internal/picture"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

func follow(t *testing.T, a, b []byte) (update Update, ok bool) {
	t.Helper()
	err := picture.DecodeStills(t.Context(), [][]byte{a, b}, func(stills []picture.Still) error {
		update, ok = Follow(stills[0], stills[1], 0.6)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return update, ok
}

// changeRandomly makes one small change, and returns the box of the pixels that it has changed by more than a little.
func changeRandomly(random *rand.Rand, s testenv.Screen) (changed image.Rectangle) {
	before := s.Clone()
	x, y, colour := random.IntN(s.Rect.Dx()), random.IntN(s.Rect.Dy()), []uint32{0, 0x0969da, 0xd1242f, 0x8c959f, 0xffffff}[random.IntN(5)]
	switch random.IntN(4) {
	case 0:
		s.Write(x, y, 11+random.IntN(6), colour, fmt.Sprint(random.IntN(10)))
	case 1:
		s.Fill(box(x, y, 13, 13), colour) // a checkbox
	case 2:
		s.Fill(box(x, y, 1, 16), colour) // a caret
	default:
		s.Fill(box(x, y, 3+random.IntN(60), 3+random.IntN(20)), colour)
	}
	for i := 0; i < len(s.Pix); i += 4 {
		if pixel(s.Pix[i:]).Distance(pixel(before.Pix[i:])) > 96 {
			changed = changed.Union(box(i/4%s.Rect.Dx(), i/4/s.Rect.Dx(), 1, 1))
		}
	}
	return changed
}

func TestTheAreasThatAreReadCoverAnySmallChange(t *testing.T) {
	jpeg := func(quality int) func(testenv.Screen) []byte {
		return func(s testenv.Screen) []byte { return s.JPEG(quality) }
	}
	for name, encode := range map[string][2]func(testenv.Screen) []byte{
		"PNG": {testenv.Screen.PNG, testenv.Screen.PNG}, "JPEG": {jpeg(80), jpeg(80)}, "JPEG of two qualities": {jpeg(90), jpeg(80)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			before := page(1, "123", 0x1f6feb)
			file := encode[0](before)
			for seed := range uint64(seeds) {
				after := before.Clone()
				changed := changeRandomly(rand.New(rand.NewPCG(seed, 0)), after)
				update, ok := follow(t, file, encode[1](after))
				var read image.Rectangle
				for _, area := range update.Areas {
					read = read.Union(area.After.Rect)
				}
				if !ok || !changed.In(read) || update.By != 0 || measure.Size(read) > measure.Size(before.Rect)/2 {
					t.Errorf("seed %d: %v has changed, and %v is read (%t, %+v)", seed, changed, read, ok, update.Scroll)
				}
			}
		})
	}
}

const seeds = 40

func TestAnyTwoScreensCanBeFollowed(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 150 {
		s := testenv.NewScreen(1+random.IntN(200), 1+random.IntN(200), 0xffffff)
		var files [2][]byte
		for i := range files {
			for range random.IntN(12) {
				changeRandomly(random, s)
			}
			files[i] = [][]byte{s.PNG(), s.JPEG(80), s.JPEG(80)}[random.IntN(3)]
			draw.Draw(s.RGBA, s.Rect, s.Clone().RGBA, image.Pt(0, random.IntN(2)*random.IntN(30)), draw.Src)
		}
		update, _ := follow(t, files[0], files[1])
		for _, area := range update.Areas {
			if area.Box.Empty() || !area.Line.In(s.Rect) || area.After.Rect.Empty() {
				t.Fatalf("%+v in %v", area, s.Rect)
			}
		}
	}
}

// list draws a long page under a bar and beside a menu that stay where they are.
func list(scrolled int, status string) testenv.Screen {
	s := testenv.NewScreen(640, 480, 0xffffff)
	for row := range 60 {
		s.Write(140, 70+24*row-scrolled, 14, 0x1f2328, fmt.Sprintf("%d: request %x took %d ms on %s", row, uint32(row)*2654435761, row*row%97, []string{"amber", "fjord", "willow"}[row%3]))
	}
	s.Write(540, 70+24*12-scrolled, 14, 0x1f2328, status)
	s.Fill(box(0, 0, 120, 480), 0xeaeef2)
	s.Write(10, 200, 14, 0, "Requests")
	s.Fill(box(0, 0, 640, 40), 0x24292f)
	return s
}

func TestAScrolledPageCostsItsNewPart(t *testing.T) {
	for name, encode := range map[string]func(testenv.Screen) []byte{"PNG": testenv.Screen.PNG, "JPEG": func(s testenv.Screen) []byte { return s.JPEG(90) }} {
		for by, shown := range map[int]image.Rectangle{101: box(140, 379, 200, 101), -77: box(140, 40, 200, 77)} {
			update, ok := follow(t, encode(list(100, "open")), encode(list(100+by, "open")))
			if !ok || update.By != by || len(update.Areas) != 1 || !shown.Inset(8).In(update.Areas[0].After.Rect) || update.Areas[0].After.Rect.Dy() > shown.Dy()+40 {
				t.Errorf("%s by %d: %t, %+v, %d areas", name, by, ok, update.Scroll, len(update.Areas))
			}
		}
		// What has gone meanwhile is a change too.
		update, _ := follow(t, encode(list(100, "open")), encode(list(201, "")))
		if !slices.ContainsFunc(update.Areas, func(area Area) bool { return area.Before != nil && area.Box.Min.X > 530 && area.Box.Dx() > 20 }) {
			t.Errorf("%s: the word that has gone is missed", name)
		}
	}
}

func TestWhatIsNoScrollAndNoUpdate(t *testing.T) {
	form := func(focused int) []byte {
		s := testenv.NewScreen(900, 400, 0xffffff)
		for row := range 4 {
			s.Round(box(20, 20+80*row, 860, 40), 6, map[bool]uint32{true: 0x0969da, false: 0xd0d7de}[row == focused])
			s.Round(box(22, 22+80*row, 856, 36), 4, 0xffffff)
		}
		return s.PNG()
	}
	if update, ok := follow(t, form(1), form(2)); !ok || update.By != 0 || len(update.Areas) == 0 {
		t.Errorf("the focus moved: %t, %+v", ok, update)
	}
	if _, ok := follow(t, list(0, "").PNG(), testenv.NewScreen(640, 480, 0x0d1117).PNG()); ok {
		t.Error("a new page was taken for an update")
	}
	thanks := testenv.NewScreen(640, 480, 0xffffff)
	thanks.Write(200, 200, 20, 0, "Thank you")
	sparse := testenv.NewScreen(640, 480, 0xffffff)
	for row := range 4 {
		sparse.Write(200, 200+20*row, 14, 0, "Please check the order before you send it off")
	}
	if _, ok := follow(t, sparse.PNG(), thanks.PNG()); ok {
		t.Error("a new page that is mostly blank was taken for an update")
	}
	if _, ok := follow(t, list(0, "").PNG(), list(0, "").JPEG(20)); ok {
		t.Error("noise that could hide a digit was trusted")
	}
}

// Comparing is meant to cost little beside decoding.
func BenchmarkFollow(b *testing.B) {
	wide := func(s testenv.Screen) testenv.Screen {
		all := testenv.NewScreen(1920, 960, 0)
		for i := range 6 {
			draw.Draw(all.RGBA, s.Rect.Add(image.Pt(i%3*640, i/3*480)), s.RGBA, image.Point{}, draw.Src)
		}
		return all
	}
	for name, after := range map[string]testenv.Screen{"a word": list(100, "shut"), "a scroll": list(201, "open"), "a new page": list(900, "")} {
		for format, encode := range map[string]func(testenv.Screen) []byte{"PNG": testenv.Screen.PNG, "JPEG": func(s testenv.Screen) []byte { return s.JPEG(80) }} {
			files := [][]byte{encode(wide(list(100, "open"))), encode(wide(after))}
			b.Run(format+", "+name, func(b *testing.B) {
				var decoding, following time.Duration
				for b.Loop() {
					var stills []picture.Still
					started := time.Now()
					for _, file := range files {
						_ = picture.DecodeStill(b.Context(), file, func(still picture.Still) error { stills = append(stills, still); return nil })
					}
					decoded := time.Now()
					Follow(stills[0], stills[1], 0.6)
					decoding, following = decoding+decoded.Sub(started), following+time.Since(decoded)
				}
				b.ReportMetric(float64(decoding+following)/float64(decoding), "×decoding")
			})
		}
	}
}
