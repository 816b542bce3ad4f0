//go:build unix

package daemon

import "syscall"

// detached keeps DSH's Ctrl-C, and the closing of its terminal, from the server.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
