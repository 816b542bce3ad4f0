package console

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/app"
	"github.com/dsh-vision/dsh-vision/internal/picture"
)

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
	switch query := r.URL.Query(); {
	case query.Has("full"):
		fit = picture.Fit{LongEdge: math.MaxUint16, Bytes: int(snapshot.Settings.Limits.File)} // a JPEG can be no longer
	case query.Has("large"):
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
	reply(w, http.StatusOK, imageViewOf(describe.Record{ID: outcome.ID, Text: outcome.Text, Faults: describe.FaultsIn(outcome.Err)}))
}

// forget forgets the path's image or, on the path that has no id, every one.
func (c *console) forget(w http.ResponseWriter, r *http.Request) {
	// Closing the page must not leave it half done.
	if _, err := c.App.Engine.Forget(context.WithoutCancel(r.Context()), cmp.Or(chi.URLParam(r, "id"), cache.EveryImage)); err != nil {
		fail(w, http.StatusInternalServerError, err)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}
