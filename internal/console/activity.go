package console

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/activity"
	"github.com/dsh-vision/dsh-vision/internal/app"
	"github.com/dsh-vision/dsh-vision/internal/picture"
)

type activityReply struct {
	// Cursor changes whenever Images does.
	Cursor string     `json:"cursor"`
	Images []sighting `json:"images"`
}

type sighting struct {
	ID    string    `json:"id"`
	Route string    `json:"route,omitempty"`
	Seen  time.Time `json:"seen,omitzero"`
	// Text is exactly what the model received. It is empty if the request failed.
	Text string `json:"text"`
	// Method is "model", "ocr", "note" or "failed".
	Method    string    `json:"method"`
	Describer string    `json:"describer,omitempty"`
	Ms        int64     `json:"ms"`
	Tokens    int       `json:"tokens"`
	Cached    bool      `json:"cached"`
	CutOff    bool      `json:"cutOff"`
	Failures  []failure `json:"failures,omitempty"`
}

type failure struct {
	Describer string `json:"describer,omitempty"`
	Cause     string `json:"cause"`
	Remedy    string `json:"remedy,omitempty"`
}

// activity reads the list in memory.
func (c *console) activity(w http.ResponseWriter, r *http.Request) {
	c.App.Activity.DropForgotten(r.Context(), c.App.Cache.View(r.Context()))
	recent, version := c.App.Activity.Recent()
	body := activityReply{Cursor: fmt.Sprintf("%x-%d", c.Health.Started.UnixNano(), version), Images: make([]sighting, len(recent))}
	if r.URL.Query().Get("cursor") == body.Cursor {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	for i, seen := range recent {
		body.Images[i] = sightingOf(seen)
	}
	reply(w, http.StatusOK, body)
}

func sightingOf(seen activity.Entry) sighting {
	method := string(seen.Kind)
	if seen.Body == "" {
		method = "failed"
	} else if seen.IsNote() {
		method = "note"
	}
	return sighting{
		ID: seen.ID, Route: seen.Route, Seen: seen.First, Text: seen.Body, Method: method, Describer: seen.Describer,
		Ms: seen.Took.Milliseconds(), Tokens: seen.Tokens, Cached: seen.Cached, CutOff: seen.CutOff, Failures: failuresIn(seen.Err),
	}
}

func failuresIn(err error) (failures []failure) {
	for _, part := range chain.Each(err) {
		if f, ok := errors.AsType[*chain.Failure](part); ok {
			failures = append(failures, failure{f.Describer, f.Cause.Text, f.Remedy.Text})
		} else {
			failures = append(failures, failure{Cause: part.Error()})
		}
	}
	return failures
}

// needsID keeps a path from naming every image.
func needsID(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !describe.IsID(chi.URLParam(r, "id")) {
			fail(w, http.StatusBadRequest, errors.New("that is not an image id; one looks like img_0123456789abcdef"))
			return
		}
		next.ServeHTTP(w, r)
	})
}

const (
	thumbnailEdge = 800
	largeEdge     = 2560
)

// thumbnail serves only PNG and JPEG, whatever the original is.
func (c *console) thumbnail(w http.ResponseWriter, r *http.Request) {
	snapshot := c.App.Current()
	original, err := snapshot.Originals.Read(r.Context(), chi.URLParam(r, "id"))
	if err != nil {
		fail(w, http.StatusNotFound, err)
		return
	}
	fit := picture.Fit{LongEdge: thumbnailEdge}
	if r.URL.Query().Has("large") {
		fit.LongEdge = largeEdge
	}
	var small picture.Encoded
	if _, err = picture.Inspect(original, app.PictureLimits(snapshot.Settings)); err == nil {
		small, err = picture.PrepareWhole(r.Context(), original, fit)
	}
	if err != nil {
		fail(w, http.StatusUnsupportedMediaType, err)
		return
	}
	w.Header().Set("Content-Type", small.MIME)
	_, _ = w.Write(small.Data) // only a client that has left makes it fail
}

func (c *console) describeAgain(w http.ResponseWriter, r *http.Request) {
	outcome, err := c.App.Engine.DescribeAgain(r.Context(), chi.URLParam(r, "id"))
	if err != nil {
		failToDescribe(w, err)
		return
	}
	reply(w, http.StatusOK, sightingOf(activity.Entry{Outcome: outcome}))
}

func (c *console) forget(w http.ResponseWriter, r *http.Request) {
	// Closing the page must not leave it half done.
	if _, err := c.App.Engine.Forget(context.WithoutCancel(r.Context()), chi.URLParam(r, "id")); err != nil {
		fail(w, http.StatusInternalServerError, err)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}
