package picture

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"io"
	"testing"

	"golang.org/x/image/draw"

	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

// screen fills an image with a real screenshot, shifted so that it does not repeat exactly.
func screen(b *testing.B, width, height int) *image.NRGBA {
	source, img := load(b, testenv.Fixture(b, "screenshots/terminal-1.png")), canvas(width, height, black)
	size := source.Bounds().Size()
	for y := 0; y < height; y += size.Y {
		for x := -y % 97; x < width; x += size.X {
			draw.Draw(img, source.Bounds().Add(image.Pt(x, y)), source, image.Pt(0, x%11), draw.Src)
		}
	}
	return img
}

// BenchmarkPrepare sets Prepare beside the same steps done with image/png,
// image/jpeg and x/image/draw.
func BenchmarkPrepare(b *testing.B) {
	window := screen(b, 3840, 2160)
	paint(window, image.Rect(0, 0, 3840, 100), color.NRGBA{A: 40})
	photo := toRGBA(screen(b, 4032, 3024))
	for i, grain := range noise(4032, 3024).Pix {
		photo.Pix[i] = photo.Pix[i]/2 + byte(i/100_000%64) + grain/16 | byte(i%4/3*0xff)
	}
	for _, c := range []struct {
		name   string
		file   []byte
		encode func(io.Writer, image.Image) error
	}{
		{"4K with transparency", save(b, png.Encode, window), png.Encode},
		{"12 megapixel photo", withEXIF(save(b, encodeJPEG, photo), 6), encodeJPEG},
		{"long page", save(b, png.Encode, screen(b, 1280, 12_000)), png.Encode},
		{"fits already", save(b, png.Encode, screen(b, 1600, 1000)), png.Encode},
	} {
		b.Run(c.name+"/Prepare", func(b *testing.B) {
			for b.Loop() {
				if _, _, err := Prepare(b.Context(), c.file, Fit{}); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(c.name+"/libraries", func(b *testing.B) {
			for b.Loop() {
				img := load(b, c.file)
				if size := img.Bounds().Size(); size.X > 1600 {
					small := image.NewRGBA(image.Rectangle{Max: fitWithin(size, 1600)})
					paint(small, small.Rect, white)
					draw.CatmullRom.Scale(small, small.Rect, img, img.Bounds(), draw.Over, nil)
					img = small
				}
				save(b, c.encode, img)
			}
		})
	}
}

func BenchmarkEncodePNG(b *testing.B) {
	img := toRGBA(screen(b, 1600, 1000))
	b.Run("EncodePNG", func(b *testing.B) {
		for b.Loop() {
			b.ReportMetric(float64(len(EncodePNG(img))), "bytes")
		}
	})
	b.Run("image/png at its fastest", func(b *testing.B) {
		for b.Loop() {
			var file bytes.Buffer
			if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, img); err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(float64(file.Len()), "bytes")
		}
	})
}
