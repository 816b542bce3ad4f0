// Package rapidocr reads text with PP-OCRv6, through RapidOCR in a Python
// process that stays running between images.
package rapidocr

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/dsh-vision/dsh-vision/ocr/tesseract"
)

// Engine reads images with the RapidOCR in a Python environment.
type Engine struct{ Folder string }

// languages are those that the one model reads, by Tesseract's names.
var languages = strings.Fields(`eng chi_sim chi_tra jpn afr aze bos cat ces cym dan deu est eus fil fin fra gle glg hrv hun
	ind isl ita lat lav lit ltz mlt mri msa nld nor oci pol por que ron slk slv spa sqi srp_latn swa swe tur uzb`)

// Reads reports whether the model reads all of some languages.
func Reads(wanted ...string) bool {
	return !slices.ContainsFunc(wanted, func(name string) bool { return !slices.Contains(languages, name) })
}

var errMissing = errors.New("RapidOCR is not installed; install it with: " + InstallCommand)

// Version returns RapidOCR's version, once its models have loaded.
func (e Engine) Version(ctx context.Context) (string, error) {
	_, err := ask[any](ctx, e, "detect", nil)
	return Version, err
}

// Languages returns the languages that the model reads.
func (e Engine) Languages(context.Context) ([]string, error) {
	if !e.IsInstalled() {
		return nil, errMissing
	}
	return languages, nil
}

// Remedy says how to have other languages read.
func (Engine) Remedy(missing []string) string {
	return "set `ocr.engine` to auto, and run " + tesseract.Engine{}.Remedy(missing)
}

// Close ends the process, if it is running. The next image starts another.
func (e Engine) Close() { serverFor(e.python()).stop() }

func ask[T any](ctx context.Context, e Engine, task string, images []*image.RGBA) ([]T, error) {
	if !e.IsInstalled() {
		return nil, errMissing
	}
	results, err := call[T](ctx, serverFor(e.python()), task, images)
	if err != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("RapidOCR failed (%w); install it again with: %s", err, InstallCommand)
	}
	return results, err
}
