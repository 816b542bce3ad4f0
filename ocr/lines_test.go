package ocr

import (
	"image"
	"math"
	"slices"
	"testing"

	"golang.org/x/image/draw"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/math/f64"
)

// Small text is read from an enlarged copy, and slanted text from a level one.
func TestLinesAreInTheImagesOwnPixels(t *testing.T) {
	const last = "Signing keys expire tonight"
	upright := newScreen(t, 900, 500, paper)
	upright.write(goregular.TTF, dark, 60, 90, 40, "The build failed because a module was not found in the cache\nRun the command again after the network has come back up\nNothing was written to the folder that holds the packages")
	only := newScreen(t, 900, 500, paper)
	for _, s := range []screen{upright, only} {
		s.write(goregular.TTF, dark, 500, 400, 0, last)
	}
	sin, cos := math.Sincos(3 * math.Pi / 180)
	for name, change := range map[string]f64.Aff3{
		"as drawn": {1, 0, 0, 0, 1, 0},
		"small":    {0.55, 0, 0, 0, 0.55, 0},
		"slanted":  {cos, -sin, 0, sin, cos, 0},
	} {
		t.Run(name, func(t *testing.T) {
			changed := func(from screen) screen {
				to := newScreen(t, 900, 500, paper)
				draw.CatmullRom.Transform(to, change, from, from.Rect, draw.Src, nil)
				return to
			}
			var want image.Rectangle
			alone := changed(only)
			for i := 0; i < len(alone.Pix); i += 4 {
				if x, y := i/4%900, i/4/900; alone.Pix[i] < 160 {
					want = want.Union(image.Rect(x, y, x+1, y+1))
				}
			}
			withEachEngine(t, func(t *testing.T, r *Reader) {
				lines, err := r.Lines(t.Context(), changed(upright).png())
				if err != nil || len(lines) == 0 {
					t.Fatal(lines, err)
				}
				got := lines[len(lines)-1]
				if got.Text != last || !got.Box.In(want.Inset(-4)) || !want.In(got.Box.Inset(-2)) {
					t.Errorf("got %v, want %q at %v", got, last, want)
				}
			})
		})
	}
}

func TestLinesGiveEachControlItsOwnLabel(t *testing.T) {
	s, buttons := newScreen(t, 640, 160, darker), map[string]image.Rectangle{}
	s.write(goregular.TTF, light, 20, 40, 0, "Keep the changes to this file?")
	for i, label := range []string{"OK", "Cancel", "Save as", "No"} {
		buttons[label] = image.Rect(20+120*i, 80, 132+120*i, 120)
		s.fill(buttons[label], blue)
		s.write(goregular.TTF, paper, 40+120*i, 107, 0, label)
	}
	withEachEngine(t, func(t *testing.T, r *Reader) {
		lines, err := r.Lines(t.Context(), s.png())
		for label, button := range buttons {
			if !slices.ContainsFunc(lines, func(l Line) bool { return l.Text == label && !l.Box.Empty() && l.Box.In(button) }) {
				t.Errorf("%s is not within %v in %v, %v", label, button, lines, err)
			}
		}
	})
}
