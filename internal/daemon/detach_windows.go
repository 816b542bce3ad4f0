package daemon

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// detached keeps the agent's Ctrl-C, and the closing of its console, from the server.
// A hidden console, rather than none, keeps OCR programs from opening windows.
func detached(command []string) *exec.Cmd {
	server := exec.Command(command[0], command[1:]...)
	server.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
	return server
}

// release reports whether the server is the one with that pid.
func release(server *os.Process, pid int) bool { return server.Pid == pid }

// abort ends a server that did not come up.
func abort(server *os.Process) { _ = server.Kill() }
