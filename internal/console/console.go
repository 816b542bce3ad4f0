// Package console is the web page at /_vision/ and the JSON API behind it. The
// server admits only this machine to it.
package console

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"github.com/dustin/go-humanize"
	"github.com/go-chi/chi/v5"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/app"
	"github.com/dsh-vision/dsh-vision/internal/console/draft"
	"github.com/dsh-vision/dsh-vision/internal/daemon"
	"github.com/dsh-vision/dsh-vision/internal/doctor"
	"github.com/dsh-vision/dsh-vision/internal/message"
)

const (
	pagePath = "/_vision/"
	apiPath  = pagePath + "api/"
	// maxSmallBody bounds every request that carries no image.
	maxSmallBody = 1 << 20
)

// Options is what the console works with.
type Options struct {
	App    *app.App
	Health daemon.Health
	// Stopping is closed when the server begins to stop, and waits for open requests.
	Stopping <-chan struct{}
}

type console struct {
	Options
	doctor *doctor.Doctor
	saving sync.Mutex
}

// New returns the handler of the paths under /_vision/.
func New(options Options) http.Handler {
	c, router := &console{Options: options, doctor: doctor.New(options.App)}, chi.NewRouter()
	router.Use(sealed)
	router.NotFound(func(w http.ResponseWriter, _ *http.Request) {
		fail(w, http.StatusNotFound, errors.New("there is nothing at this path; the console is at "+pagePath))
	})
	servePage(router)
	// A model may be waiting for this one, so it finishes like a proxied reply.
	router.Post(AnalyzePath, c.analyze)

	api := router.With(c.untilStopping)
	api.Get(apiPath+"status", c.status)
	api.Get(routesPath, c.routes)
	api.Post(doctorPath, c.examine)
	api.Get(apiPath+"settings", c.settings)
	api.Patch(apiPath+"settings", c.save)
	api.Post(apiPath+"test", c.test)
	api.Post(apiPath+"check", c.check)
	api.Get(apiPath+"scan", c.scanOptions)
	api.Get(apiPath+"work", c.work)
	api.Get(apiPath+"activity", c.activity)
	api.Delete(apiPath+"images", c.forget)
	image := api.With(needsID)
	image.Get(apiPath+"activity/{id}", c.record)
	image.Delete(apiPath+"work/{id}", c.cancel)
	image.Get(apiPath+"images/{id}", c.thumbnail)
	image.Post(apiPath+"images/{id}/describe", c.describeAgain)
	image.Delete(apiPath+"images/{id}", c.forget)
	return router
}

// With Trusted Types and no policy, the browser refuses to parse any string as HTML.
const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// sealed keeps other sites from framing, embedding or sniffing a reply, and caches from keeping it.
func sealed(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentSecurityPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("X-Frame-Options", "DENY")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

func (c *console) untilStopping(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		go func() {
			select {
			case <-c.Stopping:
				cancel()
			case <-ctx.Done():
			}
		}()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

// ErrorReply is the body of every error of the API.
type ErrorReply struct {
	Error struct {
		message.Message
		*draft.Invalid
	} `json:"error"`
}

func errorReply(err error) (body ErrorReply) {
	body.Error.Message = message.Of(err)
	body.Error.Invalid, _ = errors.AsType[*draft.Invalid](err)
	return body
}

// decode reads a request's JSON, or else fails it and returns false.
func decode(w http.ResponseWriter, r *http.Request, limit int64, into any, example string) bool {
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, limit))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	switch {
	case errors.As(err, new(*http.MaxBytesError)):
		fail(w, http.StatusRequestEntityTooLarge, message.Errorf("body_too_large", "the body is larger than %s; send less at a time", humanize.IBytes(uint64(limit))))
	case err != nil:
		fail(w, http.StatusBadRequest, fmt.Errorf("the body must be JSON such as %s: %w", example, err))
	}
	return err == nil
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // only a client that has left makes it fail
}

// replyUnlessStopped keeps calls that were cut short from being shown as faults.
func replyUnlessStopped(w http.ResponseWriter, r *http.Request, body any) {
	if err := r.Context().Err(); err != nil {
		failToDescribe(w, err)
		return
	}
	reply(w, http.StatusOK, body)
}

func fail(w http.ResponseWriter, status int, err error) {
	reply(w, status, errorReply(err))
}

func failToDescribe(w http.ResponseWriter, err error) {
	switch {
	case errors.Is(err, context.Canceled):
		fail(w, http.StatusServiceUnavailable, message.Errorf("server_stopping", "the server is stopping; try again when it is back"))
	case describe.IsUnanswered(err):
		fail(w, http.StatusBadGateway, err)
	default:
		fail(w, http.StatusBadRequest, err)
	}
}
