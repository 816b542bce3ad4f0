package picture

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	white = color.RGBA{0xff, 0xff, 0xff, 0xff}
	black = color.RGBA{0, 0, 0, 0xff}
	red   = color.RGBA{0xff, 0, 0, 0xff}
)

func canvas(width, height int, ground color.Color) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	paint(img, img.Rect, ground)
	return img
}

func paint(img draw.Image, area image.Rectangle, c color.Color) {
	draw.Draw(img, area, image.NewUniform(c), image.Point{}, draw.Src)
}

func noise(width, height int) *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	_, _ = rand.NewChaCha8([32]byte{}).Read(img.Pix)
	for i := 3; i < len(img.Pix); i += 4 {
		img.Pix[i] = 0xff
	}
	return img
}

func save(t testing.TB, encode func(io.Writer, image.Image) error, img image.Image) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := encode(&file, img); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func encodeJPEG(w io.Writer, img image.Image) error {
	return jpeg.Encode(w, img, &jpeg.Options{Quality: 92})
}

func load(t testing.TB, data []byte) image.Image {
	t.Helper()
	img, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return img
}

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func whole(t testing.TB, data []byte, fit Fit) Encoded {
	t.Helper()
	prepared, err := PrepareWhole(t.Context(), data, fit)
	if err != nil {
		t.Fatal(err)
	}
	return prepared
}

func wantUnreadable(t *testing.T, err error, reason string) {
	t.Helper()
	if unreadable, ok := errors.AsType[*UnreadableError](err); !ok || !strings.Contains(unreadable.Reason.Text, reason) {
		t.Errorf("got %v, want an UnreadableError about %q", err, reason)
	}
}

func near(a, b color.Color) bool {
	x, y := color.RGBAModel.Convert(a).(color.RGBA), color.RGBAModel.Convert(b).(color.RGBA)
	return max(distance(int(x.R), int(y.R)), distance(int(x.G), int(y.G)), distance(int(x.B), int(y.B))) < 24
}

const location = "48.8584N 2.2945E"

// exif returns an EXIF block with an orientation, and a location after it.
func exif(orientation byte) []byte {
	return []byte("MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string(orientation) + "\x00\x00\x00\x00\x00\x00" + location)
}

func withSegment(photo []byte, marker byte, body []byte) []byte {
	return slices.Concat(photo[:2], binary.BigEndian.AppendUint16([]byte{0xff, marker}, uint16(len(body)+2)), body, photo[2:])
}

func withEXIF(photo []byte, orientation byte) []byte {
	return withSegment(photo, 0xe1, append([]byte("Exif\x00\x00"), exif(orientation)...))
}

const afterHeader = len(pngSignature) + 25

func withChunk(file []byte, kind string, body []byte) []byte {
	return slices.Concat(file[:afterHeader], appendChunk(nil, kind, body), file[afterHeader:])
}

// pngClaiming returns a PNG whose structure is sound but whose pixels are not there.
func pngClaiming(width, height uint32, colourType byte) []byte {
	header := append(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, width), height), 8, colourType, 0, 0, 0)
	return appendChunk(appendChunk(appendChunk([]byte(pngSignature), "IHDR", header), "IDAT", []byte("no pixels")), "IEND", nil)
}

func TestSampleIsSentAsItIs(t *testing.T) {
	sample := Sample("KX 4721")
	if !bytes.Equal(whole(t, sample, Fit{}).Data, sample) || bytes.Equal(sample, Sample("KX 4722")) {
		t.Error("the sample needed changes, or does not show its text")
	}
}

func TestEncodePNGIsLossless(t *testing.T) {
	img := noise(37, 23)
	if got := toRGBA(load(t, EncodePNG(img))); !bytes.Equal(got.Pix, img.Pix) {
		t.Error("pixels changed")
	}
}

func TestStack(t *testing.T) {
	magenta := color.RGBA{R: 0xff, B: 0xff, A: 0xff}
	files := [][]byte{save(t, png.Encode, canvas(100, 40, color.White)), save(t, png.Encode, canvas(60, 50, color.Black))}
	data, err := Stack(t.Context(), files)
	if err != nil {
		t.Fatal(err)
	}
	sheet := load(t, data)
	if size := sheet.Bounds().Size(); size != image.Pt(100, 102) {
		t.Fatalf("the sheet is %v", size)
	}
	for at, want := range map[image.Point]color.Color{{99, 39}: color.White, {0, 40}: magenta, {0, 51}: magenta, {0, 52}: color.Black, {60, 101}: magenta} {
		if got := sheet.At(at.X, at.Y); !near(got, want) {
			t.Errorf("%v is %v, want %v", at, got, want)
		}
	}

	const budget, room = 512 << 20, 100 * 50 * workingBytes // for either image, and not for the sheet
	release, err := Memory.Reserve(t.Context(), budget-room)
	if err != nil {
		t.Fatal(err)
	}
	defer release()
	impatient, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := Stack(impatient, files); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("with the budget nearly spent: %v", err)
	}
}

func TestCrop(t *testing.T) {
	img := canvas(4000, 200, white)
	paint(img, image.Rect(2000, 100, 4000, 200), red)
	file := save(t, png.Encode, img)
	for region, want := range map[Region]image.Point{
		{X: 0.5, Y: 0.5, W: 0.5, H: 0.5}:               {2000, 100},
		{X: 0.75, Y: 0.5, W: 9, H: 9}:                  {1000, 100},
		{X: 0.9999, Y: 0.9, W: 1e-9, H: .1}:            {1, 20},
		{X: 3900, Y: 150, W: 500, H: 20, Pixels: true}: {100, 20},
	} {
		cropped, err := Crop(t.Context(), file, region)
		if err != nil {
			t.Fatal(err)
		}
		if got := load(t, cropped); got.Bounds().Size() != want || !near(got.At(0, 0), red) {
			t.Errorf("%v: got %v, starting with %v", region, got.Bounds(), got.At(0, 0))
		}
	}
	for _, region := range []Region{{}, {X: 1, W: 1, H: 1}, {W: -1, H: 1}, {X: 4000, W: 9, H: 9, Pixels: true}, {Y: 200, Pixels: true, IsPoint: true}} {
		if _, err := Crop(t.Context(), file, region); err == nil {
			t.Errorf("%v was accepted", region)
		}
	}
}
