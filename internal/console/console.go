// Package console is the web page at /_vision/ and the JSON API behind it. The
// server admits only this machine to it.
package console

import (
	"encoding/json"
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/dsh-vision/dsh-vision/internal/app"
	"github.com/dsh-vision/dsh-vision/internal/daemon"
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
}

// New returns the handler of the paths under /_vision/.
func New(options Options) http.Handler {
	c, router := &console{options}, chi.NewRouter()
	router.Post(AnalyzePath, c.analyze)
	return router
}

// ErrorReply is the body of every error of the API.
type ErrorReply struct {
	Error struct {
		Message string `json:"message"`
	} `json:"error"`
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // only a client that has left makes it fail
}

func fail(w http.ResponseWriter, status int, err error) {
	var body ErrorReply
	body.Error.Message = err.Error()
	reply(w, status, body)
}
