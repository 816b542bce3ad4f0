package picture

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
)

func drawing(body string) []byte {
	return []byte(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 100">` + body + `</svg>`)
}

func TestAnSVGIsDrawn(t *testing.T) {
	const square = `<rect width="100" height="100" fill="red"/></svg>`
	for _, start := range []string{
		`<svg xmlns="http://www.w3.org/2000/svg" width="400" height="100">`,
		`<svg width="100%" viewBox="0,0,400,100">`,
		"\ufeff<?xml version='1.0'?><!DOCTYPE svg><svg xmlns='http://www.w3.org/2000/svg' width='4in' height='1in'>",
		"<?xml version='1.0' encoding='iso-8859-1'?><!-- caf\xe9 --><svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 400 100'>",
	} {
		img := decoded(t, []byte(start+square))
		if img.Rect.Size() != image.Pt(1600, 400) || img.RGBAAt(200, 200) != red || img.RGBAAt(800, 200) != white {
			t.Errorf("%s: got %v", start, img.Rect)
		}
	}
	_, _, err := Prepare(t.Context(), drawing("<g>"), Fit{})
	wantUnreadable(t, err, "SVG file is damaged")
	if info, err := Inspect([]byte(`<svg width="1e9" height="1e9"/>`), Limits{}); err != nil || info.Width > 4000 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestAnSVGsTextIsDrawnInAnyFamily(t *testing.T) {
	for _, body := range []string{
		`<text x="10" y="50" font-family="No Such Font">Error 500</text>`,
		`<foreignObject x="10" y="30" width="90" height="24"><div xmlns="http://www.w3.org/1999/xhtml">Error&nbsp;500<br></div></foreignObject>`,
	} {
		if ink := count(decoded(t, drawing(body)), black); ink < 1000 || UndrawnText(drawing(body)) != "" {
			t.Errorf("%s: %d pixels of ink", body, ink)
		}
	}
}

func TestChineseInAnSVGIsDrawnOrGivenAsText(t *testing.T) {
	one, other := drawing(`<text x="10" y="50">错误</text>`), drawing(`<text x="10" y="50">成功</text>`)
	// Without a font, both are the same two boxes.
	isDrawn := !bytes.Equal(decoded(t, one).Pix, decoded(t, other).Pix)
	if text := UndrawnText(one); isDrawn == (text == "错误") {
		t.Errorf("drawn = %v, and the text is %q", isDrawn, text)
	}
	if text := UndrawnText(drawing(`<foreignObject width="100%" height="100%"><p>No place</p></foreignObject>`)); text != "No place" {
		t.Errorf("got %q", text)
	}
}

func TestAnSVGFetchesNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was fetched", r.URL) }))
	defer server.Close()
	path := filepath.Join(t.TempDir(), "red.png")
	if err := os.WriteFile(path, save(t, png.Encode, canvas(8, 8, red)), 0o600); err != nil {
		t.Fatal(err)
	}
	body := fmt.Appendf(nil, `<style>@import url(%s/a.css);</style>`, server.URL)
	for _, link := range []string{path, "file://" + path, server.URL + "/red.png"} {
		body = fmt.Appendf(body, `<image href="%s" width="400" height="100"/>`, link)
	}
	if img := decoded(t, drawing(string(body))); count(img, white) != 1600*400 {
		t.Error("something was drawn")
	}
}
