package picture

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestFileThatFitsIsNotDecoded(t *testing.T) {
	undecodable := pngClaiming(800, 600, 2)
	if !bytes.Equal(whole(t, undecodable, Fit{}).Data, undecodable) {
		t.Error("the file changed")
	}
	_, _, err := Prepare(t.Context(), pngClaiming(800, 600, 6), Fit{})
	wantUnreadable(t, err, "damaged")
}

func TestUnusedAlphaChannelNeedsNoChange(t *testing.T) {
	file := save(t, png.Encode, translucent{canvas(64, 64, red)})
	if !bytes.Equal(whole(t, file, Fit{}).Data, file) {
		t.Error("the file changed")
	}
}

// translucent makes image/png write an alpha channel.
type translucent struct{ image.Image }

func (translucent) Opaque() bool { return false }

func TestOrientation(t *testing.T) {
	stored := canvas(120, 60, white)
	paint(stored, image.Rect(0, 0, 20, 20), red)
	photo := save(t, encodeJPEG, stored)
	// Where the stored top left corner is displayed, by EXIF's table.
	corners := map[byte]image.Point{1: {0, 0}, 2: {1, 0}, 3: {1, 1}, 4: {0, 1}, 5: {0, 0}, 6: {1, 0}, 7: {1, 1}, 8: {0, 1}}
	for orientation, corner := range corners {
		size := image.Pt(120, 60)
		if orientation >= 5 {
			size = image.Pt(60, 120)
		}
		for _, file := range [][]byte{withEXIF(photo, orientation), withChunk(save(t, png.Encode, stored), "eXIf", exif(orientation))} {
			if info, err := Inspect(file, Limits{}); err != nil || image.Pt(info.Width, info.Height) != size {
				t.Errorf("orientation %d: got %v, %v", orientation, info, err)
			}
			for _, shrink := range []int{1, 2} {
				want, got := size.Div(shrink), load(t, whole(t, file, Fit{LongEdge: 120 / shrink}).Data)
				if at := image.Pt(4+corner.X*(want.X-8), 4+corner.Y*(want.Y-8)); !near(got.At(at.X, at.Y), red) || max(got.Bounds().Dx(), got.Bounds().Dy()) != 120/shrink {
					t.Errorf("orientation %d at 1/%d: %v has %v at %v", orientation, shrink, got.Bounds(), got.At(at.X, at.Y), at)
				}
			}
		}
	}
}

func TestLocationNeverLeaves(t *testing.T) {
	photo, screenshot := save(t, encodeJPEG, noise(64, 64)), save(t, png.Encode, noise(64, 64))
	xmp := []byte("http://ns.adobe.com/xap/1.0/\x00" + location)
	for name, c := range map[string]struct{ file, want []byte }{
		"EXIF":              {withEXIF(photo, 1), photo},
		"XMP":               {withSegment(photo, 0xe1, xmp), photo},
		"IPTC":              {withSegment(photo, 0xed, []byte(location)), photo},
		"an appended photo": {slices.Concat(photo, withEXIF(photo, 1)), photo},
		"EXIF in PNG":       {withChunk(screenshot, "eXIf", exif(1)), screenshot},
		"XMP in PNG":        {withChunk(screenshot, "iTXt", xmp), screenshot},
	} {
		if !bytes.Equal(whole(t, c.file, Fit{}).Data, c.want) {
			t.Errorf("%s: the file is not the bare image", name)
		}
	}
	webp := append(fixture(t, "lossy.webp"), "XMP \x10\x00\x00\x00"+location...)
	webp[4] += 8 + byte(len(location))
	if sent := whole(t, webp, Fit{MIMETypes: []string{"image/webp", mimeJPEG}}); bytes.Contains(sent.Data, []byte(location)) {
		t.Error("WebP kept its location")
	}
}

func TestInkOnTransparencyStaysVisible(t *testing.T) {
	grey := color.RGBA{0x80, 0x80, 0x80, 0xff}
	for _, inks := range [][]color.RGBA{{black}, {white}, {grey}, {black, white}, {black, white, grey}} {
		img := canvas(100, 40, color.Transparent)
		for i, ink := range inks {
			paint(img, image.Rect(10+20*i, 10, 14+20*i, 30), ink)
		}
		got := toRGBA(load(t, whole(t, save(t, png.Encode, img), Fit{}).Data))
		for i, ink := range inks {
			if contrast := distance(luma(got.Pix[got.PixOffset(11+20*i, 20):]), luma(got.Pix)); !got.Opaque() || contrast < 100/len(inks)+20 {
				t.Errorf("%v among %v has a contrast of %d", ink, inks, contrast)
			}
		}
	}
}

func TestFitting(t *testing.T) {
	for name, c := range map[string]struct {
		img  image.Image
		fit  Fit
		mime string
		size image.Point // zero: any
	}{
		"large":            {canvas(3200, 1800, red), Fit{}, mimePNG, image.Pt(1600, 900)},
		"takes more":       {canvas(3200, 1800, red), Fit{LongEdge: 4000}, mimePNG, image.Pt(3200, 1800)},
		"tiny":             {canvas(1, 1, red), Fit{}, mimePNG, image.Pt(32, 32)},
		"thin":             {canvas(9000, 2, red), Fit{}, mimePNG, image.Pt(1600, 32)},
		"only JPEG":        {canvas(64, 64, red), Fit{MIMETypes: []string{mimeJPEG}}, mimeJPEG, image.Pt(64, 64)},
		"heavy":            {noise(300, 300), Fit{Bytes: 100_000}, mimeJPEG, image.Pt(300, 300)},
		"far too heavy":    {noise(300, 300), Fit{Bytes: 5_000}, mimeJPEG, image.Point{}},
		"heavy, only PNG ": {noise(300, 300), Fit{Bytes: 50_000, MIMETypes: []string{mimePNG}}, mimePNG, image.Point{}},
	} {
		got := whole(t, save(t, png.Encode, c.img), c.fit)
		size := load(t, got.Data).Bounds().Size()
		if got.MIME != c.mime || c.size != (image.Point{}) && size != c.size || len(got.Data) > c.fit.withDefaults().Bytes {
			t.Errorf("%s: got %s, %v, %d bytes", name, got.MIME, size, len(got.Data))
		}
	}
}

// ruledPage returns a long page of "lines" at uneven intervals, beside a border.
func ruledPage(random *rand.Rand, length int) (page *image.NRGBA, lines int) {
	page = canvas(300, length, white)
	paint(page, image.Rect(290, 0, 292, length), black)
	for y := 5; y+20 < length; y += 16 + random.IntN(12) {
		for x := 10; x < 20+random.IntN(250); x += 8 {
			paint(page, image.Rect(x, y, x+3, y+12), black)
		}
		lines++
	}
	return page, lines
}

func TestTilesLoseAndDoubleNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 4 {
		page, lines := ruledPage(random, 2100+random.IntN(6000))
		tiles, _, err := Prepare(t.Context(), save(t, png.Encode, page), Fit{})
		if err != nil {
			t.Fatal(err)
		}
		var joined []byte
		for _, tile := range tiles {
			img := toRGBA(load(t, tile.Data))
			joined = append(joined, img.Pix...)
			for y := range img.Rect.Dy() {
				if img.RGBAAt(11, y) == black && (y == 0 || img.RGBAAt(11, y-1) != black) {
					lines--
				}
			}
			if img.Rect.Dy() > 1600 {
				t.Errorf("a tile is %v", img.Rect)
			}
		}
		if len(tiles) < 2 || lines != 0 || !bytes.Equal(joined, page.Pix) {
			t.Errorf("%v: %d tiles, %d lines cut", page.Rect, len(tiles), -lines)
		}
	}
}

func TestOnlyLongImagesAreTiled(t *testing.T) {
	for size, want := range map[image.Point]bool{{1179, 2556}: false, {60, 1900}: false, {1280, 9000}: true, {5120, 1440}: false} {
		if isPage(size, 1600) != want {
			t.Errorf("%v: tiled = %v", size, !want)
		}
	}
	tiles, _, err := Prepare(t.Context(), save(t, png.Encode, image.NewGray(image.Rect(0, 0, 8, 300_000))), Fit{})
	if err != nil || len(tiles) > maxTiles {
		t.Errorf("got %d tiles, %v", len(tiles), err)
	}
}

func TestDecodingWaitsForMemory(t *testing.T) {
	release, err := Memory.Reserve(t.Context(), math.MaxInt64)
	if err != nil {
		t.Fatal(err)
	}
	defer release()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, _, err := Prepare(ctx, save(t, png.Encode, canvas(8, 8, red)), Fit{}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}
