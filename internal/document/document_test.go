package document

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dsh-vision/dsh-vision/internal/picture"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

// sharedCache lets the tests compile PDFium once.
var sharedCache string

func TestMain(m *testing.M) {
	interpreterTimeout = time.Hour // so that no result depends on the machine's speed
	var err error
	if sharedCache, err = os.MkdirTemp("", "pdf-engine"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(sharedCache)
	m.Run()
}

func collect(ctx context.Context, pdf []byte, options Options) (pages []Page, _ error) {
	if options.CacheDir == "" {
		options.CacheDir = sharedCache
	}
	for page, err := range Pages(ctx, pdf, options) {
		if err != nil {
			return pages, err
		}
		pages = append(pages, page)
	}
	return pages, nil
}

func mustCollect(t testing.TB, pdf []byte, options Options) []Page {
	t.Helper()
	pages, err := collect(t.Context(), pdf, options)
	if err != nil {
		t.Fatal(err)
	}
	return pages
}

func fixture(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err == nil && filepath.Ext(name) == ".gz" {
		var unzipped io.Reader
		if unzipped, err = gzip.NewReader(bytes.NewReader(data)); err == nil {
			data, err = io.ReadAll(unzipped)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func wantUnreadable(t *testing.T, err error, reason string) {
	t.Helper()
	if !isUnreadable(err) || !strings.Contains(err.Error(), reason) {
		t.Errorf("got %v, want an UnreadableError about %q", err, reason)
	}
}

func TestBadFilesAreRefusedWithoutCompiling(t *testing.T) {
	whole := numberedPages(3)
	for reason, pdf := range map[string][]byte{
		"cut short":           whole[:len(whole)/2],
		"damaged":             []byte("%PDF-1.7\nnothing of use\n%%EOF\n"),
		"encrypted":           fixture(t, "password.pdf"),
		"past the limit of 2": whole,
	} {
		cache := t.TempDir()
		_, err := collect(t.Context(), pdf, Options{MaxPages: 2, CacheDir: cache})
		wantUnreadable(t, err, reason)
		if compiled, _ := os.ReadDir(cache); len(compiled) > 0 {
			t.Errorf("%s: PDFium was compiled first", reason)
		}
	}
}

func TestATransparentPageIsRenderedOnWhite(t *testing.T) {
	pages := mustCollect(t, testenv.PDF("/Darken gs 72 300 30 80 re f 112 300 30 140 re f 152 300 30 50 re f"), Options{})
	img, _, err := image.Decode(bytes.NewReader(pages[0].Image))
	if err != nil {
		t.Fatal(err)
	}
	size := img.Bounds().Size()
	paper, _, _, _ := img.At(1, 1).RGBA()
	ink, _, _, _ := img.At(size.X*127/612, size.Y*(792-350)/792).RGBA()
	if paper < 0xf000 || ink > 0x1000 {
		t.Errorf("the paper is %#x and the ink %#x", paper, ink)
	}
}

func TestOnlyScansAndFiguresAreRendered(t *testing.T) {
	text := testenv.PDFText("Total: 42", "second line")
	cases := []struct {
		name, content string
		rendered      bool
	}{
		{"text", text, false},
		{"blank", "", false},
		{"logo", text + "q 60 0 0 30 500 740 cm /Photo Do Q", false},
		{"shaded table", text + ".9 g 72 600 400 20 re f 72 560 400 20 re f 72 520 400 20 re f 72 500 m 472 500 l S", false},
		{"scan", "q 612 0 0 792 0 0 cm /Photo Do Q", true},
		{"photo", text + "q 300 0 0 200 72 300 cm /Photo Do Q", true},
		{"photo in a group", text + "q 300 0 0 200 72 300 cm /Group Do Q", true},
		{"bar chart", text + "72 300 30 80 re f 112 300 30 140 re f 152 300 30 50 re f", true},
		{"line chart", text + "72 300 m 150 420 l 220 350 l 300 480 l 380 400 l 450 500 l S", true},
	}
	var contents []string
	for _, c := range cases {
		contents = append(contents, c.content)
	}
	pdf := testenv.PDF(contents...)
	pages := mustCollect(t, pdf, Options{})
	for i, c := range cases {
		if got := pages[i].Image != nil; got != c.rendered {
			t.Errorf("%s: rendered = %v", c.name, got)
		}
		if strings.HasPrefix(c.content, text) && pages[i].Text != "Total: 42\nsecond line" {
			t.Errorf("%s: text = %q", c.name, pages[i].Text)
		}
	}

	// A page's image is its cache key, whichever pages were read before it.
	chart := mustCollect(t, pdf, Options{Pages: []int{8}})[0]
	if !bytes.Equal(chart.Image, pages[7].Image) {
		t.Error("a page was rendered differently by itself")
	}
	err := picture.Decode(t.Context(), chart.Image, func(img *image.RGBA) error {
		if bar, paper := img.RGBAAt(87*1600/792, (792-340)*1600/792), img.RGBAAt(5, 5); bar.R != 0 || paper.R != 0xff {
			t.Errorf("the bar is %v on %v", bar, paper)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestFilledFieldsAreText(t *testing.T) {
	page := mustCollect(t, testenv.AnnotatedPDF(filledField, testenv.PDFText("Name:")), Options{})[0]
	if !strings.Contains(page.Text, "Name:") || !strings.Contains(page.Text, "A filled field") {
		t.Errorf("text = %q", page.Text)
	}
}

func TestFileThatOnlyRestrictsEditingIsRead(t *testing.T) {
	if page := mustCollect(t, fixture(t, "restricted.pdf"), Options{})[0]; page.Text != "page 1" {
		t.Errorf("text = %q", page.Text)
	}
}

func TestChosenPagesComeInOrder(t *testing.T) {
	pdf, chosen := numberedPages(30), []int{2, 3, 5, 7, 11, 13, 17, 19, 23, 29}
	pages := mustCollect(t, pdf, Options{Pages: chosen, MaxPages: 10})
	if len(pages) != len(chosen) {
		t.Fatalf("got %d pages", len(pages))
	}
	for i, page := range pages {
		if page.Number != chosen[i] || page.Of != 30 || page.Text != fmt.Sprint("page ", chosen[i]) {
			t.Errorf("page %d = %+v", chosen[i], page)
		}
	}
	_, err := collect(t.Context(), pdf, Options{Pages: []int{31}})
	wantUnreadable(t, err, "no page 31")
	_, err = collect(t.Context(), pdf, Options{Pages: chosen, MaxPages: 9})
	wantUnreadable(t, err, "10 pages are chosen")
}

func TestCancellingInterruptsAPage(t *testing.T) {
	// Rendering the second page in full would take many minutes.
	pdf := testenv.PDF(testenv.PDFText("quick"), strings.Repeat("q 612 1 1 792 0 0 cm /Photo Do Q\n", 15_000))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last error
	for _, last = range Pages(ctx, pdf, Options{CacheDir: sharedCache}) {
		time.AfterFunc(100*time.Millisecond, cancel)
	}
	if !errors.Is(last, context.Canceled) {
		t.Errorf("got %v", last)
	}
}

func TestStoppingEarly(t *testing.T) {
	for page, err := range Pages(t.Context(), numberedPages(20), Options{CacheDir: sharedCache}) {
		if err != nil || page.Number != 1 {
			t.Errorf("got page %d, %v", page.Number, err)
		}
		break
	}
}

func TestUnwritableCache(t *testing.T) {
	t.Cleanup(func() { compiler.inMemory = nil })
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if page := mustCollect(t, numberedPages(1), Options{CacheDir: filepath.Join(file, "cache")})[0]; page.Text != "page 1" {
		t.Errorf("text = %q", page.Text)
	}
}

func TestClean(t *testing.T) {
	for layer, want := range map[string]string{
		"one\r\ntwo \r\n":           "one\ntwo",
		"well\ufffeknown":           "well-known",
		"\uf0b7 a bullet's text":    "a bullet's text",
		"\x01\x02\x03\ue000\ue001a": "",
	} {
		if got := clean(layer); got != want {
			t.Errorf("clean(%q) = %q, want %q", layer, got, want)
		}
	}
}

func TestIsPDF(t *testing.T) {
	for data, want := range map[string]bool{
		"%PDF-1.7":                   true,
		"\ufeff\r\n%PDF-1.4":         true,
		"\x89PNG\r\n\x1a\n\x00%PDF-": false,
		"":                           false,
	} {
		if IsPDF([]byte(data)) != want {
			t.Errorf("IsPDF(%q) = %v", data, !want)
		}
	}
}

func TestParsePages(t *testing.T) {
	for spec, want := range map[string][]int{"": nil, "1-3,7": {1, 2, 3, 7}, "7, 2 - 3,2,": {2, 3, 7}, "1–2，5": {1, 2, 5}} {
		if got, err := ParsePages(spec); err != nil || !slices.Equal(got, want) {
			t.Errorf("ParsePages(%q) = %v, %v", spec, got, err)
		}
	}
	for _, spec := range []string{"0", "3-1", "a", "1,,2", "2-", "-2", "1-9999999999"} {
		if got, err := ParsePages(spec); err == nil {
			t.Errorf("ParsePages(%q) = %v", spec, got)
		}
	}
}

func BenchmarkPages(b *testing.B) {
	text := testenv.PDFText(slices.Repeat([]string{"The quick brown fox jumps over the lazy dog, and keeps on running until dusk."}, 45)...)
	for name, content := range map[string]string{"text": text, "charts": text + "72 60 30 80 re f 112 60 30 40 re f 152 60 30 50 re f"} {
		pdf := testenv.PDF(slices.Repeat([]string{content}, 100)...)
		b.Run("100 pages of "+name, func(b *testing.B) {
			mustCollect(b, pdf, Options{Pages: []int{1}})
			for b.Loop() {
				mustCollect(b, pdf, Options{})
			}
		})
	}
}
