package proxy

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/dsh-vision/dsh-vision/proxy/wire"
	"github.com/dsh-vision/dsh-vision/settings"
)

// Rules keep a caller's key from a provider that it is not for. The zero value
// sends every request where its path says.
type Rules struct {
	// Refusal, if set, is why the default route is closed to callers other than
	// DSH. DSHRefusal is why it is closed to DSH.
	Refusal, DSHRefusal string
	// Origins lists the providers whose requests DSH may send to the proxy's root.
	Origins []Origin
	// OriginsUnknown is set when DSH's files cannot be read.
	OriginsUnknown bool
	// Pins has the routes that take only one key.
	Pins map[string]Pin
}

// Pin is the SHA-256 of a route's key, in hex, and what a caller with another is told.
type Pin struct{ Digest, Refusal string }

// Origin is the scheme and host of one of DSH's providers. DSH 0.2 sends web
// searches to the origin of a base URL, which loses the route's name.
type Origin struct {
	Route, URL string
	// Key is what DSH sends to it, if that is known.
	Key string
}

func (x *exchange) findRoute() error {
	if slices.ContainsFunc(x.r.Header["Via"], func(via string) bool { return strings.Contains(via, Via) }) {
		return &wire.Problem{Status: http.StatusLoopDetected, Code: "loop_detected",
			Message: "this request has come back to the proxy that sent it, so it would loop; set the route's upstream, or the describer's baseURL, to the provider's real address"}
	}
	// A base URL with a trailing slash gives DSH's paths an empty first segment.
	name, rest := settings.DefaultRoute, strings.TrimLeft(x.r.URL.EscapedPath(), "/")
	below, named := strings.CutPrefix(rest, "r/")
	if named {
		name, rest, _ = strings.Cut(below, "/")
	}
	rest = "/" + strings.TrimLeft(rest, "/")
	route, ok := x.Routes[name]
	if !ok {
		return &wire.Problem{Status: http.StatusNotFound, Code: "unknown_route",
			Message: "the base URL names a route that the settings do not have; add it under routes, or run `dsh-vision setup` again"}
	}
	if !named && x.isForOrigin(rest) {
		origin, err := x.findOrigin()
		if err != nil {
			return err
		}
		name, route = origin.Route, settings.Route{Upstream: origin.URL}
		route.URL, _ = url.Parse(origin.URL) // it comes from a parsed address
	}
	x.Route, x.route = name, route
	if refusal := x.refusal(); refusal != "" {
		return refused(refusal)
	}
	if x.dialect == wire.Messages && strings.HasPrefix(rest, "/v1/") {
		rest = route.MessagesPrefix + rest
	}
	unescaped, _ := url.PathUnescape(rest) // it comes from a parsed address
	x.target = &url.URL{Path: unescaped, RawPath: rest, RawQuery: x.r.URL.RawQuery}
	return nil
}

// refusal says why the request must not take its route, or is "".
func (x *exchange) refusal() string {
	if pin, pinned := x.Rules.Pins[x.Route]; pinned {
		// Claude Code may send two keys, and setup pins the bearer token.
		if key := cmp.Or(x.bearer(), x.key()); key != "" && fmt.Sprintf("%x", sha256.Sum256([]byte(key))) != pin.Digest {
			return pin.Refusal
		}
	}
	switch {
	case x.Route != settings.DefaultRoute:
		return ""
	case isDSH(x.r):
		return x.Rules.DSHRefusal
	}
	return x.Rules.Refusal
}

// refused is a 400, which clients show. They retry other statuses, or blame the key.
func refused(why string) *wire.Problem {
	return &wire.Problem{Status: http.StatusBadRequest, Code: "provider_unknown", Message: "nothing was sent, because " + why}
}

// isForOrigin reports whether DSH has dropped its base URL's path from the request.
func (x *exchange) isForOrigin(path string) bool {
	if len(x.Rules.Origins) == 0 && !x.Rules.OriginsUnknown {
		return false
	}
	if strings.HasPrefix(path, "/v1/tools/") {
		return isDSH(x.r) || len(x.originsOfKey()) > 0
	}
	return path == "/models" && isDSH(x.r)
}

func (x *exchange) findOrigin() (Origin, error) {
	if x.Rules.OriginsUnknown {
		return Origin{}, refused("DSH's files cannot be read, so it is not known which provider this request is for; `dsh-vision doctor` names the file")
	}
	for _, origins := range [][]Origin{x.Rules.Origins, x.originsOfKey()} {
		if len(origins) > 0 && !slices.ContainsFunc(origins, func(other Origin) bool { return other.URL != origins[0].URL }) {
			return origins[0], nil
		}
	}
	return Origin{}, refused("DSH's profiles use different providers, and this request does not say which it is for; " +
		`give each profile its own "apiKeyEnv", or set "searchBaseURL" and "fetchBaseURL" in its row web-deepseek-api`)
}

func (x *exchange) originsOfKey() []Origin {
	key := x.key()
	return slices.DeleteFunc(slices.Clone(x.Rules.Origins), func(origin Origin) bool { return key == "" || origin.Key != key })
}
