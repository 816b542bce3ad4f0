package proxy

import (
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/proxy/fetch"
	"github.com/dsh-vision/dsh-vision/proxy/files"
	"github.com/dsh-vision/dsh-vision/proxy/wire"
)

// compactionPrompt begins the last message of DSH's request for a summary, on both of its adapters.
const compactionPrompt = "You are now acting as a compaction engine"

// rewrite reads the body and swaps its images for what the model can take.
func (x *exchange) rewrite(protocol *wire.Protocol) error {
	if err := x.readBody(); err != nil {
		return err
	}
	request, err := protocol.Find(x.target.Path, x.body.bytes, x.Limits.JSONDepth)
	switch {
	case errors.Is(err, wire.ErrTooManyMedia):
		return &wire.Problem{Status: http.StatusBadRequest, Code: "too_many_images", Message: err.Error()}
	case err != nil:
		return &wire.Problem{Status: http.StatusBadRequest, Code: "invalid_json", Message: err.Error()}
	}
	x.Model, x.Images = request.Model, len(request.Media)

	var described []describe.Outcome
	if len(request.Media) > 0 {
		started := time.Now()
		described, err = x.replaceMedia(protocol, request)
		x.Waited = time.Since(started)
		if err != nil {
			return err
		}
	}
	if x.r.Header.Get("X-Deepseek-Harness-Compact") != "" || request.AsksFor(compactionPrompt) {
		if recap := describe.Recap(request.UserTexts(), described); recap != "" {
			x.editReply = func(reply *http.Response) error {
				appendToReply(reply, protocol, recap)
				return nil
			}
		}
	}
	return nil
}

func (x *exchange) replaceMedia(protocol *wire.Protocol, request *wire.Request) ([]describe.Outcome, error) {
	var unseen, uploaded []*wire.Media
	for _, m := range request.Media {
		ours := files.IsID(m.FileID)
		switch {
		case x.sees(m.Models):
			if ours {
				uploaded = append(uploaded, m)
			}
		case m.Document && m.FileID != "" && !ours: // the provider has it, and may read it
		default:
			unseen = append(unseen, m)
		}
	}
	if len(unseen)+len(uploaded) == 0 {
		return nil, nil
	}

	view := x.Engine.View(x.r.Context())
	uploads, err := x.findUploads(view, unseen, uploaded)
	if err != nil {
		return nil, err
	}
	outcomes, err := x.textsFor(view, protocol, request, unseen, uploads)
	if err != nil {
		return nil, err
	}
	edits, err := x.restoreUploads(view, protocol, uploaded, uploads)
	if err != nil {
		return nil, err
	}
	for i, m := range unseen {
		if outcomes[i].Body != "" {
			edits = append(edits, m.AsText(outcomes[i].Body)...)
			x.count(outcomes[i])
		}
	}
	x.body.pieces = wire.Splice(x.body.bytes, edits)
	return outcomes, nil
}

func (x *exchange) sees(models []string) bool {
	for _, model := range models {
		if !x.route.IsSeeing(model) {
			return false
		}
	}
	return len(models) > 0
}

func (x *exchange) textsFor(view cache.View, protocol *wire.Protocol, request *wire.Request, media []*wire.Media, uploads map[string]files.Upload) ([]describe.Outcome, error) {
	outcomes := make([]describe.Outcome, len(media))
	var images []describe.Image
	var positions []int
	for i, source := range x.resolve(view, request, media, uploads) {
		switch {
		case source.missing == "":
			images, positions = append(images, source.Image), append(positions, i)
		case source.missing == fetch.NotVisual && media[i].MayBeOther: // it is the provider's to read
		default:
			outcomes[i].Body = describe.Note("", source.missing)
		}
	}
	if len(images) == 0 {
		return outcomes, nil
	}
	described, err := x.Engine.Describe(x.r.Context(), view, x.caller(protocol), images)
	for i, outcome := range described {
		outcomes[positions[i]] = outcome
	}
	return outcomes, err
}

func (x *exchange) count(outcome describe.Outcome) {
	if outcome.Cached && !outcome.IsNote() {
		x.Hits++
	}
	if outcome.Describer != "" && !slices.Contains(x.Describers, outcome.Describer) {
		x.Describers = append(x.Describers, outcome.Describer)
	}
}
