package describe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/document"
	"github.com/dsh-vision/dsh-vision/internal/picture"
)

// file is an Image that has been loaded and found readable.
type file struct {
	Image
	data  []byte
	size  string // for the frame
	isPDF bool
}

func (e *Engine) open(image Image) (file, error) {
	data, err := image.Load()
	if err != nil {
		return file{}, err
	}
	image.Load = func() ([]byte, error) { return data, nil }
	f := file{Image: image, data: data, isPDF: document.IsPDF(data)}
	if !f.isPDF {
		info, err := picture.Inspect(data, e.Limits)
		f.size = fmt.Sprintf("%dx%d", info.Width, info.Height)
		return f, err
	}
	return f, e.checkDocumentSize(data)
}

func (e *Engine) checkDocumentSize(data []byte) error {
	if e.Limits.Bytes > 0 && int64(len(data)) > e.Limits.Bytes {
		return tooLarge(e.Limits.Bytes)
	}
	return nil
}

func tooLarge(limit int64) error {
	return &picture.UnreadableError{Reason: fmt.Sprintf("the file is larger than %s; shrink or split it, or raise limits.file", humanize.IBytes(uint64(limit)))}
}

// shareDescription gets the text that the proxy serves, by the mode's rules.
func (w work) shareDescription(f file, background bool) cache.Pending {
	return w.Cache.Share(cache.Call{
		ID: f.ID(), Variant: w.plan.Identity(), Pick: w.served(f.Image),
		Make: func(ctx context.Context) (cache.Text, error) { return w.describe(ctx, f, background) },
	})
}

// shareUpgrade gets a model's description to replace a stand-in.
func (w work) shareUpgrade(f file, background bool) cache.Pending {
	return w.Cache.Share(cache.Call{
		ID: f.ID(), Variant: "upgrade " + w.plan.Identity(), Pick: oldest(f.Image, "", anyText, cache.ByModel),
		Make: func(ctx context.Context) (cache.Text, error) {
			if err := w.admit(ctx); err != nil {
				return cache.Text{}, err
			}
			return w.describeByModel(ctx, f, background)
		},
	})
}

func (w work) describe(ctx context.Context, f file, background bool) (cache.Text, error) {
	if err := w.admit(ctx); err != nil {
		return cache.Text{}, err
	}
	if f.isPDF {
		return w.describeDocument(ctx, f, background)
	}
	text, trouble := w.describeByModel(ctx, f, background)
	failure, _ := errors.AsType[*chain.Failure](trouble)
	switch {
	case !isChainFailure(trouble):
		return text, trouble
	case w.plan.OCR:
		text, err := w.byOCR(ctx, f, w.frameFor(f, ocrNotice))
		if err != nil {
			return text, errors.Join(withoutNoModel(trouble), err)
		}
		w.setbacks.standIn(f.Digest, withoutNoModel(trouble))
		return text, nil
	case failure.Kind == backend.Rejected:
		// The image is in the history for good, so it must not fail every later turn too.
		note := noteFor(f.Image, reasonRefused, nil).Text
		note.Digest, note.Kind, note.Source, note.Describer, note.Created = f.Digest, cache.Refusal, text.Source, failure.Describer, time.Now()
		w.Cache.Add(ctx, note)
		return text, &chain.Failure{Describer: failure.Describer, Kind: failure.Kind, Cause: failure.Cause, Remedy: "Send again to go on without " + f.ID() + ", or choose another describer"}
	}
	return text, trouble
}

// withoutNoModel drops ErrNoModel: to someone who uses OCR alone it is no trouble.
func withoutNoModel(err error) error {
	if errors.Is(err, chain.ErrNoModel) {
		return nil
	}
	return err
}

func (w work) describeByModel(ctx context.Context, f file, background bool) (cache.Text, error) {
	if f.isPDF {
		text, err := w.describeDocument(ctx, f, true)
		if err == nil && text.Kind != cache.ByModel {
			err = errPagesStandIn
		}
		return text, err
	}
	look := look{images: [][]byte{f.data}, task: describeTask, depth: w.Depth}
	text, err := w.byModel(ctx, f, chain.Job{Subject: f.Digest, Background: background}, look)
	text.Body = w.frameFor(f).by(text.Describer).around(text.Body)
	return text, err
}

func (w work) frameFor(f file, notices ...string) frame {
	return frame{id: f.ID(), size: f.size, notices: notices, hint: w.Hint}
}

// byModel has the plan's models take a look, and returns the text without a
// frame. If they all fail, the text still names the last that was asked.
func (w work) byModel(ctx context.Context, f file, job chain.Job, l look) (cache.Text, error) {
	text := cache.Text{ID: f.ID(), Digest: f.Digest, Kind: cache.ByModel}
	l.language, l.paid = w.Language, &w.tiles
	err := w.plan.Try(ctx, job, func(model *chain.Model) error {
		started := time.Now()
		reply, err := l.through(ctx, model)
		text.Source, text.Describer = model.Source(), model.Name
		text.Body, text.Summary, text.CutOff = reply.Text, summaryOf(reply.Text), reply.CutOff
		text.Created, text.Took, text.Tokens = time.Now(), time.Since(started), reply.InputTokens+reply.OutputTokens
		return err
	})
	return text, err
}

func (w work) byOCR(ctx context.Context, f file, fr frame) (cache.Text, error) {
	started := time.Now()
	content, err := w.OCR.Read(ctx, f.data)
	if isUnreadable(err) || ctx.Err() != nil {
		return cache.Text{}, cmp.Or(ctx.Err(), err)
	}
	if err != nil {
		return cache.Text{}, &chain.Failure{Describer: chain.OCRName, Kind: backend.Misconfigured, Cause: err.Error(), Remedy: "Run `dsh-vision doctor` to check it"}
	}
	content = cmp.Or(strings.TrimRight(content, "\n"), noText)
	name := w.OCR.Name() + " OCR"
	return cache.Text{
		ID: f.ID(), Digest: f.Digest, Kind: cache.ByOCR, Source: w.ocrSource(), Describer: name,
		Body: fr.by(name).around(content), Summary: summaryOf("Text: " + oneLine(content)),
		Created: time.Now(), Took: time.Since(started),
	}, nil
}

func isUnreadable(err error) bool {
	return errors.As(err, new(*picture.UnreadableError))
}

// isChainFailure reports whether err means only that no model gave a text.
func isChainFailure(err error) bool {
	return errors.As(err, new(*chain.Failure)) || errors.Is(err, chain.ErrNoModel)
}
