package picture

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// pen returns a function that writes on img and says where the text ends.
func pen(t testing.TB, img draw.Image, size float64, ink color.Color) func(x, y int, text string) int {
	parsed, _ := opentype.Parse(goregular.TTF)
	face, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: size, DPI: 72})
	if err != nil {
		t.Fatal(err)
	}
	return func(x, y int, text string) int {
		d := font.Drawer{Dst: img, Src: image.NewUniform(ink), Face: face, Dot: fixed.P(x, y)}
		d.DrawString(text)
		return d.Dot.X.Ceil()
	}
}

func arranged(t *testing.T, img image.Image, fit Fit) (parts []*image.RGBA, layout Layout) {
	t.Helper()
	files, layout, err := Prepare(t.Context(), save(t, png.Encode, img), fit)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		parts = append(parts, toRGBA(load(t, file.Data)))
	}
	return parts, layout
}

// rowInk gives each row a colour of its own, by which its marks are found again.
func rowInk(row int) color.RGBA { return color.RGBA{0xc0, byte(4 * row), 0, 0xff} }

func count(img *image.RGBA, c color.RGBA) (n int) {
	for y := range img.Rect.Dy() {
		for x := range img.Rect.Dx() {
			if img.RGBAAt(x, y) == c {
				n++
			}
		}
	}
	return n
}

// wideRows returns rows of text with a mark at either end: cells between borders, or running words.
func wideRows(t *testing.T, size image.Point, fontSize int, isTable bool) (img *image.NRGBA, rows int) {
	img = canvas(size.X, size.Y, white)
	write, pitch := pen(t, img, float64(fontSize), black), fontSize*2
	for y := pitch; y < size.Y; y += pitch {
		base := y - fontSize/2
		for x := 30; x < size.X-16*fontSize; {
			end := write(x, base, fmt.Sprintf("lorem%d ipsum", x*(rows+3)%977))
			if isTable {
				end = x + 14*fontSize
				paint(img, image.Rect(end-4, 0, end-3, size.Y), black)
			}
			x = end + fontSize/2
		}
		if isTable {
			paint(img, image.Rect(0, y, size.X, y+1), black)
		}
		paint(img, image.Rect(4, base-8, 12, base), rowInk(rows))
		paint(img, image.Rect(size.X-12, base-8, size.X-4, base), rowInk(rows))
		rows++
	}
	return img, rows
}

func TestAWideImageThatStaysLegibleIsNotCut(t *testing.T) {
	for size, fontSize := range map[image.Point]int{{2314, 880}: 14, {2880, 400}: 26, {3456, 300}: 28} {
		img, _ := wideRows(t, size, fontSize, fontSize == 14)
		if parts, layout := arranged(t, img, Fit{}); layout != Whole || parts[0].Rect.Size() != fitWithin(size, 1600) {
			t.Errorf("%v: got %d parts in layout %d", size, len(parts), layout)
		}
	}
}

func TestRowsTooWideToShrinkAreWrapped(t *testing.T) {
	for _, isTable := range []bool{true, false} {
		img, rows := wideRows(t, image.Pt(4600, 900), 13, isTable)
		parts, layout := arranged(t, img, Fit{})
		if layout != Wrapped {
			t.Fatalf("table = %v: layout %d", isTable, layout)
		}
		for row := range rows {
			if !slices.ContainsFunc(parts, func(part *image.RGBA) bool { return count(part, rowInk(row)) == 2*8*8 }) {
				t.Errorf("table = %v: no part has both ends of row %d at full size", isTable, row)
			}
		}
		ink := count(toRGBA(img), black)
		for _, part := range parts {
			ink -= count(part, black)
		}
		if ink != 0 {
			t.Errorf("table = %v: %d pixels of ink are lost", isTable, ink)
		}
	}
}

func TestARowIsFoldedBetweenWords(t *testing.T) {
	img, _ := wideRows(t, image.Pt(4600, 300), 13, false)
	rgba := toRGBA(img)
	text := measurePrint(rgba)
	for i, row := range text.rows {
		for _, piece := range fold(crop(rgba, row), columns(rgba, 1500), 1500, text.xHeight) {
			if l := columnsOf(piece); l.edges(0)+l.edges(piece.Rect.Dx()-1) > 0 {
				t.Errorf("row %d is cut through a letter", i)
			}
		}
	}

	// The faint side of a stroke is as even from top to bottom as a cell's border.
	row := canvas(2000, 16, white)
	for x := 0; x < 2000; x += 6 {
		if x < 1200 || x > 1212 {
			paint(row, image.Rect(x, 3, x+1, 13), color.Gray{0xf4})
			paint(row, image.Rect(x+1, 3, x+3, 13), black)
		}
	}
	if cut := columns(toRGBA(row), 1500)[0].Max.X; cut < 1200 || cut > 1215 {
		t.Errorf("the cut is at %d, and not in the space", cut)
	}
}

func TestMonitorsAreCutWhereTheyMeet(t *testing.T) {
	img := canvas(1920+2560, 1080, white)
	paint(img, image.Rect(1920, 0, 4480, 1080), color.Gray{0x20})
	left, right := pen(t, img, 14, black), pen(t, img, 14, white)
	for y := 20; y < 1080; y += 20 {
		left(10, y, strings.Repeat("an editor ", 25))
		right(1930, y, strings.Repeat("a terminal ", 30))
	}
	parts, layout := arranged(t, img, Fit{})
	if layout != LeftToRight || len(parts) != 2 || parts[0].Rect.Size() != image.Pt(1600, 900) {
		t.Errorf("got %d parts in layout %d, the first of %v", len(parts), layout, parts[0].Rect)
	}
}

func TestAWideImageWithoutRowsIsShownWholeFirst(t *testing.T) {
	parts, layout := arranged(t, noise(3200, 400), Fit{})
	if layout != WholeThenParts || len(parts) < 3 || parts[0].Rect.Size() != image.Pt(1600, 200) {
		t.Errorf("got %d parts in layout %d, the first of %v", len(parts), layout, parts[0].Rect)
	}
}

func TestAPageIsTiledWhateverTheLongEdge(t *testing.T) {
	for _, c := range []struct {
		size     image.Point
		longEdge int
	}{{image.Pt(1080, 7200), 0}, {image.Pt(1080, 7200), 8000}, {image.Pt(1440, 3500), 0}} {
		img, _ := wideRows(t, c.size, 14, false)
		parts, layout := arranged(t, img, Fit{LongEdge: c.longEdge})
		for _, part := range parts {
			if layout != TopToBottom || part.Rect.Dx() != c.size.X || part.Rect.Dy() > 1600 {
				t.Errorf("%v: a part is %v, in layout %d", c, part.Rect, layout)
			}
		}
	}
}

func TestATableIsCutBetweenItsRows(t *testing.T) {
	const pitch = 90
	for _, striped := range []bool{false, true} {
		img := canvas(800, 5000, white)
		write := pen(t, img, 14, black)
		for y := 0; y < 5000; y += pitch {
			if !striped {
				paint(img, image.Rect(0, y, 800, y+1), color.Gray{0xdd})
			} else if y/pitch%2 == 0 {
				paint(img, image.Rect(0, y, 800, y+pitch), color.Gray{0xf6})
			}
			write(10, y+20, "the widest blank band")
			write(10, y+80, "is inside the row")
		}
		for _, tile := range Tiles(toRGBA(img), 1600) {
			if tile.Min.Y%pitch > 1 {
				t.Errorf("striped = %v: a tile begins %d pixels into a row", striped, tile.Min.Y%pitch)
			}
		}
	}
}
