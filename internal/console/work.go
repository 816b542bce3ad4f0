package console

import (
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/dsh-vision/dsh-vision/internal/message"
)

type workView struct {
	ID        string `json:"id"`
	Document  string `json:"document,omitempty"`
	Route     string `json:"route,omitempty"`
	Describer string `json:"describer,omitempty"`
	Ms        int64  `json:"ms"`
	Queued    bool   `json:"queued"`
	Question  bool   `json:"question"`
}

func (c *console) work(w http.ResponseWriter, _ *http.Request) {
	views := []workView{}
	for _, job := range c.App.Engine.Work() {
		views = append(views, workView{
			ID: job.ID, Document: job.Document, Route: job.Route, Describer: job.Describer,
			Ms: time.Since(job.Started).Milliseconds(), Queued: job.Queued, Question: job.Question,
		})
	}
	reply(w, http.StatusOK, map[string]any{"work": views})
}

func (c *console) cancel(w http.ResponseWriter, r *http.Request) {
	if !c.App.Engine.Cancel(chi.URLParam(r, "id")) {
		fail(w, http.StatusNotFound, message.Errorf("no_such_work", "that image is not being read; its work has ended already"))
		return
	}
	w.WriteHeader(http.StatusNoContent)
}
