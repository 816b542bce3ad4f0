package document

import (
	"os/exec"
	"strconv"
	"time"
)

// cancelWithChildren ends the whole process tree, since soffice is only a launcher.
func cancelWithChildren(cmd *exec.Cmd) {
	cmd.WaitDelay = time.Second
	cmd.Cancel = func() error { return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() }
}
