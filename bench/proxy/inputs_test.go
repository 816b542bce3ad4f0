//go:build bench

package proxy

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"image/draw"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

// protocol is how one API writes a history.
type protocol struct{ name, path, body, message, text, image string }

var (
	chat = protocol{"Chat", "/v1/chat/completions", `{"model":"m","messages":[%s]}`, `{"role":"user","content":[%s]}`,
		`{"type":"text","text":%s}`, `{"type":"image_url","image_url":{"url":"data:image/png;base64,%s"}}`}
	protocols = []protocol{
		chat,
		{"Messages", "/v1/messages", chat.body, chat.message, chat.text, `{"type":"image","source":{"type":"base64","media_type":"image/png","data":"%s"}}`},
		{"Responses", "/v1/responses", `{"model":"m","input":[%s]}`, chat.message, `{"type":"input_text","text":%s}`, `{"type":"input_image","image_url":"data:image/png;base64,%s"}`},
		{"Gemini", "/v1beta/models/m:streamGenerateContent", `{"contents":[%s]}`, `{"role":"user","parts":[%s]}`, `{"text":%s}`, `{"inlineData":{"mimeType":"image/png","data":"%s"}}`},
	}
)

// history has one message for each part.
func (p protocol) history(parts ...string) request {
	messages := make([]string, len(parts))
	for i, part := range parts {
		messages[i] = fmt.Sprintf(p.message, part)
	}
	return request{path: p.path, body: fmt.Appendf(nil, p.body, strings.Join(messages, ","))}
}

// texts returns parts of about size bytes in all, cut from this project's own source.
func (p protocol) texts(size int) (parts []string) {
	paths, _ := filepath.Glob(testenv.Path("internal/*/*.go"))
	for i := 0; size > 0; i++ {
		source, _ := os.ReadFile(paths[i%len(paths)])
		quoted, _ := json.Marshal(string(source))
		parts, size = append(parts, fmt.Sprintf(p.text, quoted)), size-len(quoted)
	}
	return parts
}

func (p protocol) images(files ...[]byte) (parts []string) {
	for _, file := range files {
		parts = append(parts, fmt.Sprintf(p.image, base64.StdEncoding.EncodeToString(file)))
	}
	return parts
}

func noise(count, side int) (files [][]byte) {
	for range count {
		files = append(files, testenv.PNG(rand.Uint64(), side))
	}
	return files
}

// screen is tiled with a real screenshot, shifted so that each one is new.
func screen(t *testing.T, width, height int) *image.NRGBA {
	tile, err := png.Decode(bytes.NewReader(testenv.Fixture(t, "screenshots/terminal-1.png")))
	if err != nil {
		t.Fatal(err)
	}
	canvas, step := image.NewNRGBA(image.Rect(0, 0, width, height)), tile.Bounds().Size()
	for y := -rand.IntN(step.Y); y < height; y += step.Y {
		for x := -rand.IntN(step.X); x < width; x += step.X {
			draw.Draw(canvas, tile.Bounds().Add(image.Pt(x, y)), tile, image.Point{}, draw.Src)
		}
	}
	return canvas
}

func asPNG(img image.Image) []byte {
	var file bytes.Buffer
	_ = png.Encode(&file, img)
	return file.Bytes()
}

// windowShot has the clear margin that macOS puts around a window.
func windowShot(t *testing.T) []byte {
	shot := image.NewNRGBA(image.Rect(0, 0, 3840, 2160))
	draw.Draw(shot, shot.Rect.Inset(100), screen(t, 3840, 2160), image.Point{}, draw.Src)
	return asPNG(shot)
}

func photo(t *testing.T) []byte {
	grainy := screen(t, 4000, 3000)
	for i := range grainy.Pix {
		if i%4 != 3 {
			grainy.Pix[i] = grainy.Pix[i]/4*3 + uint8(rand.IntN(24))
		}
	}
	var file bytes.Buffer
	_ = jpeg.Encode(&file, grainy, &jpeg.Options{Quality: 90})
	return file.Bytes()
}

// report is a PDF of text pages, of which only the last is a scan.
func report(pages int) []byte {
	var contents []string
	for range pages - 1 {
		contents = append(contents, testenv.PDFText(strings.Split(strings.Repeat(fmt.Sprintf("A line of a long report, number %d.\n", rand.Int()), 45), "\n")...))
	}
	return testenv.PDF(append(contents, fmt.Sprintf("%d 0 0 %d 0 0 cm /Photo Do", 400+rand.IntN(200), 500+rand.IntN(200)))...)
}
