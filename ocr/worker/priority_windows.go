package worker

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

func startLowered(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.BELOW_NORMAL_PRIORITY_CLASS | windows.CREATE_NO_WINDOW}
	return cmd.Start()
}
