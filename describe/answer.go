package describe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/picture"
)

var errDocument = errors.New("only images can be compared; analyze the document's pages first, and compare their ids")

// answer has a model do a task on one image, or on several together. Answers are
// stored under a topic of their own, apart from what the proxy serves.
func (w work) answer(ctx context.Context, q Query, images ...Image) (Result, error) {
	l := look{
		task:  promptFor(q, q.region.box != nil, q.region.words),
		depth: cmp.Or(q.Depth, w.Depth),
		whole: q.Task != ReadText && (q.Instructions != "" || q.region.words != "" || taskPrompts[q.Task] != ""),
	}
	if q.JSON {
		l.join = joinEvidence
	}
	asked := []string{l.task, string(l.depth), w.Language, q.region.String()}
	for _, image := range images {
		asked = append(asked, image.Digest)
	}
	topic := Digest(fmt.Appendf(nil, "%q", asked))[:32]
	pick := oldest(images[0], topic, w.mayUse, cache.ByModel)

	view := w.Cache.View(ctx)
	if text, ok := pick(view.Texts(ctx, images[0].ID())); ok {
		return q.result(Outcome{Text: text, Cached: true}, images), nil
	}
	files, err := w.openAll(ctx, view, q.region, images)
	if err != nil {
		return Result{}, err
	}
	text, trouble := w.Cache.Share(cache.Call{
		ID: images[0].ID(), Topic: topic, Variant: w.plan.Identity(), Pick: pick,
		Make: func(ctx context.Context) (cache.Text, error) { return w.askAbout(ctx, files, topic, l) },
	})(ctx)
	if trouble == nil {
		return q.result(Outcome{Text: text}, images), nil
	}
	if !w.plan.OCR || !isChainFailure(trouble) {
		return Result{}, trouble
	}

	outcome := Outcome{Trouble: withoutNoModel(trouble)}
	if outcome.Text, err = w.textInstead(ctx, q, files); err != nil {
		return Result{}, errors.Join(outcome.Trouble, err)
	}
	return q.result(outcome, images), nil
}

// openAll loads images and cuts a region out of each. They keep their ids.
func (w work) openAll(ctx context.Context, view cache.View, r region, images []Image) ([]file, error) {
	files := make([]file, len(images))
	for i, image := range images {
		f, err := w.open(image)
		if err != nil {
			return nil, err
		}
		if f.isPDF {
			return nil, errDocument
		}
		w.Originals.keep(ctx, view, w.caller.Owner, f.Image)
		if r.box != nil {
			if f.data, err = picture.Crop(ctx, f.data, *r.box); err != nil {
				return nil, err
			}
			f.size += ", region " + r.String()
		}
		files[i] = f
	}
	return files, nil
}

func (w work) askAbout(ctx context.Context, files []file, topic string, l look) (cache.Text, error) {
	if err := w.admit(ctx); err != nil {
		return cache.Text{}, err
	}
	var ids, sizes []string
	for _, f := range files {
		l.images, ids, sizes = append(l.images, f.data), append(ids, f.ID()), append(sizes, f.size)
	}
	text, err := w.byModel(ctx, files[0], chain.Job{Subject: topic}, l)
	text.Topic = topic
	text.Body = frame{id: strings.Join(ids, " "), size: strings.Join(sizes, " ")}.by(text.Describer).around(text.Body)
	return text, err
}

// textInstead reads the files by OCR, when no model can be asked.
func (w work) textInstead(ctx context.Context, q Query, files []file) (all cache.Text, err error) {
	notices := []string{ocrNotice, notAnAnswer}
	if q.Instructions == "" && q.region.words == "" && (q.Task == Glance || q.Task == ReadText || q.Task == InRegion) {
		notices = notices[:1]
	}
	var bodies []string
	for _, f := range files {
		topic := "ocr " + region{box: q.region.box}.String()
		all, err = w.Cache.Share(cache.Call{
			ID: f.ID(), Topic: topic, Variant: w.ocrSource(), Pick: oldest(f.Image, topic, w.mayUse, cache.ByOCR),
			Make: func(ctx context.Context) (cache.Text, error) {
				text, err := w.byOCR(ctx, f, frame{})
				text.Topic = topic
				return text, err
			},
		})(ctx)
		if err != nil {
			return all, err
		}
		bodies = append(bodies, frame{id: f.ID(), size: f.size, notices: notices}.by(all.Describer).around(unframed(all.Body)))
	}
	all.Body = strings.Join(bodies, "\n")
	return all, nil
}

func (q Query) result(outcome Outcome, images []Image) Result {
	result := resultOf(outcome, images...)
	if !q.JSON {
		result.Content = outcome.Body
		return result
	}
	evidence := evidenceIn(unframed(outcome.Body))
	if outcome.Kind == cache.ByOCR {
		var texts []string
		for body := range strings.SplitAfterSeq(outcome.Body, frameEnd) {
			texts = append(texts, unframed(strings.TrimLeft(body, "\n")))
		}
		evidence = Evidence{Summary: outcome.Summary, Text: strings.TrimRight(strings.Join(texts, "\n\n"), "\n"), Uncertainty: []string{ocrNotice}, Answer: notAnAnswer}.capped()
	}
	result.Evidence = &evidence
	return result
}
