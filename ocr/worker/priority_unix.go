//go:build unix

package worker

import (
	"os/exec"
	"syscall"
)

const niceness = 10

func startLowered(cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	// This fails if the program is lower already, or has ended.
	_ = syscall.Setpriority(syscall.PRIO_PROCESS, cmd.Process.Pid, niceness)
	return nil
}
