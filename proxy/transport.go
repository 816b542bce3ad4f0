package proxy

import (
	"context"
	"io"
	"net"
	"net/http"

	"github.com/dsh-vision/dsh-vision/internal/trust"
)

// transport reaches every provider, through the proxy that the environment names.
var transport = func() http.RoundTripper {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.MaxIdleConns, t.MaxIdleConnsPerHost = 512, 256
	t.ReadBufferSize = replyBufferSize
	t.DisableCompression = true // what the client asked for is between it and the provider
	dial := t.DialContext
	t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return providerConn{conn.(*net.TCPConn)}, nil
	}
	return trust.Transport(t)
}()

// providerConn sends a body in a few large writes. Left alone, net/http makes a
// 32 KiB buffer for every request, and a system call for each fill of it.
type providerConn struct{ *net.TCPConn }

func (c providerConn) ReadFrom(body io.Reader) (int64, error) {
	const size = 256 << 10
	buffer := takeBuffer(size)[:size]
	defer returnBuffer(buffer)
	return io.CopyBuffer(struct{ io.Writer }{c.TCPConn}, body, buffer)
}
