package setup

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/dsh-vision/dsh-vision/internal/daemon"
	"github.com/dsh-vision/dsh-vision/settings"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

// Connection is DSH's side of the proxy, as it would be without setup.
type Connection struct {
	// Providers are at their real addresses, and Sees is set only for models
	// that really see. One that was pointed at the proxy by hand has no
	// BaseURL and no model that sees.
	Providers []dsh.Provider
	// Routes names the routes that DSH's settings point at.
	Routes []string
}

// Connected reads how DSH is connected to the proxy that listens on listen.
func Connected(home dsh.Home, listen string) (Connection, error) {
	last, _, err := readRecord(home)
	if err != nil {
		return Connection{}, err
	}
	entries, err := home.Entries(cmp.Or(home.LastVersion(), last.DSHVersion))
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
			route, proxied := routeAt(offer.BaseURL, listen, last.Listen)
			if proxied && !slices.Contains(connection.Routes, route) {
				connection.Routes = append(connection.Routes, route)
			}
			if proxied && recorded && route == p.Route {
				offer.BaseURL = p.address(current)
			}
			if _, loops := routeAt(offer.BaseURL, listen, last.Listen); loops {
				offer.BaseURL, offer.Sees = "", false
			}
		}
	}
	connection.Providers = dsh.Providers(entries)
	return connection, nil
}

// routeAt names the route that a base URL leads to, if it leads to a proxy on
// one of the listeners.
func routeAt(baseURL string, listens ...string) (route string, ok bool) {
	address, err := url.Parse(baseURL)
	if err != nil || !slices.ContainsFunc(listens, func(listen string) bool { return reaches(address, listen) }) {
		return "", false
	}
	if rest, named := strings.CutPrefix(address.Path, "/r/"); named {
		route, _, _ = strings.Cut(rest, "/")
		return route, true
	}
	return settings.DefaultRoute, true
}

func reaches(address *url.URL, listen string) bool {
	proxy, err := url.Parse(daemon.URL(listen))
	if err != nil || cmp.Or(address.Port(), "80") != proxy.Port() {
		return false
	}
	return address.Hostname() == proxy.Hostname() || isLocal(address.Hostname()) && isLocal(proxy.Hostname())
}

func isLocal(host string) bool {
	ip := net.ParseIP(host)
	return strings.EqualFold(host, "localhost") || ip.IsLoopback() || ip.IsUnspecified()
}
