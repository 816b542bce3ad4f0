//go:build unix

package document

import (
	"os/exec"
	"syscall"
)

// cancelWithChildren ends the whole process group, since soffice is only a launcher.
func cancelWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
