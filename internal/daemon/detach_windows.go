package daemon

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// detached keeps DSH's Ctrl-C, and the closing of its console, from the server.
// A hidden console, rather than none, keeps OCR programs from opening windows.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}
