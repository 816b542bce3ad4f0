// Package trust makes the product trust the certificates that its agents do.
package trust

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"os"
	"sync"
)

// Variable names a file of further certificate authorities, for the agents that run on Node.js.
const Variable = "NODE_EXTRA_CA_CERTS"

type transport struct {
	plain  *http.Transport
	secure func() *http.Transport
}

// Transport returns base, trusting those authorities too. They are loaded for the
// first HTTPS request, since the system's own take longer to load than the server to start.
func Transport(base *http.Transport) http.RoundTripper {
	return transport{base, sync.OnceValue(func() *http.Transport {
		extra, err := os.ReadFile(os.Getenv(Variable))
		if err != nil {
			return base // Node.js goes on without them too
		}
		roots, err := x509.SystemCertPool()
		if err != nil {
			roots = x509.NewCertPool()
		}
		roots.AppendCertsFromPEM(extra)
		secure := base.Clone()
		secure.TLSClientConfig, secure.ForceAttemptHTTP2 = &tls.Config{RootCAs: roots}, true
		return secure
	})}
}

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Scheme == "https" {
		return t.secure().RoundTrip(r)
	}
	return t.plain.RoundTrip(r)
}
