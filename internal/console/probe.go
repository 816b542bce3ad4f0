package console

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/app"
	"github.com/dsh-vision/dsh-vision/internal/console/draft"
	"github.com/dsh-vision/dsh-vision/internal/doctor"
	"github.com/dsh-vision/dsh-vision/internal/message"
)

// subject names a describer that is in force, or else holds one that is not saved yet.
type subject struct {
	Name     string       `json:"name"`
	Draft    *draft.Entry `json:"draft"`
	Revision string       `json:"revision"`
}

// check says whether a draft could be saved, and calls nobody.
func (c *console) check(w http.ResponseWriter, r *http.Request) {
	var request subject
	if !decode(w, r, maxSmallBody, &request, `{"revision":"…","draft":{"preset":"glm"}}`) {
		return
	}
	if _, ok := c.describerOf(w, r, request); ok {
		w.WriteHeader(http.StatusNoContent)
	}
}

func (c *console) test(w http.ResponseWriter, r *http.Request) {
	var request struct {
		subject
		// Vision sends a generated image instead of a text.
		Vision bool `json:"vision"`
	}
	if !decode(w, r, maxSmallBody, &request, `{"name":"glm","vision":true}`) {
		return
	}
	model, ok := c.describerOf(w, r, request.subject)
	if !ok {
		return
	}
	describers := c.App.Current().Chain
	if request.Vision {
		replyUnlessStopped(w, r, doctor.VisionTest(describers.TestVision(r.Context(), model)).Of(model))
	} else {
		replyUnlessStopped(w, r, doctor.ConnectionTest(describers.TestConnection(r.Context(), model)).Of(model))
	}
}

// describerOf fails the request if there is no such describer.
func (c *console) describerOf(w http.ResponseWriter, r *http.Request, s subject) (chain.Describer, bool) {
	switch {
	case (s.Name == "") == (s.Draft == nil):
		fail(w, http.StatusBadRequest, errors.New(`give either "name" or "draft"`))
	case s.Draft == nil:
		for _, d := range nameable(r.Context(), c.App.Current()) {
			if d.Name == s.Name {
				return d, true
			}
		}
		fail(w, http.StatusNotFound, message.Errorf("no_such_describer", "there is no describer named %s", s.Name))
	default:
		saved, ok := c.readSettings(w)
		if !ok {
			break
		}
		model, err := saved.Try(s.Revision, *s.Draft)
		if err != nil {
			failToChange(w, err)
		}
		return model, err == nil
	}
	return chain.Describer{}, false
}

// nameable lists the describers that can be reached outside a request, each name once.
func nameable(ctx context.Context, snapshot *app.Snapshot) (all []chain.Describer) {
	for _, d := range slices.Concat(snapshot.Chain.RoutePlan("").Models(ctx), snapshot.Chain.Choices()) {
		if !slices.ContainsFunc(all, func(other chain.Describer) bool { return other.Name == d.Name }) {
			all = append(all, d)
		}
	}
	return all
}
