package console

import (
	"net/http"
	"slices"
	"time"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/app"
	"github.com/dsh-vision/dsh-vision/internal/doctor"
	"github.com/dsh-vision/dsh-vision/settings"
)

const (
	doctorPath = apiPath + "doctor"
	routesPath = apiPath + "routes"
)

type statusReply struct {
	doctor.Report
	Version string    `json:"version"`
	Started time.Time `json:"started"`
	Mode    string    `json:"mode"`
	// Model is the one describer of specified mode.
	Model  string     `json:"model,omitempty"`
	Totals app.Totals `json:"totals"`
	// HasHistory is true once the store has an image, from any run of the server.
	HasHistory bool `json:"hasHistory"`
}

func (c *console) status(w http.ResponseWriter, r *http.Request) {
	c.report(w, r, c.doctor.Look(r.Context()))
}

type routesReply struct {
	Routes []describe.Outlook `json:"routes"`
}

func (c *console) routes(w http.ResponseWriter, r *http.Request) {
	replyUnlessStopped(w, r, routesReply{c.App.Outlooks(r.Context())})
}

func (c *console) examine(w http.ResponseWriter, r *http.Request) {
	c.report(w, r, c.doctor.Examine(r.Context()))
}

func (c *console) report(w http.ResponseWriter, r *http.Request, report doctor.Report) {
	s := c.App.Current().Settings
	report.Checks = slices.Insert(report.Checks, 0, doctor.Running(c.Health, "http://"+r.Host))
	body := statusReply{
		Report: report, Version: c.Health.Version, Started: c.Health.Started, Mode: s.Mode,
		Totals: c.App.Totals(),
	}
	newest, _, _ := c.App.Engine.History(r.Context(), cache.Query{Limit: 1}) // a check reports a failing store
	body.HasHistory = len(newest) > 0
	if s.Mode == settings.ModeSpecified {
		body.Model = s.Model
	}
	replyUnlessStopped(w, r, body)
}
