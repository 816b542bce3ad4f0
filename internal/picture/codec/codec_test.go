package codec

import (
	"errors"
	"image"
	"os"
	"strings"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	timeouts[SVG] = time.Second
	m.Run()
}

func TestASlowSVGIsStopped(t *testing.T) {
	slow := `<svg xmlns="http://www.w3.org/2000/svg" width="999" height="999"><filter id="f"><feTurbulence baseFrequency=".1" numOctaves="9"/></filter>` +
		strings.Repeat(`<rect width="999" height="999" filter="url(#f)"/>`, 5000) + `</svg>`
	request := Request{Module: SVG, Size: image.Pt(999, 999), Pictures: 1, Files: [][]byte{[]byte(slow)}}
	if err := Decode(t.Context(), request, func(image.Image) { t.Error("it was drawn") }); !errors.Is(err, ErrTooComplex) {
		t.Errorf("got %v", err)
	}
}

func TestAPictureLargerThanPromisedIsRefused(t *testing.T) {
	file, err := os.ReadFile("../testdata/cmyk.tif")
	if err != nil {
		t.Fatal(err)
	}
	request := Request{Module: TIFF, Size: image.Pt(32, 32), Pictures: 1, Files: [][]byte{file}}
	if err := Decode(t.Context(), request, func(image.Image) { t.Error("it was decoded") }); !errors.Is(err, ErrDamaged) {
		t.Errorf("got %v", err)
	}
}
