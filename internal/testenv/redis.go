package testenv

import (
	"net"
	"os/exec"
	"strings"
	"testing"
)

// Redis is a real server on loopback that keeps its data across a restart.
type Redis struct {
	*Process
	URL     string
	command []string
}

// StartRedis starts redis-server, with any further arguments.
func StartRedis(t testing.TB, args ...string) *Redis {
	t.Helper()
	address := FreeAddress()
	host, port, _ := net.SplitHostPort(address)
	r := &Redis{URL: "redis://" + address, command: append([]string{
		Tool(t, "redis-server"), "--bind", host, "--port", port, "--dir", t.TempDir(), "--save", "", "--appendonly", "yes", "--appendfsync", "no",
	}, args...)}
	r.Restart(t)
	return r
}

// Restart starts the server again after Kill.
func (r *Redis) Restart(t testing.TB) {
	t.Helper()
	r.Process = Start(t, exec.Command(r.command[0], r.command[1:]...))
	Eventually(t, "Redis is up", func() bool {
		if r.Ended() {
			t.Fatal("Redis ended")
		}
		return strings.Contains(r.Output.String(), "Ready to accept connections")
	})
}
