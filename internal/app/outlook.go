package app

import (
	"context"
	"maps"
	"slices"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/settings"
)

// Outlooks says what becomes of the next new image on each route, by name, and last outside a request.
func (a *App) Outlooks(ctx context.Context) (outlooks []describe.Outlook) {
	snapshot := a.Current()
	for _, route := range append(slices.Sorted(maps.Keys(snapshot.Settings.Routes)), "") {
		if rules := snapshot.Proxy.Rules; route == settings.DefaultRoute && rules.Refusal != "" && rules.DSHRefusal != "" {
			outlooks = append(outlooks, describe.Outlook{
				Route: route, State: describe.Closed, Summary: message.New("next_is_refused", "Requests are refused"),
				Reason: message.New("reason_closed", "It is not known which provider this address stands for; to use it, set routes.default.upstream"),
			})
			continue
		}
		outlooks = append(outlooks, a.Engine.Outlook(ctx, route))
	}
	return outlooks
}
