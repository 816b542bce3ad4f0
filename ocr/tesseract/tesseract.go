// Package tesseract reads prepared lines with Tesseract, through its command
// or, with the gosseract build tag, its library.
package tesseract

import (
	"context"
	"image"
)

// Engine reads images with Tesseract.
type Engine struct{ Backend }

// A Backend is a way to call Tesseract.
type Backend interface {
	Version(ctx context.Context) (string, error)
	Languages(ctx context.Context) ([]string, error)
	// Recognise returns the words of each image, which shows one line.
	Recognise(ctx context.Context, language string, lines []*image.Gray) ([][]Word, error)
}

// Word is a word of a line.
type Word struct {
	Text       string
	Confidence int // up to 100
}

var variables = []struct{ name, value string }{
	{"tessedit_pageseg_mode", "13"}, // the image goes to the network as it is, with no search for lines
	{"tessedit_do_invert", "0"},
	{"user_defined_dpi", "300"},
}
