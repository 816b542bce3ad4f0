// Package daemon runs the server in the background, and finds and stops it.
package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"
)

// What a server says and serves, so that it can be found and stopped.
const (
	Name       = "dsh-vision"
	HealthPath = "/_vision/health"
	StopPath   = "/_vision/api/stop"
)

// Health is a server's answer at HealthPath.
type Health struct {
	Name    string    `json:"name"`
	Version string    `json:"version"`
	PID     int       `json:"pid"`
	Started time.Time `json:"started"`
	// Home is the DSH home whose settings it serves.
	Home string `json:"home"`
}

// The ways in which Probe finds no server.
var (
	ErrDown    = errors.New("nothing is listening")
	ErrForeign = errors.New("another program is listening")
)

// client goes straight to the address: no proxy, no redirect, no idle connection.
var client = &http.Client{
	Timeout:       3 * time.Second,
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// URL returns the address at which this machine reaches a server that listens on listen.
func URL(listen string) string {
	if host, port, err := net.SplitHostPort(listen); err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		listen = net.JoinHostPort("127.0.0.1", port)
	}
	return "http://" + listen
}

// Probe asks the server on listen who it is. If there is none, the error wraps
// ErrDown or ErrForeign.
func Probe(ctx context.Context, listen string) (Health, error) {
	reply, err := call(ctx, http.MethodGet, listen, HealthPath)
	var network *net.OpError
	switch {
	case ctx.Err() != nil:
		return Health{}, ctx.Err()
	case errors.As(err, &network) && network.Op == "dial":
		return Health{}, fmt.Errorf("%w on %s", ErrDown, listen)
	}
	var health Health
	if err != nil || json.Unmarshal(reply, &health) != nil || health.Name != Name {
		return Health{}, fmt.Errorf("%w on %s", ErrForeign, listen)
	}
	return health, nil
}

func call(ctx context.Context, method, listen, path string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, URL(listen)+path, nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("%s answered %s", request.URL, response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, 1<<16))
}
