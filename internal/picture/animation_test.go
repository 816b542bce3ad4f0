package picture

import (
	"image"
	"image/color"
	"image/gif"
	"io"
	"slices"
	"testing"
)

var green = color.RGBA{0, 0xff, 0, 0xff}

func TestFramesAndPagesAreShownOnTheirCanvas(t *testing.T) {
	for _, name := range []string{"error.gif", "error.png", "error.webp", "error.avif", "error.tif"} {
		data := fixture(t, name)
		if info, err := Inspect(data, Limits{}); err != nil || info.Width != 64 || info.Frames != 3 || info.Shown != 3 || info.Paged != (name == "error.tif") {
			t.Errorf("%s: got %v, %v", name, info, err)
		}
		files, layout, err := Prepare(t.Context(), data, Fit{})
		if err != nil || layout != Frames || len(files) != 3 {
			t.Fatalf("%s: got %d files in layout %d, %v", name, len(files), layout, err)
		}
		forOCR := decoded(t, data)
		for i, want := range []color.RGBA{green, blue, red} {
			img := load(t, files[i].Data)
			if img.Bounds().Dx() != 64 || !near(img.At(44, 44), want) || !near(img.At(5, 5), white) || !near(forOCR.At(44, 44+i*(64+12)), want) {
				t.Errorf("%s: frame %d is %v, with %v on %v", name, i, img.Bounds(), img.At(44, 44), img.At(5, 5))
			}
		}
	}
}

type step struct {
	area     image.Rectangle
	colour   color.Color
	delay    int
	disposal byte
}

// played returns the frames that are shown of a GIF that begins white.
func played(t *testing.T, steps ...step) (frames []image.Image) {
	var g gif.GIF
	for _, s := range slices.Insert(steps, 0, step{area: image.Rect(0, 0, 200, 100), colour: white}) {
		g.Image = append(g.Image, image.NewPaletted(s.area, color.Palette{s.colour}))
		g.Delay, g.Disposal = append(g.Delay, s.delay), append(g.Disposal, s.disposal)
	}
	files, _, err := Prepare(t.Context(), save(t, func(w io.Writer, _ image.Image) error { return gif.EncodeAll(w, &g) }, nil), Fit{})
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		frames = append(frames, load(t, file.Data))
	}
	return frames
}

func TestAMessageAmidASpinnerAndTheEndAreKept(t *testing.T) {
	var steps []step
	for i := range 60 {
		steps = append(steps, step{image.Rect(i*3, 0, i*3+10, 10), black, 4, gif.DisposalPrevious})
	}
	steps[23] = step{image.Rect(50, 50, 90, 60), blue, 100, gif.DisposalPrevious}
	frames := played(t, append(steps, step{area: image.Rect(0, 90, 2, 92), colour: red})...)
	last := frames[len(frames)-1]
	if len(frames) != 5 || !near(last.At(0, 90), red) || !near(last.At(55, 55), white) {
		t.Errorf("got %d frames, the last with %v and %v", len(frames), last.At(0, 90), last.At(55, 55))
	}
	if !slices.ContainsFunc(frames, func(img image.Image) bool { return near(img.At(55, 55), blue) }) {
		t.Error("the message is in no frame")
	}
}

func TestAFrameIsNotRepeated(t *testing.T) {
	on, off := step{area: image.Rect(0, 0, 8, 16), colour: black}, step{area: image.Rect(0, 0, 8, 16), colour: white}
	if still, blinking := played(t, off, off), played(t, on, off, on, off, on); len(still) != 1 || len(blinking) != 2 {
		t.Errorf("got %d frames of a still, and %d of a cursor", len(still), len(blinking))
	}
}
