package settings

import (
	"cmp"
	"net/url"
	"strings"

	"golang.org/x/text/width"

	"github.com/dsh-vision/dsh-vision/internal/catalog"
)

// complete fills in the defaults that depend on other settings.
func (s *Settings) complete() {
	fold(&s.Mode, &s.Depth, &s.OCR.Engine, &s.Log.Format, &s.Log.Level)
	for name, route := range s.Routes {
		route.Upstream = strings.TrimRight(route.Upstream, "/")
		route.URL, _ = url.Parse(route.Upstream) // validate reports a bad one
		if route.IsDeepSeek() {
			if route.URL.Path == "" {
				route.MessagesPrefix = "/anthropic"
			}
			route.RequestLimit = cmp.Or(route.RequestLimit, deepSeekRequestLimit)
			if route.Sees == nil {
				route.Sees = deepSeekImageModels
			}
		}
		route.RequestLimit = cmp.Or(route.RequestLimit, usualRequestLimit)
		s.Routes[name] = route
	}
	for _, list := range [][]Describer{s.Describers, s.DescribersOff} {
		for i := range list {
			list[i].complete()
		}
	}
}

func (d *Describer) complete() {
	fold(&d.Preset, &d.API)
	if preset, ok := catalog.Named(d.Preset); ok {
		d.API = cmp.Or(d.API, preset.API)
		d.BaseURL = cmp.Or(d.BaseURL, preset.BaseURL)
		d.Model = cmp.Or(d.Model, preset.Model)
		d.APIKeyEnv = cmp.Or(d.APIKeyEnv, preset.APIKeyEnv)
	}
	d.Name = cmp.Or(d.Name, d.DSH, d.Preset, d.Model, d.API)
	d.API = cmp.Or(d.API, "openai")
	if d.API == "copilot" {
		d.APIKeyEnv = cmp.Or(d.APIKeyEnv, catalog.CopilotKeyName)
	}
	d.BaseURL = strings.TrimRight(d.BaseURL, "/")
}

// fold reads choices as they were meant, in any case or in a Chinese keyboard's full width.
func fold(choices ...*string) {
	for _, choice := range choices {
		*choice = strings.ToLower(width.Fold.String(*choice))
	}
}

// Service returns what is known of the service behind the describer.
func (d Describer) Service() catalog.Preset {
	preset, ok := catalog.Named(d.Preset)
	if !ok {
		preset, _ = catalog.At(d.BaseURL)
	}
	return preset
}
