package tesseract

import (
	"cmp"
	"context"
	"image"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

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

// job is the reading of one page.
type job struct {
	backend   Backend
	corrector mono.Corrector
	// Tesseract's names for the languages of each kind, joined with "+". A
	// model of one kind alone reads better, and faster, than both together.
	alphabets, ideographs string
	hasIdeographs         bool // a word of them has been read
}

// Read returns the text in an image.
func (e Engine) Read(ctx context.Context, img *image.RGBA, languages []string) ([]layout.Span, error) {
	of := func(ideographic bool) string {
		return strings.Join(slices.DeleteFunc(slices.Clone(languages), func(name string) bool { return isIdeographic(name) != ideographic }), "+")
	}
	j := job{backend: e.Backend, alphabets: of(false), ideographs: of(true)}
	if slices.Contains(languages, "kor") && j.alphabets != "" { // unlike the Chinese and Japanese models, it has no Latin letters
		j.ideographs += "+" + j.alphabets
	}
	isPhoto := page.IsPhoto(img)
	lines, err := worker.Do(ctx, func(ctx context.Context) ([]page.Line, error) {
		if !isPhoto {
			return page.Lines(ctx, img)
		}
		strips, err := page.FindStrips(ctx, img, img.Rect)
		return page.Settle(page.Cut(img, strips)), err
	})
	if err != nil {
		return nil, err
	}

	// Noise can pass for any number of lines. The likeliest are read first, and
	// more only while enough of them prove to be text.
	const firstRound = 1200 // in ascents
	var readings []*reading
	rest := likeliestFirst(lines)
	for allowed := firstRound; len(rest) > 0 && allowed >= firstRound/4; allowed = 16*sureLength(readings) - length(readings...) {
		round := rest
		if 2*length(rest...) > 3*allowed { // a few more cost less than starting Tesseract again
			round = rest[:max(fitting(rest, allowed), 1)]
		}
		rest = rest[len(round):]
		round, err = j.read(ctx, img, round, !isPhoto)
		if err != nil {
			return nil, err
		}
		readings = append(readings, round...)
	}
	return spansOf(append(readings, rest...), isPhoto), nil
}

func likeliestFirst(lines []page.Line) []*reading {
	likelihood := func(l page.Line) int { return 100 * l.Letterlike() / (len(l.Glyphs) + 3) }
	slices.SortStableFunc(lines, func(a, b page.Line) int { return cmp.Compare(likelihood(b), likelihood(a)) })
	return newReadings(lines)
}

// read reads lines in each kind of script, and returns the best of their readings.
func (j *job) read(ctx context.Context, img *image.RGBA, first []*reading, lookAgain bool) ([]*reading, error) {
	if err := j.readAlphabetic(ctx, first); err != nil {
		return nil, err
	}
	var second []*reading
	if lookAgain && j.alphabets != "" {
		lines, err := worker.Do(ctx, func(ctx context.Context) ([]page.Line, error) { return secondLook(ctx, img, first) })
		if err != nil {
			return nil, err
		}
		second = newReadings(lines)
		if err := j.readAlphabetic(ctx, second); err != nil {
			return nil, err
		}
	}
	if err := j.readIdeographic(ctx, slices.Concat(first, second)); err != nil {
		return nil, err
	}
	return better(first, second), nil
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
	j.corrector.Correct(plain(readings))
	return nil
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
	const least, most = 600, 8000 // in ascents
	total := length(readings...)
	count := max(min(total/least, width()), total/most+1)
	all := make([][]*reading, count)
	done := 0
	for _, r := range readings {
		all[done*count/total] = append(all[done*count/total], r)
		done += length(r)
	}
	return slices.DeleteFunc(all, func(batch []*reading) bool { return len(batch) == 0 })
}
