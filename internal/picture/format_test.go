package picture

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"testing"
)

var blue = color.RGBA{0, 0, 0xff, 0xff}

func decoded(t *testing.T, data []byte) (img *image.RGBA) {
	t.Helper()
	err := Decode(t.Context(), data, func(pixels *image.RGBA) error {
		img = pixels
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return img
}

func TestEveryKindShowsWhatWasSaved(t *testing.T) {
	for name, below := range map[string][2]color.RGBA{
		"plain.heic": {red, blue}, "alpha.heic": {red, blue},
		"plain.avif": {red, blue}, "turned.avif": {red, blue}, "limited-10-bit-alpha.avif": {red, blue},
		"range.webp": {red, blue}, "range-alpha.webp": {red, blue},
		"sampled-3x1.jpg": {red, blue}, "arithmetic.jpg": {red, blue}, "cmyk.jpg": {red, blue},
		"rle8.bmp": {red, blue}, "rgb565.bmp": {red, blue},
		"cmyk.tif": {red, blue}, "jpeg.tif": {red, blue}, "turned.tif": {red, blue},
		"group3.tif": {white, black}, "group4.tif": {white, black}, "group4-min-is-black.tif": {white, black},
	} {
		t.Run(name, func(t *testing.T) {
			data := fixture(t, name)
			if info, err := Inspect(data, Limits{}); err != nil || info.Width != 97 || info.Height != 64 {
				t.Errorf("got %v, %v", info, err)
			}
			sent := whole(t, data, Fit{}).Data
			img := toRGBA(load(t, sent))
			if img.Rect.Size() != image.Pt(97, 64) || bytes.Equal(sent, data) {
				t.Fatalf("got %v; sent as it is = %v", img.Rect, bytes.Equal(sent, data))
			}
			for at, want := range map[image.Point]color.RGBA{{20, 10}: white, {80, 10}: black, {20, 54}: below[0], {80, 54}: below[1]} {
				if differs(img.Pix[img.PixOffset(at.X, at.Y):], []byte{want.R, want.G, want.B, want.A}, 8) {
					t.Errorf("%v is %v, want %v", at, img.At(at.X, at.Y), want)
				}
			}
			_, _, err := Prepare(t.Context(), data[:len(data)*3/4], Fit{})
			wantUnreadable(t, err, "cut short")
		})
	}
}

func TestAJPEGNeedsItsPixelsButNotItsEndMarker(t *testing.T) {
	photo := save(t, encodeJPEG, noise(64, 64))
	if !bytes.Equal(decoded(t, photo[:len(photo)-2]).Pix, decoded(t, photo).Pix) {
		t.Error("the pixels differ")
	}
	_, _, err := Prepare(t.Context(), photo[:len(photo)-200], Fit{})
	wantUnreadable(t, err, "cut short")
}

func TestAKindThatCannotBeReadIsNamed(t *testing.T) {
	deep := bytes.Replace(save(t, encodeJPEG, noise(64, 64)), []byte("\xff\xc0\x00\x11\x08"), []byte("\xff\xc1\x00\x11\x0c"), 1)
	for kind, data := range map[string][]byte{"TIFF with floating-point samples": fixture(t, "float.tif"), "JPEG with 12 bits": deep} {
		_, _, err := Prepare(t.Context(), data, Fit{})
		wantUnreadable(t, err, kind)
	}
}

func TestSixteenBitGreyIsSentAsEight(t *testing.T) {
	img := image.NewGray16(image.Rect(0, 0, 40, 40))
	paint(img, img.Rect, color.Gray{0x40})
	if got := load(t, whole(t, save(t, png.Encode, img), Fit{}).Data).At(0, 0); got != (color.RGBA{0x40, 0x40, 0x40, 0xff}) {
		t.Errorf("got %#v", got)
	}
}
