// Package setup connects DSH to the proxy, and disconnects it again.
package setup

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/dsh-vision/dsh-vision/internal/daemon"
	"github.com/dsh-vision/dsh-vision/internal/settings/dsh"
)

const defaultRoute = "default"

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
	entries, err := home.Entries(home.LastVersion())
	if err != nil {
		return Connection{}, err
	}
	var connection Connection
	for _, entry := range entries {
		for i := range entry.Offers {
			offer := &entry.Offers[i]
			if route, ok := routeAt(offer.BaseURL, listen); ok {
				offer.BaseURL, offer.Sees = "", false
				if !slices.Contains(connection.Routes, route) {
					connection.Routes = append(connection.Routes, route)
				}
			}
		}
	}
	connection.Providers = dsh.Providers(entries)
	return connection, nil
}

// routeAt names the route that a base URL leads to, if it leads to the proxy.
func routeAt(baseURL, listen string) (route string, ok bool) {
	address, err := url.Parse(baseURL)
	proxy, proxyErr := url.Parse(daemon.URL(listen))
	if err != nil || proxyErr != nil || cmp.Or(address.Port(), "80") != proxy.Port() {
		return "", false
	}
	if address.Hostname() != proxy.Hostname() && (!isLocal(address.Hostname()) || !isLocal(proxy.Hostname())) {
		return "", false
	}
	if rest, named := strings.CutPrefix(address.Path, "/r/"); named {
		route, _, _ = strings.Cut(rest, "/")
		return route, true
	}
	return defaultRoute, true
}

func isLocal(host string) bool {
	ip := net.ParseIP(host)
	return strings.EqualFold(host, "localhost") || ip.IsLoopback() || ip.IsUnspecified()
}
