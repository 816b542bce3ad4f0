package fetch

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"testing"
)

func TestTheAddressRule(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: "93.184.216.34 198.18.0.7 2606:2800:220:1::1 ::ffff:93.184.216.34 64:ff9b::5db8:d822",
		false: `127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 192.168.1.1 169.254.169.254 100.100.100.200 168.63.129.16 224.0.0.1
			255.255.255.255 :: ::1 fe80::1%eth0 fd00:ec2::254 ff02::1 ::ffff:127.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:7f00:1::`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if isPublic(netip.MustParseAddr(address)) != want {
				t.Errorf("%s: public should be %t", address, want)
			}
		}
	}
}

func TestAnOutboundProxyIsUsedButIsNoWayAroundTheRule(t *testing.T) {
	var asked []string
	outbound := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { asked = append(asked, r.Host) }))
	defer outbound.Close()
	transport := newGuardedTransport([]string{"*.allowed.test"})
	transport.proxyFor = func(*url.URL) (*url.URL, error) { return url.Parse(outbound.URL) }

	for address, want := range map[string]error{"http://img.allowed.test/": nil, "http://127.0.0.1:1/": errNotPublic, "http://localhost:1/": errNotPublic} {
		reply, err := transport.RoundTrip(httptest.NewRequest(http.MethodGet, address, nil))
		if err == nil {
			reply.Body.Close()
		}
		if !errors.Is(err, want) {
			t.Errorf("%s: got %v", address, err)
		}
	}
	if len(asked) != 1 || asked[0] != "img.allowed.test" {
		t.Errorf("the outbound proxy was asked for %q", asked)
	}
}
