//go:build unix

package daemon

import (
	"os"
	"os/exec"
	"syscall"
)

// detached runs the server in a session of its own, away from the agent's Ctrl-C
// and its terminal. A shell stands between them until release, because OpenCode
// ends every descendant of an MCP server when it exits.
func detached(command []string) *exec.Cmd {
	launcher := exec.Command("/bin/sh", append([]string{"-c", `"$@" & wait $!`, "sh"}, command...)...)
	launcher.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return launcher
}

// release leaves the server to itself, and reports whether it is the one with that pid.
func release(launcher *os.Process, pid int) bool {
	group, err := syscall.Getpgid(pid)
	_ = launcher.Kill() // it has ended already if the server has
	return err == nil && group == launcher.Pid
}

// abort ends a server that has not been released.
func abort(launcher *os.Process) { _ = syscall.Kill(-launcher.Pid, syscall.SIGKILL) }
