package ocr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strconv"

	"github.com/dsh-vision/dsh-vision/internal/picture"
	"github.com/dsh-vision/dsh-vision/ocr/layout"
	"github.com/dsh-vision/dsh-vision/ocr/page"
	"github.com/dsh-vision/dsh-vision/ocr/qr"
	"github.com/dsh-vision/dsh-vision/ocr/worker"
)

// findings are what an image holds, before it is laid out.
type findings struct {
	spans  []layout.Span
	remark string
}

func (r *Reader) read(ctx context.Context, file []byte) (found findings, err error) {
	err = picture.Decode(ctx, file, func(img *image.RGBA) error {
		codes, err := worker.Do(ctx, func(context.Context) ([]qr.Code, error) { return qr.Find(page.Gray(img)), nil })
		if err != nil {
			return err
		}
		found, err = r.readText(ctx, img)
		if len(found.spans) == 0 {
			found.remark = cmp.Or(blank(img), found.remark)
		}
		for _, code := range codes {
			found.spans = withCode(found.spans, code)
		}
		for i := range found.spans {
			found.spans[i].Bounds = found.spans[i].Bounds.Intersect(img.Rect)
		}
		return err
	})
	if err != nil {
		return findings{}, err
	}
	return found, nil
}

// readText has the platform's engine read what RapidOCR fails on.
func (r *Reader) readText(ctx context.Context, img *image.RGBA) (findings, error) {
	var failure error
	if r.prefersRapid(ctx) {
		found, err := r.readWith(ctx, r.preferred, img)
		r.bypassed.Store(err != nil && ctx.Err() == nil)
		if err == nil || ctx.Err() != nil {
			return found, err
		}
		failure = err
	}
	found, err := r.readWith(ctx, r.engine, img)
	if err != nil {
		return found, errors.Join(failure, err)
	}
	return found, nil
}

func (r *Reader) readWith(ctx context.Context, e *engine, img *image.RGBA) (findings, error) {
	languages, err := e.usable(ctx)
	if err != nil {
		return findings{}, err
	}
	spans, err := e.Read(ctx, img, languages)
	if err != nil {
		return findings{}, err
	}
	if e.name == "rapidocr" {
		languages, _ = e.Languages(ctx) // its one model reads them all
	}
	return r.settleDoubts(ctx, img, spans, languages)
}

// withCode puts a QR code in the place of whatever was made of its pattern.
func withCode(spans []layout.Span, code qr.Code) []layout.Span {
	spans = slices.DeleteFunc(spans, func(s layout.Span) bool {
		shared := s.Bounds.Intersect(code.Box)
		return 2*shared.Dx()*shared.Dy() > s.Bounds.Dx()*s.Bounds.Dy()
	})
	line := code.Box
	line.Max.Y = line.Min.Y + min(line.Dy(), 12) // or it would share a row with all that is beside it
	return append(spans, layout.Span{Text: "[QR code: " + strconv.QuoteToGraphic(code.Content) + "]", Box: line, Kind: layout.Note})
}

// blank returns a remark if an image is all one colour, give or take JPEG's rounding.
func blank(img *image.RGBA) string {
	const slack = 2
	for y := range img.Rect.Dy() {
		for i, v := range img.Pix[y*img.Stride:][:4*img.Rect.Dx()] {
			if first := img.Pix[i%4]; max(v, first)-min(v, first) > slack {
				return ""
			}
		}
	}
	colour := fmt.Sprintf("#%x", img.Pix[:3])
	return "The image is blank: all " + cmp.Or(map[string]string{"#ffffff": "white", "#000000": "black"}[colour], colour) + "."
}
