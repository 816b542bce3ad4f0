package console

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/analyze"
	"github.com/dsh-vision/dsh-vision/internal/message"
)

// maxPage is the most images in one reply, and how many it has unless fewer are asked for.
const maxPage = 200

type activityReply struct {
	// Cursor changes whenever the rest does.
	Cursor string      `json:"cursor"`
	Images []imageView `json:"images"`
	// Next, if set, is the value of "after" for the next page.
	Next string `json:"next,omitempty"`
}

type imageView struct {
	ID    string    `json:"id"`
	Route string    `json:"route,omitempty"`
	Seen  time.Time `json:"seen,omitzero"`
	textView
	Cached     bool            `json:"cached"`
	Failures   []failureView   `json:"failures,omitempty"`
	Answers    []answerView    `json:"answers,omitempty"`
	Pages      []string        `json:"pages,omitempty"`
	Difference *differenceView `json:"difference,omitempty"`
}

type textView struct {
	// Text is exactly what the model received.
	Text string `json:"text"`
	// Method is "model", "ocr" or "note"; without a text, "failed" if its request was refused, and else "none".
	Method    string `json:"method"`
	Describer string `json:"describer,omitempty"`
	Ms        int64  `json:"ms"`
	Tokens    int    `json:"tokens"`
	CutOff    bool   `json:"cutOff"`
}

type answerView struct {
	textView
	Created time.Time `json:"created"`
	// Question is false for a description other than the one that was served.
	Question bool `json:"question"`
}

type failureView struct {
	Describer     string          `json:"describer,omitempty"`
	Cause         string          `json:"cause"`
	Remedy        string          `json:"remedy,omitempty"`
	CauseMessage  message.Message `json:"causeMessage"`
	RemedyMessage message.Message `json:"remedyMessage,omitzero"`
}

type differenceView struct {
	Base  string        `json:"base"`
	Size  [2]int        `json:"size"`
	Boxes []analyze.Box `json:"boxes"`
}

func (c *console) activity(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	limit, err := strconv.Atoi(cmp.Or(query.Get("limit"), strconv.Itoa(maxPage)))
	if err != nil || limit < 1 || limit > maxPage {
		fail(w, http.StatusBadRequest, fmt.Errorf("limit must be a number from 1 to %d", maxPage))
		return
	}
	work := c.App.Engine.Work() // before the history, so that what ends meanwhile has its text
	records, next, err := c.App.Engine.History(r.Context(), cache.Query{Words: query.Get("q"), After: query.Get("after"), Limit: limit})
	switch {
	case errors.Is(err, cache.ErrBadCursor):
		fail(w, http.StatusBadRequest, err)
		return
	case err != nil:
		fail(w, http.StatusServiceUnavailable, message.Errorf("history_unread", "the history cannot be read, since the store is failing: %w", err))
		return
	}

	body := activityReply{Images: []imageView{}, Next: next}
	for _, record := range records {
		view := imageViewOf(record)
		// Until it has something to show, an image is listed only as work.
		if view.Method != "none" || view.Answers != nil || !slices.ContainsFunc(work, func(job describe.Work) bool { return job.ID == record.ID }) {
			body.Images = append(body.Images, view)
		}
	}
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(body) // its fields are all plain
	body.Cursor = fmt.Sprintf("%.8x", hash.Sum(nil))
	if query.Get("cursor") == body.Cursor {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	reply(w, http.StatusOK, body)
}

// record gives one image as activity does. A document's page is reached only here.
func (c *console) record(w http.ResponseWriter, r *http.Request) {
	reply(w, http.StatusOK, imageViewOf(c.App.Engine.Record(r.Context(), chi.URLParam(r, "id"))))
}

func imageViewOf(record describe.Record) imageView {
	view := imageView{ID: record.ID, Route: record.Route, Seen: record.Seen, textView: textViewOf(record.Text), Cached: record.Cached, Pages: record.Pages}
	for _, fault := range record.Faults {
		view.Failures = append(view.Failures, failureView{fault.Describer, fault.Cause.Text, fault.Remedy.Text, fault.Cause, fault.Remedy})
	}
	if view.Text == "" && view.Failures != nil {
		view.Method = "failed"
	}
	for _, text := range record.Others {
		view.Answers = append(view.Answers, answerView{textViewOf(text), text.Created, text.Topic != ""})
	}
	if base := record.Text.Difference.Base; base != "" {
		boxes, size := analyze.ChangedBoxes(record.Text)
		view.Difference = &differenceView{Base: base, Size: size, Boxes: boxes}
	}
	return view
}

func textViewOf(text cache.Text) textView {
	view := textView{Text: text.Body, Method: string(text.Kind), Describer: text.Describer, Ms: text.Took.Milliseconds(), Tokens: text.Tokens, CutOff: text.CutOff}
	switch {
	case text.Body == "":
		view.Method = "none"
	case describe.Outcome{Text: text}.IsNote():
		view.Method = "note"
	}
	return view
}
