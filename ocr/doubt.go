package ocr

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/dsh-vision/dsh-vision/ocr/layout"
	"github.com/dsh-vision/dsh-vision/ocr/page"
	"github.com/dsh-vision/dsh-vision/ocr/tesseract"
)

// settleDoubts decides what becomes of the lines that read badly in the given
// languages. If they are many, the cause may be another script: the image is
// then read again in its language, or the remark says how to install that.
func (r *Reader) settleDoubts(ctx context.Context, img *image.RGBA, spans []layout.Span, languages []string) (findings, error) {
	doubtful := slices.DeleteFunc(slices.Clone(spans), func(s layout.Span) bool {
		return s.Kind != layout.Doubtful && (s.Kind != layout.Pattern || !page.HasLeading(img, s.Bounds))
	})
	if n := length(doubtful); n < 12 || 6*n < length(spans) {
		return findings{spans: marked(spans, false)}, nil
	}
	text := slices.DeleteFunc(slices.Clone(doubtful), func(s layout.Span) bool { return s.Kind == layout.Pattern })
	script, err := tesseract.FindScript(ctx, img, doubtful)
	switch {
	case ctx.Err() != nil:
		return findings{}, ctx.Err()
	case script.Language == "" && (2*length(text) > length(spans) || err != nil && len(text) > 0):
		return findings{marked(spans, false), "Some text could not be read. If it is in another language, install that for OCR and name it in `ocr.languages`."}, nil
	case script.Language == "" || script.IsAmong(languages):
		return findings{spans: marked(spans, false)}, nil
	}
	remedy := "To read it: " + r.engine.Remedy([]string{script.Language})
	if len(r.engine.named) > 0 {
		remedy += "; and add " + script.Language + " to `ocr.languages`"
	} else if installed, _ := r.engine.Languages(ctx); slices.Contains(installed, script.Language) {
		again := slices.DeleteFunc([]string{"eng", script.Language}, func(name string) bool { return !slices.Contains(installed, name) })
		spans, err := r.engine.Read(ctx, img, again)
		return findings{spans: marked(spans, false)}, err
	}
	return findings{marked(spans, true), fmt.Sprintf("Some text could not be read, and seems to be in %s script. %s", script.Name, remedy)}, nil
}

// length returns how much text there is, in squares of its own height.
func length(spans []layout.Span) (sum int) {
	for _, s := range spans {
		sum += s.Box.Dx() / max(s.Box.Dy(), 1)
	}
	return sum
}

// marked puts a mark in the place of each doubtful line for which there is no
// guess. Guesses at a foreign script are nonsense, so only their sure words stay.
func marked(spans []layout.Span, foreign bool) []layout.Span {
	for i, s := range spans {
		if s.Kind == layout.Doubtful && s.Text == "" || foreign && (s.Kind == layout.Doubtful || s.Kind == layout.Pattern || s.Partial != "") {
			spans[i].Text, spans[i].Kind = cmp.Or(s.Partial, layout.Unreadable), layout.Note
		}
	}
	return spans
}
