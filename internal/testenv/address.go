package testenv

import (
	"fmt"
	"math/rand/v2"
	"net"
	"sync/atomic"
)

// The system gives out ports from 32768 up, so one of those could go to another
// server before its test listens on it.
const firstPort, ports = 20_000, 12_000

var (
	portOffset = rand.IntN(ports) // packages are tested side by side
	portsTaken atomic.Int32
)

// FreeAddress returns a loopback address at which nothing listens, and another each time.
func FreeAddress() string {
	for range ports {
		address := fmt.Sprintf("127.0.0.1:%d", firstPort+(portOffset+int(portsTaken.Add(1)))%ports)
		if listener, err := net.Listen("tcp", address); err == nil && listener.Close() == nil {
			return address
		}
	}
	panic("no loopback port is free")
}
