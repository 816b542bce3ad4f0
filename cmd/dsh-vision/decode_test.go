package main

import (
	"path/filepath"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

func TestAnSVGIsDrawnByAProcessOfItsOwn(t *testing.T) {
	testenv.Tool(t, "tesseract")
	m := newMachine(t, "ocr: {engine: tesseract}")
	const drawing = `<svg xmlns="http://www.w3.org/2000/svg" width="800" height="100"><text x="20" y="50">Error 500</text>`
	stdout, stderr, err := outputs(m.command("ocr", m.file("a.svg", []byte(drawing+"</svg>"))))
	if err != nil || stdout != "Error 500\n" {
		t.Errorf("ended with %v, printed %q and said %q", err, stdout, stderr)
	}
	if compiled, _ := filepath.Glob(filepath.Join(m.home, "dsh-vision", "picture-decoders", "*", "*")); len(compiled) != 1 {
		t.Errorf("the compiled modules are %v", compiled)
	}
	m.refuses("the SVG file is damaged", "ocr", m.file("b.svg", []byte(drawing)))
}
