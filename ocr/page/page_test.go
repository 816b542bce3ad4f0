package page

import (
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAnyPictureGivesLinesThatCanBeDrawn(t *testing.T) {
	random, found := rand.New(rand.NewPCG(1, 2)), 0
	for i := range 300 {
		img := image.NewRGBA(image.Rect(0, 0, 1+random.IntN(240), 1+random.IntN(120)))
		largest := 2 + random.IntN(40)
		for range random.IntN(300) {
			corner := image.Pt(random.IntN(img.Rect.Dx()), random.IntN(img.Rect.Dy()))
			patch := image.Rectangle{corner, corner.Add(image.Pt(1+random.IntN(largest), 1+random.IntN(largest)))}
			draw.Draw(img, patch, image.NewUniform(color.Gray{byte(random.Uint32())}), image.Point{}, draw.Src)
		}
		lines, err := Lines(t.Context(), img)
		if err != nil {
			t.Fatal(err)
		}
		if i%10 == 0 { // this takes ten times as long
			strips, _ := FindStrips(t.Context(), img, img.Rect) // it fails only if cancelled
			// A detector's strip may be anywhere, and hold no ink.
			strips = append(strips, Strip{240 * random.Float64(), 120 * random.Float64(), 1 + 200*random.Float64(), 1 + 60*random.Float64(), random.NormFloat64()})
			lines = slices.Concat(lines, Cut(img, strips), Settle(Cut(img, strips)))
		}
		for _, line := range lines {
			found++
			if i%10 == 0 && line.Strip().Crop(img, 48).Rect.Dy() != 48 || line.Span(line.Symbol()).Box.Dy() < 1 {
				t.Fatalf("%v has no crop or no height", line.Box)
			}
			for _, l := range []Line{line, line.Ideographic(), line.OffGrid()} {
				if drawn := l.Render(Style{Height: 36, Ascent: 20, Baseline: 26, Margin: 3, Stretch: 1, Ceiling: 255}); drawn.Rect.Dy() != 36 || drawn.Rect.Empty() {
					t.Fatalf("%v is drawn as %v", l.Box, drawn.Rect)
				}
			}
		}
	}
	if found == 0 {
		t.Error("no picture had a line")
	}
}

func TestGrainIsDroppedBeforeGrouping(t *testing.T) {
	const side = 640
	for spacing, kept := range map[int]bool{3: false, 7: true} { // 7 is tighter than any print
		ink := image.NewGray(image.Rect(0, 0, side, side))
		for y := 0; y < side; y += spacing {
			for x := 0; x < side; x += spacing {
				ink.SetGray(x, y, color.Gray{0xff})
			}
		}
		if marks := findMarks(ink); (len(marks) > 0) != kept {
			t.Errorf("dots %d pixels apart left %d marks", spacing, len(marks))
		}
	}
}
