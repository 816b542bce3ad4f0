package picture

import (
	"bytes"
	"image"
	"image/color"
	"image/gif"
	"image/png"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
)

// samples returns a red picture of 48 by 40 pixels in every format, by MIME type and a remark.
func samples(t testing.TB) map[[2]string][]byte {
	img := canvas(48, 40, red)
	frame := func(c color.Color) *image.Paletted { return image.NewPaletted(img.Rect, color.Palette{c, black}) }
	animate := func(frames ...*image.Paletted) []byte {
		return save(t, func(w io.Writer, _ image.Image) error {
			return gif.EncodeAll(w, &gif.GIF{Image: frames, Delay: make([]int, len(frames))})
		}, nil)
	}
	return map[[2]string][]byte{
		{"image/png"}:              save(t, png.Encode, img),
		{"image/jpeg"}:             save(t, encodeJPEG, img),
		{"image/gif"}:              animate(frame(red)),
		{"image/gif", "animated"}:  animate(frame(red), frame(white)),
		{"image/bmp"}:              save(t, bmp.Encode, img),
		{"image/tiff"}:             save(t, func(w io.Writer, img image.Image) error { return tiff.Encode(w, img, nil) }, img),
		{"image/webp"}:             fixture(t, "lossy.webp"),
		{"image/webp", "lossless"}: fixture(t, "lossless.webp"),
		{"image/webp", "animated"}: fixture(t, "animated.webp"),
	}
}

func TestEveryFormatIsRead(t *testing.T) {
	for name, data := range samples(t) {
		want := Info{MIME: name[0], Width: 48, Height: 40}
		if name[1] == "animated" {
			want.Frames, want.Shown = 2, 2
		}
		if info, err := Inspect(data, Limits{}); err != nil || info != want {
			t.Errorf("%v: got %v, %v", name, info, err)
		}
		prepared := whole(t, data, Fit{})
		if got := load(t, prepared.Data).At(24, 20); !near(got, red) || prepared.MIME != mimePNG && prepared.MIME != mimeJPEG {
			t.Errorf("%v: got %v as %s", name, got, prepared.MIME)
		}
		// A describer that takes the format gets the file itself, unless it moves.
		mayStay := name[1] != "animated" && name[0] != "image/bmp" && name[0] != "image/tiff"
		if stayed := bytes.Equal(whole(t, data, Fit{MIMETypes: []string{name[0], mimePNG}}).Data, data); stayed != mayStay {
			t.Errorf("%v: sent as it is = %v", name, stayed)
		}
	}
}

func TestFilesCutShortAreRefused(t *testing.T) {
	for _, data := range samples(t) {
		_, _, err := Prepare(t.Context(), data[:len(data)*2/5], Fit{MIMETypes: []string{mimePNG, mimeJPEG, "image/webp", "image/gif"}})
		wantUnreadable(t, err, "cut short")
	}
}

func TestRefusals(t *testing.T) {
	flipped := save(t, png.Encode, noise(40, 40))
	flipped[len(flipped)/2] ^= 1
	for _, c := range []struct {
		data   []byte
		limits Limits
		reason string
	}{
		{nil, Limits{}, "empty"},
		{[]byte("<!doctype html><p>Not found"), Limits{}, "text/html"},
		{[]byte("\x00\x00\x00\x18ftypheic\x00\x00\x00\x00mif1heic"), Limits{}, "HEIC file is damaged"},
		{[]byte("\x00\x00\x00\x1cftypavif\x00\x00\x00\x00avifmif1miaf"), Limits{}, "AVIF file is damaged"},
		{[]byte("8BPS\x00\x01"), Limits{}, "PSD format"},
		{[]byte("II+\x00\x08\x00"), Limits{}, "BigTIFF format"},
		{fixture(t, "plain.heic"), Limits{Pixels: 5000}, "97x64"},
		{fixture(t, "plain.avif"), Limits{Pixels: 5000}, "97x64"},
		{fixture(t, "error.gif"), Limits{Pixels: 10_000}, "too large to play"},
		{flipped, Limits{}, "PNG file is damaged"},
		{pngClaiming(20_000, 20_000, 2), Limits{}, "100,000,000 pixels"},
		{pngClaiming(101, 100, 2), Limits{Pixels: 10_000}, "101x100"},
		{make([]byte, 2049), Limits{Bytes: 2048}, "2.0 KiB"},
	} {
		_, err := Inspect(c.data, c.limits)
		wantUnreadable(t, err, c.reason)
	}
}

func prepareAnything(t *testing.T, data []byte) {
	if _, err := Inspect(data, Limits{Pixels: 1 << 20}); err != nil {
		wantUnreadable(t, err, "")
	} else if _, _, err := Prepare(t.Context(), data, Fit{LongEdge: 36}); err != nil {
		wantUnreadable(t, err, "")
	}
}

func TestDamageNeverCrashes(t *testing.T) {
	random, all := rand.New(rand.NewPCG(1, 2)), samples(t)
	all[[2]string{mimeJPEG, "turned"}] = withEXIF(all[[2]string{mimeJPEG}], 6)
	for _, name := range slices.SortedFunc(maps.Keys(all), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		for range 150 {
			damaged := bytes.Clone(all[name])
			damaged[random.IntN(min(len(damaged), 200))] = byte(random.Uint32())
			prepareAnything(t, damaged)
			prepareAnything(t, damaged[:random.IntN(len(damaged))])
		}
	}
}

func FuzzPrepare(f *testing.F) {
	for _, data := range samples(f) {
		f.Add(data)
	}
	f.Add(withEXIF(save(f, encodeJPEG, noise(40, 50)), 6))
	f.Fuzz(prepareAnything)
}
