package main

import (
	"strings"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/picture"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

func TestOCRPrintsFilesInOrderPastABadOne(t *testing.T) {
	testenv.Tool(t, "tesseract")
	m := newMachine(t, "ocr: {engine: tesseract}")
	stdout, stderr, err := outputs(m.command("ocr",
		m.file("a.png", picture.Sample("First one")), m.file("b.png", []byte("not an image")), m.file("c.png", picture.Sample(" ")),
		m.file("d.png", picture.Sample("Second one")), m.file("e.png", picture.Sample("Third one"))))
	if err == nil || stdout != "First one\n\nSecond one\n\nThird one\n" {
		t.Errorf("ended with %v and printed %q", err, stdout)
	}
	if !strings.Contains(stderr, "b.png: the file is not an image") || !strings.Contains(stderr, "c.png holds no text. The image is blank") {
		t.Errorf("said %q", stderr)
	}
	m.refuses("dsh-vision analyze", "ocr", m.file("f.pdf", []byte("%PDF-1.7")))
}
