// Package guard decides who may use the server.
package guard

import (
	"context"
	"crypto/sha256"
	"net"
	"net/http"
	"net/netip"
	"strings"

	"golang.org/x/time/rate"

	"github.com/dsh-vision/dsh-vision/proxy/wire"
)

const (
	// TokenHeader carries an access token. The usual headers hold the provider's key.
	TokenHeader = "X-Dsh-Vision-Token"
	// tokenPrefix begins a path that carries one, for clients that cannot add a header.
	tokenPrefix = "/t/"
)

// Token is an access token, less its secret. The zero value stands for the user
// of a server that has none.
type Token struct {
	Name string
	// Allowance limits the token's new images. Nil: no limit.
	Allowance *rate.Limiter
}

// Policy is the rules of one server.
type Policy struct {
	// Loopback is true if the server listens on this machine alone.
	Loopback bool
	tokens   map[[sha256.Size]byte]Token // by hash, so that a look-up's timing tells nothing of a token
}

// Allow adds an access token. Once there is one, every caller needs one.
func (p *Policy) Allow(secret string, token Token) {
	if p.tokens == nil {
		p.tokens = map[[sha256.Size]byte]Token{}
	}
	p.tokens[sha256.Sum256([]byte(secret))] = token
}

var (
	errForeign = &wire.Problem{Status: http.StatusForbidden, Code: "forbidden",
		Message: "this server answers only programs on this machine and its own pages; open it as http://127.0.0.1 from the address bar"}
	errNoToken = &wire.Problem{Status: http.StatusUnauthorized, Code: "access_token_required",
		Message: "this server needs an access token; send it in the " + TokenHeader + " header, or begin the base URL's path with /t/TOKEN"}
	errNotLocal = &wire.Problem{Status: http.StatusForbidden, Code: "forbidden",
		Message: "the console answers only on the server's own machine, and not through another proxy; use an SSH tunnel to 127.0.0.1"}
)

type admission struct {
	token Token
	valid bool
}

type admissionKey struct{}

// Enter is the check that every request must pass. It returns the request with
// any token taken out, so that nothing after it can log or forward one.
func (p *Policy) Enter(r *http.Request) (*http.Request, *wire.Problem) {
	if p.Loopback && isForeign(r) {
		return r, errForeign
	}
	secret := r.Header.Get(TokenHeader)
	r.Header.Del(TokenHeader)
	if p.tokens == nil && !strings.HasPrefix(r.URL.Path, tokenPrefix) {
		return r, nil
	}
	address := *r.URL
	if rest, ok := strings.CutPrefix(address.Path, tokenPrefix); ok {
		secret, rest, _ = strings.Cut(rest, "/")
		address.Path = "/" + rest
		address.RawPath = strings.TrimPrefix(address.RawPath, tokenPrefix+secret)
		r.Header.Del("Referer")
	}
	token, valid := p.tokens[sha256.Sum256([]byte(secret))]
	r = r.WithContext(context.WithValue(r.Context(), admissionKey{}, admission{token, valid || p.tokens == nil}))
	r.URL, r.RequestURI = &address, ""
	return r, nil
}

// Identify returns an entered request's token, or why it is refused.
func Identify(r *http.Request) (Token, *wire.Problem) {
	if entered, needsToken := r.Context().Value(admissionKey{}).(admission); needsToken {
		if !entered.valid {
			return Token{}, errNoToken
		}
		return entered.token, nil
	}
	return Token{}, nil
}

// Local refuses a request unless it comes straight from this machine, and not
// from another site's page.
func Local(r *http.Request) *wire.Problem {
	// nginx adds no header unless told to, but speaks HTTP/1.0 unless told otherwise.
	if !isLoopback(r.RemoteAddr) || !r.ProtoAtLeast(1, 1) {
		return errNotLocal
	}
	for name := range r.Header {
		switch name {
		case "Forwarded", "Via", "X-Real-Ip", "X-Client-Ip", "True-Client-Ip", "Cf-Connecting-Ip":
			return errNotLocal
		}
		if strings.HasPrefix(name, "X-Forwarded-") || strings.HasPrefix(name, "X-Envoy-") {
			return errNotLocal
		}
	}
	if isForeign(r) {
		return errForeign
	}
	return nil
}

var crossOrigin = http.NewCrossOriginProtection()

// isForeign reports whether a page on another site made the request, directly
// or by pointing its own name at this machine.
func isForeign(r *http.Request) bool {
	// The library lets every GET through, but here a GET reaches the provider too.
	return !isLoopback(r.Host) || crossOrigin.Check(&http.Request{Method: http.MethodPost, Host: r.Host, URL: r.URL, Header: r.Header}) != nil
}

func isLoopback(hostPort string) bool {
	host, _, err := net.SplitHostPort(hostPort)
	if err != nil {
		host = strings.Trim(hostPort, "[]")
	}
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}
