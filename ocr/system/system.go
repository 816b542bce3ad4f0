// Package system reads text with the OCR that macOS and Windows include. Those
// engines find lines and cope with colour themselves, so they get the image as
// it is; reading order and indentation are worked out here, as for Tesseract.
package system

import (
	"context"
	"image"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/language"

	"github.com/dsh-vision/dsh-vision/internal/picture"
	"github.com/dsh-vision/dsh-vision/internal/picture/resample"
	"github.com/dsh-vision/dsh-vision/ocr/layout"
	"github.com/dsh-vision/dsh-vision/ocr/page"
	"github.com/dsh-vision/dsh-vision/ocr/worker"
)

// installation is what a system's script says of its engine.
type installation struct {
	Version   string
	Languages []string // BCP 47 tags
	MaxSide   int      // zero: no limit
}

// piece is a word or a line, placed in fractions of the image from its top left.
type piece struct {
	Text       string
	X, Y, W, H float64
}

type platform interface {
	probe(ctx context.Context) (installation, error)
	// recognise returns the lines in a PNG file.
	recognise(ctx context.Context, png []byte, tags []string) ([]piece, error)
	Remedy(missing []string) string
}

// Engine is a system's OCR.
type Engine struct {
	platform
	last atomic.Pointer[installation]
}

func (e *Engine) installed(ctx context.Context) (installation, error) {
	if known := e.last.Load(); known != nil {
		return *known, nil
	}
	return e.refresh(ctx)
}

func (e *Engine) refresh(ctx context.Context) (installation, error) {
	found, err := e.probe(ctx)
	if err == nil {
		e.last.Store(&found)
	}
	return found, err
}

// Version returns the version of the operating system.
func (e *Engine) Version(ctx context.Context) (string, error) {
	found, err := e.installed(ctx)
	return found.Version, err
}

// Languages returns the installed languages, by Tesseract's names.
func (e *Engine) Languages(ctx context.Context) ([]string, error) {
	found, err := e.refresh(ctx)
	names := make([]string, len(found.Languages))
	for i, tag := range found.Languages {
		names[i] = tesseractName(tag)
	}
	return names, err
}

func tesseractName(tag string) string {
	parsed := language.Make(tag)
	base, _ := parsed.Base()
	if base.String() != "zh" {
		return base.ISO3()
	}
	if script, _ := parsed.Script(); script.String() == "Hant" {
		return "chi_tra"
	}
	return "chi_sim"
}

func isIdeographic(tag string) bool {
	base, _ := language.Make(tag).Base()
	return slices.Contains([]string{"zh", "ja", "ko"}, base.String())
}

// tags returns the system's tags for languages, ideographic ones first: their
// models read Latin letters too, but not the other way round.
func (in installation) tags(languages []string) []string {
	var ideographic, alphabetic []string
	for _, name := range languages {
		at := slices.IndexFunc(in.Languages, func(tag string) bool { return tesseractName(tag) == name })
		switch {
		case at < 0:
		case isIdeographic(in.Languages[at]):
			ideographic = append(ideographic, in.Languages[at])
		default:
			alphabetic = append(alphabetic, in.Languages[at])
		}
	}
	return append(ideographic, alphabetic...)
}

// Read returns the text in an image.
func (e *Engine) Read(ctx context.Context, img *image.RGBA, languages []string) ([]layout.Span, error) {
	found, err := e.installed(ctx)
	if err != nil {
		return nil, err
	}
	tiles := picture.Tiles(img, max(img.Rect.Dx(), 2400)) // both engines shrink a long page beyond reading
	lines := make([][]piece, len(tiles))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(worker.Count)
	for i, tile := range tiles {
		group.Go(func() (err error) {
			part, _ := img.SubImage(tile).(*image.RGBA)
			lines[i], err = e.recognise(ctx, picture.EncodePNG(fit(part, found.MaxSide)), found.tags(languages))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var spans []layout.Span
	under := page.Panes(img)
	for i, tile := range tiles {
		for _, line := range lines[i] {
			box := line.within(tile)
			spans = append(spans, layout.Span{Text: layout.JoinWords(strings.Fields(line.Text)), Box: box, Bounds: box, Pane: under(box)})
		}
	}
	findPitch(spans)
	return spans, nil
}

// fit scales an image down to an engine's limit.
func fit(img *image.RGBA, maxSide int) *image.RGBA {
	size := img.Rect.Size()
	long := max(size.X, size.Y)
	if maxSide == 0 || long <= maxSide {
		return img
	}
	return resample.RGBA(img, image.Pt(max(size.X*maxSide/long, 1), max(size.Y*maxSide/long, 1)))
}

func (p piece) within(tile image.Rectangle) image.Rectangle {
	x := func(fraction float64) int { return int(math.Round(fraction * float64(tile.Dx()))) }
	y := func(fraction float64) int { return int(math.Round(fraction * float64(tile.Dy()))) }
	return image.Rect(x(p.X), y(p.Y), x(p.X+p.W), y(p.Y+p.H)).Add(tile.Min)
}

// findPitch marks the spans of a pane as monospace if its long lines agree on
// the width of a character, as proportional ones do not.
func findPitch(spans []layout.Span) {
	pitches := map[image.Rectangle][]float64{}
	for _, s := range spans {
		if n := utf8.RuneCountInString(s.Text); n >= 12 && n == len(s.Text) {
			pitches[s.Pane.Box] = append(pitches[s.Pane.Box], float64(s.Box.Dx())/(float64(n)-0.25)) // less the margins of the end letters
		}
	}
	for _, all := range pitches {
		slices.Sort(all)
	}
	for i, s := range spans {
		all := pitches[s.Pane.Box]
		if n := len(all); n >= 3 && all[n*3/4] < 1.03*all[n/4] {
			spans[i].Pitch, spans[i].Left = all[n/2], float64(s.Box.Min.X)
		}
	}
}
