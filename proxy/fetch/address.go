package fetch

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/tidwall/match"
	"golang.org/x/net/http/httpproxy"

	"github.com/dsh-vision/dsh-vision/internal/trust"
)

var errNotPublic = errors.New("the address is not public")

// 198.18.0.0/15 is not listed: Clash and its kin resolve every public name into it.
var notPublic = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("100.64.0.0/10"),    // carrier NAT, Tailscale, and Alibaba Cloud's metadata
	netip.MustParsePrefix("168.63.129.16/32"), // Azure's host agent
	netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("240.0.0.0/4"),
	netip.MustParsePrefix("::/96"), // IPv4 in disguise, as are the next three
	netip.MustParsePrefix("64:ff9b:1::/48"),
	netip.MustParsePrefix("2001::/32"),
	netip.MustParsePrefix("2002::/16"),
	netip.MustParsePrefix("fec0::/10"),
}

var nat64 = netip.MustParsePrefix("64:ff9b::/96")

func isPublic(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	if nat64.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	return address.IsGlobalUnicast() && !address.IsPrivate() &&
		!slices.ContainsFunc(notPublic, func(block netip.Prefix) bool { return block.Contains(address) })
}

// guardedTransport reaches public addresses, and the hosts that are allowed.
// Each hop of a redirect passes through it.
type guardedTransport struct {
	allowed          []string
	proxyFor         func(*url.URL) (*url.URL, error)
	publicOnly, open http.RoundTripper
}

func newGuardedTransport(allowed []string) *guardedTransport {
	// The check is on the address being dialled, so a name cannot change its meaning in between.
	dialer := &net.Dialer{Control: func(_, hostPort string, _ syscall.RawConn) error {
		if target, err := netip.ParseAddrPort(hostPort); err != nil || !isPublic(target.Addr()) {
			return errNotPublic
		}
		return nil
	}}
	const idle = 10 * time.Second
	t := &guardedTransport{allowed: allowed, proxyFor: httpproxy.FromEnvironment().ProxyFunc()}
	t.publicOnly = trust.Transport(&http.Transport{DialContext: dialer.DialContext, IdleConnTimeout: idle})
	t.open = trust.Transport(&http.Transport{Proxy: func(r *http.Request) (*url.URL, error) { return t.proxyFor(r.URL) }, IdleConnTimeout: idle})
	return t
}

func (t *guardedTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if t.allows(r.URL) {
		return t.open.RoundTrip(r)
	}
	if proxy, err := t.proxyFor(r.URL); proxy == nil && err == nil {
		return t.publicOnly.RoundTrip(r)
	}
	// The outbound proxy does the dialling, so the name is all that can be checked.
	if err := resolvesPublicly(r.Context(), r.URL.Hostname()); err != nil {
		return nil, err
	}
	return t.open.RoundTrip(r)
}

func (t *guardedTransport) allows(target *url.URL) bool {
	return slices.ContainsFunc(t.allowed, func(pattern string) bool {
		pattern = strings.ToLower(pattern)
		return match.Match(strings.ToLower(target.Hostname()), pattern) || strings.EqualFold(target.Host, pattern)
	})
}

func resolvesPublicly(ctx context.Context, host string) error {
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if slices.ContainsFunc(addresses, func(address netip.Addr) bool { return !isPublic(address) }) {
		return errNotPublic
	}
	return err
}
