package dsh

import (
	"slices"
	"strings"

	"github.com/dsh-vision/dsh-vision/settings"
	dshfiles "github.com/dsh-vision/dsh-vision/settings/dsh"
)

// Connection is DSH's side of the proxy, as it would be without setup.
type Connection struct {
	// Providers are at their real addresses, and Sees is set only for models
	// that really see. One that was pointed at the proxy by hand has no
	// BaseURL and no model that sees.
	Providers []dshfiles.Provider
	// Routes names the routes that DSH's settings point at.
	Routes []string
	// DeepSeekRoutes has those that llm-deepseek points at, in any profile.
	DeepSeekRoutes []RouteUse
	// DefaultUpstream is where the default route must lead, if setup gave it to DSH.
	DefaultUpstream string
}

// RouteUse is a route, and the name of the key that DSH sends along it.
type RouteUse struct{ Route, APIKeyEnv string }

// Connected reads how DSH is connected to the proxy that listens on listen.
func Connected(home dshfiles.Home, listen string) (Connection, error) {
	last, _, err := readRecord(home)
	if err != nil {
		return Connection{}, err
	}
	entries, err := home.Entries(home.Version())
	if err != nil {
		return Connection{}, err
	}
	var current *settings.Settings
	if len(last.Providers) > 0 {
		current, _ = settings.Load(settings.Sources{Home: home, Config: last.Config}) // without them, the record serves
	}
	var connection Connection
	for _, entry := range entries {
		for i := range entry.Offers {
			offer := &entry.Offers[i]
			p, recorded := last.owner(nameIn(home, entry.File), entry.Name, offer.BaseURL, listen, last.Listen)
			offer.Sees = offer.Sees && !slices.Contains(p.Declared, offer.ID)
			route, _ := settings.RouteAt(offer.BaseURL, listen, last.Listen)
			if route != "" && !slices.Contains(connection.Routes, route) {
				connection.Routes = append(connection.Routes, route)
			}
			if use := (RouteUse{route, entry.APIKeyEnv}); route != "" && entry.Adapter == dshfiles.DeepSeek && !slices.Contains(connection.DeepSeekRoutes, use) {
				connection.DeepSeekRoutes = append(connection.DeepSeekRoutes, use)
			}
			if route != "" && recorded && route == p.Route {
				offer.BaseURL = p.address(current)
				if route == settings.DefaultRoute {
					connection.DefaultUpstream = strings.TrimSuffix(offer.BaseURL, p.Suffix)
				}
			}
			if route != "" && offer.BaseURL == dshfiles.DeepSeekURL {
				offer.BaseURL = dshfiles.PublicURL(offer.API()) // an upgrade of DSH changes the protocol, and the proxy follows
			}
			if loop, _ := settings.RouteAt(offer.BaseURL, listen, last.Listen); loop != "" {
				offer.BaseURL, offer.Sees = "", false
			}
		}
	}
	connection.Providers = dshfiles.Providers(entries)
	return connection, nil
}
