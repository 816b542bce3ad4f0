// Command shapes writes shapes.bin: the shape of each printable ASCII character
// in each of a list of monospace fonts. On Debian, install the packages named
// below and run go generate ./ocr/mono.
package main

import (
	"image"
	"log"
	"os"
	"path/filepath"

	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/dsh-vision/dsh-vision/ocr/mono"
	"github.com/dsh-vision/dsh-vision/ocr/page"
)

// Hack and Inconsolata are left out, so that the benchmark's held-out set
// shows how fonts that are not listed fare.
var fonts = []string{
	// fonts-anonymous-pro
	"truetype/anonymous-pro/Anonymous Pro.ttf",
	// fonts-dejavu-core and fonts-dejavu-extra
	"truetype/dejavu/DejaVuSansMono.ttf",
	"truetype/dejavu/DejaVuSansMono-Bold.ttf",
	"truetype/dejavu/DejaVuSansMono-Oblique.ttf",
	// fonts-fantasque-sans
	"truetype/fantasque-sans/NoLoopK/TTF/FantasqueSansMono-Regular.ttf",
	// fonts-firacode
	"truetype/firacode/FiraCode-Regular.ttf",
	"truetype/firacode/FiraCode-Bold.ttf",
	// fonts-freefont-ttf
	"truetype/freefont/FreeMono.ttf",
	// fonts-go
	"fonts-go/Go-Mono.ttf",
	// fonts-jetbrains-mono
	"truetype/jetbrains-mono/JetBrainsMono-Regular.ttf",
	"truetype/jetbrains-mono/JetBrainsMono-Bold.ttf",
	"truetype/jetbrains-mono/JetBrainsMono-Italic.ttf",
	// fonts-league-mono
	"opentype/league-mono/LeagueMono-Regular.otf",
	// fonts-liberation
	"truetype/liberation/LiberationMono-Regular.ttf",
	"truetype/liberation/LiberationMono-Bold.ttf",
	"truetype/liberation/LiberationMono-Italic.ttf",
	// fonts-mononoki
	"truetype/mononoki/mononoki-Regular.ttf",
	"truetype/mononoki/mononoki-Italic.ttf",
	// fonts-noto-mono
	"truetype/noto/NotoMono-Regular.ttf",
	"truetype/noto/NotoSansMono-Regular.ttf",
}

func main() {
	if err := write(); err != nil {
		log.Fatal(err)
	}
}

func write() error {
	var table []byte
	for _, name := range fonts {
		data, err := os.ReadFile(filepath.Join("/usr/share/fonts", name))
		if err != nil {
			return err
		}
		parsed, err := opentype.Parse(data)
		if err != nil {
			return err
		}
		for _, size := range []float64{13, 26} { // an ordinary screen, and a dense one
			face, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: size, DPI: 72})
			if err != nil {
				return err
			}
			for char := mono.First; char <= mono.Last; char++ {
				shape := describe(face, char)
				table = append(table, shape[:]...)
			}
		}
	}
	return os.WriteFile("shapes.bin", table, 0o644)
}

func describe(face font.Face, char rune) mono.Shape {
	const left, baseline = 16, 40
	tall, advance, _ := face.GlyphBounds('d')
	line := page.Line{
		Ink:      image.NewGray(image.Rect(0, 0, 64, 64)),
		Baseline: baseline,
		Ascent:   (-tall.Min.Y).Round(),
		Grid:     page.Grid{Origin: left, Pitch: float64(advance) / 64},
	}
	pen := font.Drawer{Dst: line.Ink, Src: image.White, Face: face, Dot: fixed.P(left, baseline)}
	pen.DrawString(string(char))
	return mono.Describe(line, line.Ink.Rect)
}
