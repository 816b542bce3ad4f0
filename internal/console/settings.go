package console

import (
	"context"
	"errors"
	"io/fs"
	"net/http"

	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/app"
	"github.com/dsh-vision/dsh-vision/internal/catalog"
	"github.com/dsh-vision/dsh-vision/internal/console/draft"
	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/settings"
)

type settingsReply struct {
	File     string `json:"file"`
	Revision string `json:"revision"`
	// Fixed names the flag or variable behind each setting that the file cannot change.
	Fixed      map[string]string `json:"fixed"`
	Mode       string            `json:"mode"`
	Model      string            `json:"model"`
	Depth      string            `json:"depth"`
	Language   string            `json:"language"`
	Source     draft.Source      `json:"source"`
	Describers []describerView   `json:"describers"`
	// DescribersOff is the list while another source is chosen.
	DescribersOff []describerView `json:"describersOff"`

	// What a change can choose from.
	OfDSH   []describerView `json:"ofDSH"`
	Found   []describerView `json:"found"`
	Presets []describerView `json:"presets"`
	APIs    []string        `json:"apis"`
}

// describerView is as much of a describer as is safe to show.
type describerView struct {
	Name      string `json:"name"`
	Label     string `json:"label,omitempty"`
	DSH       string `json:"dsh,omitempty"`
	Preset    string `json:"preset,omitempty"`
	API       string `json:"api"`
	BaseURL   string `json:"baseURL"`
	Model     string `json:"model"`
	APIKeyEnv string `json:"apiKeyEnv"`
	// KeySource is empty if the key is not set.
	KeySource        string          `json:"keySource"`
	KeySourceMessage message.Message `json:"keySourceMessage,omitzero"`
	HasHeaders       bool            `json:"hasHeaders,omitempty"`
}

func viewOf(saved *draft.Saved, d settings.Describer, built chain.Describer) describerView {
	source := saved.KeySource(d)
	return describerView{
		Name: d.Name, DSH: d.DSH, Preset: d.Preset, HasHeaders: len(d.Headers) > 0,
		API: built.Config.API, BaseURL: draft.Shown(built.Config.BaseURL), Model: built.Config.Model,
		APIKeyEnv: built.KeyName, KeySource: source.Text, KeySourceMessage: source,
	}
}

func (c *console) settings(w http.ResponseWriter, r *http.Request) {
	saved, ok := c.readSettings(w)
	if !ok {
		return
	}
	if r.URL.Query().Get("revision") == saved.Revision {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	reply(w, http.StatusOK, c.settingsReplyOf(r.Context(), saved))
}

func (c *console) settingsReplyOf(ctx context.Context, saved *draft.Saved) settingsReply {
	s, snapshot := saved.Settings, c.App.Current()
	views := func(describers []settings.Describer) []describerView {
		all := make([]describerView, len(describers))
		for i, d := range describers {
			all[i] = viewOf(saved, d, snapshot.Describer(d))
		}
		return all
	}
	body := settingsReply{
		File: c.App.Sources.File(), Revision: saved.Revision, Fixed: map[string]string{},
		Mode: s.Mode, Model: s.Model, Depth: s.Depth, Language: s.Language, Source: draft.SourceOf(s),
		Describers: views(s.Describers), DescribersOff: views(saved.Off()),
		OfDSH: []describerView{}, Found: views(found(ctx, snapshot)), Presets: presets(saved), APIs: catalog.APIs,
	}
	for _, built := range snapshot.DSHDescribers() {
		body.OfDSH = append(body.OfDSH, viewOf(saved, settings.Describer{Name: built.Name, DSH: built.Name}, built))
	}
	for _, setting := range []string{"mode", "model", "depth", "language", "describers"} {
		if name := saved.FixedBy(setting); name != "" {
			body.Fixed[setting] = name
		}
	}
	return body
}

// found lists the models that discovery uses, but specified mode can name only once they are listed.
func found(ctx context.Context, snapshot *app.Snapshot) (models []settings.Describer) {
	for _, d := range snapshot.Discoverable(ctx) {
		if d.Origin == chain.FromRoute || d.Origin == chain.FromOllama {
			models = append(models, settings.Describer{Name: d.Name, API: d.Config.API, BaseURL: d.Config.BaseURL, Model: d.Config.Model, APIKeyEnv: d.KeyName})
		}
	}
	return models
}

func presets(saved *draft.Saved) (views []describerView) {
	add := func(label string, d settings.Describer) {
		source := saved.KeySource(d)
		views = append(views, describerView{
			Name: d.Name, Label: label, Preset: d.Preset, API: d.API, BaseURL: d.BaseURL, Model: d.Model,
			APIKeyEnv: d.APIKeyEnv, KeySource: source.Text, KeySourceMessage: source,
		})
	}
	for _, p := range catalog.Presets {
		add(p.Label, settings.Describer{Name: p.Name, Preset: p.Name, API: p.API, BaseURL: p.BaseURL, Model: p.Model, APIKeyEnv: p.APIKeyEnv})
	}
	// These find their own address, so their API is all the preset that they need.
	add("Ollama", settings.Describer{Name: "ollama", API: "ollama"})
	add("GitHub Copilot", settings.Describer{Name: "copilot", API: "copilot", APIKeyEnv: catalog.CopilotKeyName})
	add("Google Antigravity", settings.Describer{Name: "antigravity", API: "antigravity"})
	return views
}

func (c *console) readSettings(w http.ResponseWriter) (*draft.Saved, bool) {
	saved, err := draft.Read(c.App)
	if err != nil {
		fail(w, http.StatusConflict, message.Errorf("settings_broken", "the settings do not load, so they must be corrected by hand first: %w", err))
	}
	return saved, err == nil
}

func (c *console) save(w http.ResponseWriter, r *http.Request) {
	var change draft.Change
	if !decode(w, r, maxSmallBody, &change, `{"revision":"…","depth":"deep"}`) {
		return
	}
	c.saving.Lock()
	defer c.saving.Unlock()
	saved, ok := c.readSettings(w)
	if !ok {
		return
	}
	if err := saved.Save(change); err != nil {
		failToChange(w, err)
		return
	}
	if err := c.App.Reload(); err != nil {
		fail(w, http.StatusInternalServerError, message.Errorf("saved_not_in_force", "the change is saved, but is not in force: %w", err))
		return
	}
	if saved, ok = c.readSettings(w); ok {
		reply(w, http.StatusOK, c.settingsReplyOf(r.Context(), saved))
	}
}

func failToChange(w http.ResponseWriter, err error) {
	switch {
	case errors.Is(err, draft.ErrChanged):
		fail(w, http.StatusConflict, err)
	case errors.As(err, new(*fs.PathError)):
		fail(w, http.StatusInternalServerError, err)
	default:
		fail(w, http.StatusBadRequest, err)
	}
}
