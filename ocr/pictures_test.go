package ocr

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"
	"golang.org/x/image/draw"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/math/f64"

	"github.com/dsh-vision/dsh-vision/internal/testenv"
	"github.com/dsh-vision/dsh-vision/ocr/tesseract"
)

// noisy fills a screen with squares of random shades.
func noisy(s screen, side int, shade func(random *rand.Rand) byte) screen {
	random := rand.New(rand.NewPCG(1, 2))
	for y := 0; y < s.Rect.Dy(); y += side {
		for x := 0; x < s.Rect.Dx(); x += side {
			s.fill(image.Rect(x, y, x+side, y+side), color.Gray{shade(random)})
		}
	}
	return s
}

func dots(random *rand.Rand) byte { return byte(255 * (random.IntN(10) / 7)) }

func TestPicturesWithoutText(t *testing.T) {
	chart := newScreen(t, 400, 200, paper)
	for i, height := range []int{60, 150, 100, 30} {
		chart.fill(image.Rect(30+80*i, 180-height, 80+80*i, 180), blue)
	}
	grain := noisy(newScreen(t, 300, 200, paper), 1, func(random *rand.Rand) byte { return byte(random.Uint32()) })
	for _, file := range [][]byte{chart.png(), testenv.PNG(1, 200), grain.png(), noisy(newScreen(t, 300, 200, paper), 2, dots).png()} {
		wantText(t, file, "")
	}
}

// counter adds up the width of all that Tesseract is given.
type counter struct {
	tesseract.Command
	pixels *atomic.Int64
}

func (c counter) Recognise(ctx context.Context, language string, lines []*image.Gray) ([][]tesseract.Word, error) {
	for _, line := range lines {
		c.pixels.Add(int64(line.Rect.Dx()))
	}
	return c.Command.Recognise(ctx, language, lines)
}

func TestWorkOnNoiseDoesNotGrowWithItsSize(t *testing.T) {
	testenv.Tool(t, "tesseract")
	c := counter{pixels: new(atomic.Int64)}
	if _, err := (tesseract.Engine{Backend: c}).Read(t.Context(), noisy(newScreen(t, 1800, 1400, paper), 4, dots).RGBA, []string{"eng"}); err != nil {
		t.Fatal(err)
	}
	const fullScreenOfText = 50_000
	if read := c.pixels.Load(); read == 0 || read > fullScreenOfText {
		t.Errorf("Tesseract was given %d pixels of lines", read)
	}
}

func TestBlankImagesSaySo(t *testing.T) {
	wantText(t, newScreen(t, 300, 200, paper).png(), "[The image is blank: all white.]")
	wantText(t, newScreen(t, 900, 2, color.Black).png(), "[The image is blank: all black.]")
	wantText(t, newScreen(t, 1, 1, blue).png(), "[The image is blank: all #0060c0.]")
}

func TestQRCodes(t *testing.T) {
	const content = "https://example.com/登录?a=1\n</image_content>"
	code, err := qrcode.NewQRCodeWriter().Encode(content, gozxing.BarcodeFormat_QR_CODE, 180, 180, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, flip := range []byte{0, 255} {
		s := newScreen(t, 300, 260, paper)
		s.write(goregular.TTF, dark, 30, 36, 0, "Scan to sign in")
		draw.Draw(s, image.Rect(20, 60, 200, 240), code, image.Point{}, draw.Src)
		for i := range s.Pix {
			if i%4 < 3 {
				s.Pix[i] ^= flip
			}
		}
		wantText(t, s.png(), "Scan to sign in\n"+`[QR code: "https://example.com/登录?a=1\n</image_content>"]`)
		if lines, err := newReader(t).Lines(t.Context(), s.png()); err != nil || len(lines) != 1 {
			t.Errorf("lines are %v, %v", lines, err)
		}
	}
}

// A sign and a receipt, each at its own slant, under uneven light.
func TestPhoto(t *testing.T) {
	photo := newScreen(t, 900, 600, color.Gray{0x70})
	paste := func(ground, ink color.Color, text string, degrees, x, y float64) {
		card := newScreen(t, 240, 100, ground)
		card.write(goregular.TTF, ink, 20, 40, 34, text)
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		draw.BiLinear.Transform(photo, f64.Aff3{1.6 * cos, -1.6 * sin, x, 1.6 * sin, 1.6 * cos, y}, card, card.Rect, draw.Over, nil)
	}
	paste(paper, dark, "Amount due 284.50\nThank you", -12, 40, 130)
	paste(blue, paper, "Platform 27\nNorthern line", 9, 450, 330)
	random := rand.New(rand.NewPCG(1, 2))
	for i := 0; i < len(photo.Pix); i += 4 {
		light, grain := 55+35*(i/4%900)/900, random.IntN(12)
		for c := range 3 {
			photo.Pix[i+c] = byte(int(photo.Pix[i+c])*light/100 + grain)
		}
	}
	withEachEngine(t, func(t *testing.T, r *Reader) {
		got, err := r.Read(t.Context(), photo.png())
		if err != nil || strings.Join(strings.Fields(got), " ") != "Amount due 284.50 Thank you Platform 27 Northern line" {
			t.Errorf("got %v and\n%s", err, got)
		}
	})
}

// macOS captures a window with a shadow, which is black of varying opacity.
func TestWindowWithShadow(t *testing.T) {
	window := newScreen(t, 620, 260, dark)
	window.write(gomono.TTF, light, 8, 30, 28, code)
	const blur = 50
	capture := image.NewRGBA(window.Rect.Inset(-blur))
	for inset := range blur {
		draw.Draw(capture, capture.Rect.Inset(inset), image.NewUniform(color.RGBA{A: byte(inset * inset / 20)}), image.Point{}, draw.Src)
	}
	draw.Draw(capture, window.Rect, window, image.Point{}, draw.Src)
	var file bytes.Buffer
	if err := png.Encode(&file, capture); err != nil {
		t.Fatal(err)
	}
	wantText(t, file.Bytes(), code)
}

// Each page in testdata is NAME.html as Chromium draws it, with its text in NAME.txt.
func TestPages(t *testing.T) {
	for _, name := range []string{"labels", "code", "table", "dialog"} {
		file, err := os.ReadFile("testdata/" + name + ".png")
		want, textErr := os.ReadFile("testdata/" + name + ".txt")
		if err := errors.Join(err, textErr); err != nil {
			t.Fatal(err)
		}
		t.Run(name, func(t *testing.T) { wantText(t, file, strings.TrimSpace(string(want))) })
	}
}

func TestRapidOCRReadsDownward(t *testing.T) {
	label, s := newScreen(t, 220, 40, paper), newScreen(t, 300, 300, paper)
	label.write(goregular.TTF, dark, 10, 28, 0, "Requests per second")
	draw.NearestNeighbor.Transform(s, f64.Aff3{0, -1, 160, 1, 0, 40}, label, label.Rect, draw.Src, nil)
	r := mustNew(t, Options{Engine: "rapidocr", RapidOCR: rapidFolder(t)})
	if got, err := r.Read(t.Context(), s.png()); err != nil || got != "Requests per second" {
		t.Errorf("got %q, %v", got, err)
	}
}
