package settings

import (
	"cmp"
	"net"
	"net/url"
	"strings"
)

// ListensOnLoopback reports whether only this machine can reach the server.
func (s *Settings) ListensOnLoopback() bool {
	host, _, _ := net.SplitHostPort(s.Listen)
	return isLoopback(host)
}

// IsOwnAddress reports whether a URL plainly leads to this proxy. A loop that
// takes a detour is caught when the request comes back.
func (s *Settings) IsOwnAddress(address string) bool {
	route, _ := RouteAt(address, s.Listen)
	return route != ""
}

// RouteAt names the route that a URL leads to on a proxy at one of the
// addresses in listens, and the path below it. For any other URL it names none.
func RouteAt(address string, listens ...string) (route, below string) {
	target, err := url.Parse(address)
	for _, listen := range listens {
		if err != nil || !reaches(target, listen) {
			continue
		}
		rest, named := strings.CutPrefix(target.Path, "/r/")
		if !named {
			return DefaultRoute, strings.TrimRight(target.Path, "/")
		}
		route, below, _ = strings.Cut(rest, "/")
		return cmp.Or(route, DefaultRoute), strings.TrimRight("/"+below, "/")
	}
	return "", ""
}

func reaches(target *url.URL, listen string) bool {
	host, port, _ := net.SplitHostPort(listen)
	other := strings.ToLower(target.Hostname())
	if other == "" || port == "" || cmp.Or(target.Port(), map[string]string{"http": "80"}[target.Scheme]) != port {
		return false
	}
	return other == host || isAnyLocal(host) && isLocal(other) || isAnyLocal(other) && isLocal(host)
}

func isLoopback(host string) bool {
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}

// isAnyLocal reports whether a host can stand for more than one of this machine's addresses.
func isAnyLocal(host string) bool {
	return host == "" || host == "localhost" || net.ParseIP(host).IsUnspecified()
}

func isLocal(host string) bool {
	return isLoopback(host) || isAnyLocal(host)
}
