package console

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/console/draft"
	"github.com/dsh-vision/dsh-vision/internal/doctor"
)

// testRequest names a describer that is in force, or else holds one that is not saved yet.
type testRequest struct {
	Name     string       `json:"name"`
	Draft    *draft.Entry `json:"draft"`
	Revision string       `json:"revision"`
	// Vision sends a generated image instead of a text.
	Vision bool `json:"vision"`
}

func (c *console) test(w http.ResponseWriter, r *http.Request) {
	var request testRequest
	if !decode(w, r, maxSmallBody, &request, `{"name":"glm","vision":true}`) {
		return
	}
	snapshot, testVision := c.App.Current(), c.doctor.TestVision
	var model chain.Describer
	switch {
	case (request.Name == "") == (request.Draft == nil):
		fail(w, http.StatusBadRequest, errors.New(`give either "name" or "draft"`))
		return
	case request.Draft != nil:
		saved, ok := c.readSettings(w)
		if !ok {
			return
		}
		var err error
		if model, err = saved.Try(request.Revision, *request.Draft); err != nil {
			failToChange(w, err)
			return
		}
		testVision = doctor.TestVision // its result says nothing of what is in force
	default:
		plan := snapshot.Chain.Plan(chain.Caller{})
		known := slices.Concat(plan.Models(r.Context()), snapshot.Chain.Choices())
		at := slices.IndexFunc(known, func(d chain.Describer) bool { return d.Name == request.Name })
		if at < 0 {
			fail(w, http.StatusNotFound, fmt.Errorf("there is no describer named %s", request.Name))
			return
		}
		model = known[at]
	}
	test := doctor.TestConnection
	if request.Vision {
		test = testVision
	}
	replyUnlessStopped(w, r, test(r.Context(), snapshot, model))
}
