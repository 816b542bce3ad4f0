package describe

import (
	"cmp"
	"context"
	"slices"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/internal/picture"
)

// requestImages is the images of one request, oldest first.
type requestImages struct {
	images []Image
	// texts has those that have been looked up for a new image, by position.
	texts map[int]cache.Text
}

// base is an earlier image that a new one may be read as a difference from.
type base struct {
	image Image
	text  cache.Text
	// last is the latest difference from it, if there is one.
	last cache.Text
	// data is its file, once that is loaded.
	data []byte
}

// addBase loads the earlier image that a new file may differ little from, if there is room for it.
func (s *Session) addBase(ctx context.Context, t Task, f *file) (release func()) {
	release = func() {}
	if t.history == nil || f.isPDF || f.info.Frames > 0 || picture.UndrawnText(f.data) != "" {
		return release
	}
	found, ok := s.baseFor(ctx, t, f.size)
	if !ok {
		return release
	}
	reserved, ok := s.engine.files.TryReserve(s.roomFor(found.image))
	if !ok {
		return release
	}
	if earlier, err := s.open(found.image); err == nil {
		found.image.Load, found.data = nil, earlier.data // the loader would keep the request's body in memory
		f.base = &found
	}
	return reserved
}

// ids returns the images that a difference from the base is made from.
func (b *base) ids() []string {
	switch {
	case b == nil:
		return nil
	case b.last.ID == "":
		return []string{b.text.ID}
	}
	return []string{b.text.ID, b.last.ID}
}

// baseFor returns the fully described image that the latest one of a size is, or differs from.
func (s *Session) baseFor(ctx context.Context, t Task, size string) (base, bool) {
	const furthestBack = 16
	h := t.history
	if h.texts == nil {
		h.texts = map[int]cache.Text{}
	}
	for i := t.position - 1; i >= max(t.position-furthestBack, 0); i-- {
		text, known := h.texts[i]
		if !known {
			text = s.description(ctx, h.images[i])
			h.texts[i] = text
		}
		if text.Kind == cache.Refusal || sizeIn(text.Body) != size {
			continue
		}
		found := base{image: h.images[i], text: text}
		if id := text.Difference.Base; id != "" {
			at := slices.IndexFunc(h.images[:i], func(image Image) bool { return image.ID() == id })
			if at < 0 {
				return base{}, false
			}
			found = base{image: h.images[at], text: s.description(ctx, h.images[at]), last: text}
		}
		return found, found.text.Kind != "" && found.text.Difference.Base == "" && !found.text.CutOff
	}
	return base{}, false
}

func (s *Session) description(ctx context.Context, image Image) cache.Text {
	return s.pick(Task{Image: image}, s.view.Texts(ctx, image.ID()))
}

// inContext fits each difference to what comes before it, and so to nothing that comes
// after. If its base has not come, the first that needs it carries its description.
// If the last difference has come, it leaves out what that one has said.
func (s *Session) inContext(ctx context.Context, outcomes []Outcome) {
	if !slices.ContainsFunc(outcomes, func(outcome Outcome) bool { return outcome.Difference.Base != "" }) {
		return
	}
	told := make(map[string]bool, len(outcomes))
	for i, outcome := range outcomes {
		switch d := outcome.Difference; {
		case d.Base != "" && !told[d.Base]:
			outcomes[i].Body, told[d.Base] = s.baseText(ctx, d.Base)+"\n"+outcome.Body, true
		case d.Brief != "" && told[d.Last]:
			outcomes[i].Body = d.Brief
		}
		told[outcome.ID] = !outcome.IsNote()
	}
}

// baseText returns a full description of an image that a difference names.
func (s *Session) baseText(ctx context.Context, id string) string {
	full := slices.DeleteFunc(slices.Clone(s.view.Texts(ctx, id)), func(text cache.Text) bool {
		return text.Topic != "" || text.Difference.Base != "" || text.Kind == cache.Refusal
	})
	if len(full) == 0 {
		return Note(id, reasonForgotten)
	}
	return cmp.Or(s.pick(Task{Image: Image{Digest: full[0].Digest}}, full), full[0]).Body
}
