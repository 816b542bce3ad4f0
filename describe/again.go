package describe

import (
	"cmp"
	"context"

	"github.com/dsh-vision/dsh-vision/cache"
)

// Forget removes an image and all that was said of it, for every process. With
// an empty id it removes every image.
func (e *Engine) Forget(ctx context.Context, id string) error {
	e.setbacks.forget(id)
	e.Journal.forget(id)
	return cmp.Or(e.Cache.Forget(ctx, id), e.Originals.images.Clear(ctx, id), e.Originals.sightings.Clear(ctx, id))
}

// DescribeAgain replaces the text of an image, or of a document and its pages,
// with a new one. If that cannot be made as well as before, the old text stays.
func (e *Engine) DescribeAgain(ctx context.Context, id string) (Outcome, error) {
	image, err := e.Originals.Find(ctx, "", id)
	if err != nil {
		return Outcome{}, err
	}
	w, err := e.workFor(Caller{}, "")
	if err != nil {
		return Outcome{}, err
	}
	w.plan = w.plan.Insistent()
	return w.describeAgain(ctx, image)
}

func (w work) describeAgain(ctx context.Context, image Image) (Outcome, error) {
	f, err := w.open(image)
	if err != nil {
		return Outcome{}, err
	}
	var text cache.Text
	if old, _ := w.served(image)(w.Cache.View(ctx).Texts(ctx, image.ID())); old.Kind == cache.ByModel {
		w.afresh = true
		text, err = w.describeByModel(ctx, f, false)
	} else {
		text, err = w.describe(ctx, f, true)
	}
	if err != nil {
		return Outcome{}, err
	}
	if err := w.Cache.Forget(ctx, image.ID()); err != nil {
		return Outcome{}, err
	}
	w.Cache.Add(ctx, text)
	outcome, err := w.settle(image, text, nil)
	w.Journal.update(outcome)
	return outcome, err
}
