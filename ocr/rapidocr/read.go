package rapidocr

import (
	"context"
	"image"
	"image/draw"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/dsh-vision/dsh-vision/internal/picture/resample"
	"github.com/dsh-vision/dsh-vision/ocr/layout"
	"github.com/dsh-vision/dsh-vision/ocr/mono"
	"github.com/dsh-vision/dsh-vision/ocr/page"
	"github.com/dsh-vision/dsh-vision/ocr/worker"
)

// Read returns the text in an image.
func (e Engine) Read(ctx context.Context, img *image.RGBA, _ []string) ([]layout.Span, error) {
	// The detector knows text from pictures, but nothing of grids, and it
	// overlooks a bracket or a digit that stands alone. In a screenshot, page finds those.
	var flat []page.Line
	isPhoto := page.IsPhoto(img)
	if !isPhoto {
		var err error
		flat, err = worker.Do(ctx, func(ctx context.Context) ([]page.Line, error) { return page.Lines(ctx, img) })
		if err != nil {
			return nil, err
		}
	}
	strips, err := e.detect(ctx, img, flat)
	if err != nil {
		return nil, err
	}
	readings, err := worker.Do(ctx, func(ctx context.Context) ([]*reading, error) {
		if isPhoto {
			return joinPhoto(ctx, img, strips)
		}
		return joinScreen(img, strips, flat), nil
	})
	if err != nil {
		return nil, err
	}
	if err := e.recognise(ctx, img, readings); err != nil {
		return nil, err
	}
	if isPhoto {
		readings = withoutRepeats(readings)
	}
	all := make([]*mono.Reading, len(readings))
	for i, r := range readings {
		all[i] = &r.Reading
	}
	new(mono.Corrector).Correct(all)
	var spans []layout.Span
	for _, r := range readings {
		if span, ok := r.span(all); ok {
			spans = append(spans, span)
		}
	}
	return spans, nil
}

// reading is a line to be read.
type reading struct {
	mono.Reading
	strip    page.Strip
	detected bool // the detector took it for text
}

// recognise reads the lines, in requests of bounded size.
func (e Engine) recognise(ctx context.Context, img *image.RGBA, readings []*reading) error {
	const perRequest = 64
	for batch := range slices.Chunk(readings, perRequest) {
		crops := make([]*image.RGBA, len(batch))
		for i, r := range batch {
			crops[i] = r.crop(img)
		}
		results, err := ask[struct {
			Text  string
			Score float64
		}](ctx, e, "recognise", crops)
		if err != nil {
			return err
		}
		for i, result := range results {
			batch[i].Text, batch[i].Confidence = tidy(result.Text), int(100*result.Score)
		}
	}
	return nil
}

// crop returns the line at the height that the model takes. That has an output
// for every eight pixels, and drops letters that are set much closer than three.
func (r *reading) crop(img *image.RGBA) *image.RGBA {
	const height, perGlyph, widest = 48, 19, 8000
	crop := r.strip.Crop(img, height)
	if r.Underlined { // the model takes the stubs of an underline for punctuation
		ink := r.Render(page.Style{Height: height, Ascent: 28, Baseline: 35, Margin: 8, Stretch: 1, Ceiling: 255})
		crop = image.NewRGBA(ink.Rect)
		draw.Draw(crop, ink.Rect, ink, image.Point{}, draw.Src)
	}
	own := crop.Rect.Dx()
	if wanted := min(max(own, len(r.Glyphs)*perGlyph), own*3/2, widest); wanted != own {
		return resample.RGBA(crop, image.Pt(wanted, height))
	}
	return crop
}

// A hyphen is as long as an en dash in some fonts, and far likelier inside a word.
var innerDash = regexp.MustCompile(`\b[–−]\b`)

// tidy undoes the model's choice of characters that only look like ASCII.
func tidy(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return layout.Unspaced(r) && unicode.Is(unicode.Lo, r) }) {
		text = width.Fold.String(text)
	}
	return layout.Mend(innerDash.ReplaceAllString(strings.Join(strings.Fields(text), " "), "-"))
}

// span returns what a line adds to the page, if anything.
func (r *reading) span(all []*mono.Reading) (span layout.Span, ok bool) {
	span = r.Span(r.Text)
	chars := []rune(strings.ReplaceAll(r.Text, " ", ""))
	isWord := strings.ContainsFunc(r.Text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	isASCII := len(chars) > 0 && len(r.Text) == utf8.RuneCountInString(r.Text)
	if symbol := r.Symbol(); symbol != "" && !r.Verified {
		span.Text, span.Kind = symbol, layout.Symbol
		return span, true
	}
	switch {
	case r.detected && r.LooksLikeText() && (r.Confidence < 88 || r.isTooShort()):
		span.Kind = layout.Doubtful
		if r.Confidence < 60 || len(chars) < 3 || !isWord {
			span.Text = ""
		} else if r.Confidence >= 93 {
			span.Partial = r.Text + " " + layout.Unreadable
		}
		return span, true
	case r.Verified && isASCII && (r.detected || strings.ContainsAny(r.Text, "{}[]()") && !r.Adjoins) && r.IsAmongCode(all):
		return span, true
	case r.IsLoneLetter(all) && (r.Confidence < 70 || len(chars) != 1):
		span.Text, span.Kind = layout.Unreadable, layout.Symbol
		return span, true
	case len(chars) == 0:
		return span, false
	case r.detected && len(chars) > 1:
		return span, r.Confidence >= 60
	case len(chars) == 1:
		return span, isWord && (r.Confidence >= 70 && r.IsInLine(all) || r.Confidence >= 95 && (r.detected || r.Verified) && unicode.IsDigit(chars[0]))
	}
	return span, isWord && r.Confidence >= 95
}

// isTooShort reports whether the text cannot fill its line. The model passes
// over the letters of a script that it does not know, and is sure of the rest.
func (r *reading) isTooShort() bool {
	columns := 0
	for _, char := range r.Text {
		columns++
		if layout.Unspaced(char) {
			columns++
		}
	}
	return r.Grid.Pitch == 0 && 10*r.Box.Dx() > 11*(columns+1)*r.Ascent || 3*columns < 2*len(r.Glyphs)
}
