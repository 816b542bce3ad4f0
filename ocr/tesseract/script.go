package tesseract

import (
	"cmp"
	"context"
	"image"
	"image/draw"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dsh-vision/dsh-vision/ocr/layout"
	"github.com/dsh-vision/dsh-vision/ocr/page"
	"github.com/dsh-vision/dsh-vision/ocr/worker"
)

// Script is a writing system.
type Script struct {
	Name     string
	Language string // the likeliest that is written in it
	others   []string
	least    float64 // the confidence that it takes, upright: the detector sees these in noise
}

// scripts go by the names that Tesseract's detector gives them. It names a few
// more, but more often by mistake than not.
var scripts = map[string]Script{
	"Han":        {"Chinese", "chi_sim", []string{"chi_tra", "jpn"}, 0},
	"Japanese":   {"Japanese", "jpn", nil, 0},
	"Katakana":   {"Japanese", "jpn", nil, 0},
	"Hiragana":   {"Japanese", "jpn", nil, 0},
	"Korean":     {"Korean", "kor", nil, 0},
	"Hangul":     {"Korean", "kor", nil, 0},
	"Cyrillic":   {"Cyrillic", "rus", []string{"ukr", "bel", "bul", "srp", "mkd", "kaz"}, 0.3},
	"Greek":      {"Greek", "ell", nil, 3},
	"Arabic":     {"Arabic", "ara", []string{"fas", "urd"}, 3},
	"Hebrew":     {"Hebrew", "heb", nil, 3},
	"Thai":       {"Thai", "tha", nil, 3},
	"Devanagari": {"Devanagari", "hin", []string{"mar", "nep"}, 3},
}

// IsAmong reports whether any of some languages is written in the script.
func (s Script) IsAmong(languages []string) bool {
	return slices.ContainsFunc(languages, func(name string) bool { return name == s.Language || slices.Contains(s.others, name) })
}

var verdict = regexp.MustCompile(`(?s)Orientation in degrees: (\d+).*Script: (\w+)\s+Script confidence: ([\d.]+)`)

// FindScript returns the script of some lines in an image, which is zero for
// Latin and when it cannot tell. It needs the program and its model "osd".
func FindScript(ctx context.Context, img *image.RGBA, spans []layout.Span) (Script, error) {
	sheet, err := worker.Do(ctx, func(context.Context) (*image.Gray, error) { return sampleSheet(img, spans), nil })
	if err != nil {
		return Script{}, err
	}
	report, err := run(ctx, encodeTIFF([]*image.Gray{sheet}), "stdin", "stdout", "-l", "osd", "--psm", "0", "--dpi", "300", "-c", "min_characters_to_try=10")
	if err != nil && !strings.Contains(err.Error(), "Too few characters") {
		return Script{}, err
	}
	if match := verdict.FindStringSubmatch(report); match != nil {
		script := scripts[match[2]]
		if confidence, _ := strconv.ParseFloat(match[3], 64); script.least == 0 || match[1] == "0" && confidence >= script.least {
			return script, nil
		}
	}
	return Script{}, nil
}

// sampleSheet sets the longest lines on a page, black on white and of one size.
func sampleSheet(img *image.RGBA, spans []layout.Span) *image.Gray {
	const width, rows, margin = 1400, 10, 16
	style := page.Style{Height: 60, Ascent: 30, Baseline: 42, Margin: 4, Stretch: 1, Floor: 20, Ceiling: 235}
	// The detector names one script, so Latin words must not outnumber the others.
	if unmixed := slices.DeleteFunc(slices.Clone(spans), func(s layout.Span) bool { return s.Partial != "" && s.Partial != layout.Unreadable }); len(unmixed) >= 4 {
		spans = unmixed
	}
	spans = slices.SortedStableFunc(slices.Values(spans), func(a, b layout.Span) int { return cmp.Compare(b.Bounds.Dx(), a.Bounds.Dx()) })
	var strips []page.Strip
	for _, s := range spans[:min(len(spans), 4*rows)] {
		strips = append(strips, page.StripAround(s.Bounds))
	}
	sheet := image.NewGray(image.Rect(0, 0, width, rows*style.Height))
	draw.Draw(sheet, sheet.Rect, image.White, image.Point{}, draw.Src)
	at := image.Pt(margin, 0)
	for _, line := range page.Cut(img, strips) {
		drawn := line.Render(style)
		if at.X > margin && at.X+drawn.Rect.Dx() > width {
			at = image.Pt(margin, at.Y+style.Height)
		}
		draw.Draw(sheet, drawn.Rect.Add(at), drawn, image.Point{}, draw.Src)
		at.X += drawn.Rect.Dx() + margin
	}
	return sheet
}
