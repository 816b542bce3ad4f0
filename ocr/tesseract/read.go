package tesseract

import (
	"context"
	"image"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/sync/errgroup"

	"github.com/dsh-vision/dsh-vision/internal/picture"
	"github.com/dsh-vision/dsh-vision/ocr/layout"
	"github.com/dsh-vision/dsh-vision/ocr/mono"
	"github.com/dsh-vision/dsh-vision/ocr/page"
	"github.com/dsh-vision/dsh-vision/ocr/worker"
)

// Lines are drawn at the height that each model's network takes, so Tesseract
// does not scale them again. With wider margins it imagines punctuation there.
var (
	alphabeticStyle  = page.Style{Height: 36, Ascent: 20, Baseline: 26.5, Margin: 3, Stretch: 1, Floor: 20, Ceiling: 235}
	ideographicStyle = page.Style{Height: 48, Ascent: 34, Baseline: 41, Margin: 4, Stretch: 1.1, Floor: 45, Ceiling: 255}
)

// reading is what has been made of a line so far.
type reading struct {
	page.Line
	words      []Word
	text       string
	confidence int  // of the least certain word
	verified   bool // each character looks like its cell
}

func (r *reading) set(words []Word) {
	r.words, r.confidence = words, 0
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = word.Text
		if i == 0 || word.Confidence < r.confidence {
			r.confidence = word.Confidence
		}
	}
	r.text = mender()(layout.JoinWords(texts))
}

func (r *reading) letters() (count int) {
	for _, char := range r.text {
		if unicode.IsLetter(char) {
			count++
		}
	}
	return count
}

// job is the reading of one page.
type job struct {
	backend   Backend
	corrector mono.Corrector
	monospace bool
	// Tesseract's names for the languages of each kind, joined with "+". A
	// model of one kind alone reads better, and faster, than both together.
	alphabets, ideographs string
}

// Read returns the text in an image file.
func (e Engine) Read(ctx context.Context, file []byte, languages []string) ([]layout.Span, error) {
	var lines []page.Line
	err := picture.Decode(ctx, file, func(img *image.RGBA) (err error) {
		lines, err = worker.Do(ctx, func(ctx context.Context) ([]page.Line, error) { return page.Lines(ctx, img) })
		return err
	})
	if err != nil {
		return nil, err
	}
	of := func(ideographic bool) string {
		return strings.Join(slices.DeleteFunc(slices.Clone(languages), func(name string) bool { return isIdeographic(name) != ideographic }), "+")
	}
	j := job{backend: e.Backend, alphabets: of(false), ideographs: of(true)}
	readings := make([]*reading, len(lines))
	for i, line := range lines {
		readings[i] = &reading{Line: line}
	}
	if err := j.readAlphabetic(ctx, readings); err != nil {
		return nil, err
	}
	if err := j.readIdeographic(ctx, readings); err != nil {
		return nil, err
	}
	var spans []layout.Span
	for _, r := range withoutJunk(readings) {
		box := image.Rect(r.Box.Min.X, r.Baseline-r.Ascent, r.Box.Max.X, r.Baseline)
		spans = append(spans, layout.Span{Text: r.text, Box: box, Bounds: r.Bounds(), Pane: r.Pane, Pitch: r.Grid.Pitch, Left: r.Grid.Origin})
	}
	return spans, nil
}

func isIdeographic(language string) bool {
	return slices.ContainsFunc([]string{"chi_", "jpn", "kor"}, func(prefix string) bool { return strings.HasPrefix(language, prefix) })
}

func (j *job) readAlphabetic(ctx context.Context, readings []*reading) error {
	if j.alphabets == "" {
		return nil
	}
	if err := j.recognise(ctx, j.alphabets, alphabeticStyle, readings); err != nil {
		return err
	}
	// Digits have one width in most fonts, so only letters prove that a page has monospace text.
	j.monospace = j.monospace || slices.ContainsFunc(readings, func(r *reading) bool { return r.Grid.Pitch > 0 && len(r.Glyphs) >= 9 && r.letters() >= 5 })
	gridded := map[*reading]mono.Line{}
	for _, r := range readings {
		switch {
		case r.Grid.Pitch == 0:
		case r.letters() >= 2 && !j.monospace:
			r.Line = r.OffGrid()
		default:
			gridded[r] = j.corrector.Add(r.Line, r.text)
		}
	}
	for _, r := range readings {
		line, ok := gridded[r]
		if !ok {
			continue
		}
		switch text, strange := line.Text(); {
		case strange > 0.25 || text != r.text && r.isPlainLabel():
			r.Line = r.OffGrid()
		default:
			r.text, r.verified = text, strange == 0
		}
	}
	return nil
}

// isPlainLabel reports whether a line is a few letters, surely read. Such a
// line can fit a grid by chance, and gains nothing from it.
func (r *reading) isPlainLabel() bool {
	return len(r.Glyphs) < 9 && r.confidence >= 88 && r.letters() >= 2 && r.letters()+len(r.words)-1 == len(r.text)
}

// recognise reads lines in batches, side by side.
func (j *job) recognise(ctx context.Context, language string, style page.Style, readings []*reading) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(width())
	for _, batch := range batches(readings) {
		group.Go(func() error {
			images := make([]*image.Gray, len(batch))
			for i, r := range batch {
				images[i] = r.Render(style)
			}
			words, err := j.backend.Recognise(ctx, language, images)
			for i := range words {
				batch[i].set(words[i])
			}
			return err
		})
	}
	return group.Wait()
}

// width is how many workers one page may have. Each holds a model in memory.
func width() int { return min(worker.Count, 3) }

// batches shares lines among the workers. A batch is long enough to be worth
// loading a model for, and short enough to keep its images small.
func batches(readings []*reading) [][]*reading {
	const least, most = 600, 8000 // in ascents, each about a character and a half
	length := func(r *reading) int { return r.Box.Dx()/r.Ascent + 2 }
	total := 0
	for _, r := range readings {
		total += length(r)
	}
	count := max(min(total/least, width()), total/most+1)
	all := make([][]*reading, count)
	done := 0
	for _, r := range readings {
		all[done*count/total] = append(all[done*count/total], r)
		done += length(r)
	}
	return slices.DeleteFunc(all, func(batch []*reading) bool { return len(batch) == 0 })
}
