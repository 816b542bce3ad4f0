package backend

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// output runs a program and returns what it printed, even when it failed.
func output(command *exec.Cmd) ([]byte, error) {
	var printed, complaint cappedBuffer
	command.Stdout, command.Stderr, command.WaitDelay = &printed, &complaint, time.Second
	if err := command.Run(); err != nil {
		cause := cmp.Or(strings.TrimSpace(complaint.data.String()), err.Error())
		return printed.data.Bytes(), fmt.Errorf("%s: %s", filepath.Base(command.Path), cause)
	}
	return printed.data.Bytes(), nil
}

type cappedBuffer struct{ data bytes.Buffer }

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if b.data.Len()+len(p) > maxReplyBytes {
		return 0, io.ErrShortWrite
	}
	return b.data.Write(p)
}

// systemTool runs a program of Windows' System32 folder, from Windows or WSL.
func systemTool(ctx context.Context, relative string, args ...string) ([]byte, error) {
	program, err := exec.LookPath(filepath.Base(relative))
	if err != nil { // WSL can be told to keep Windows off PATH
		program, err = exec.LookPath("/mnt/c/Windows/System32/" + relative)
	}
	if err != nil {
		return nil, errors.New("this describer needs Windows or WSL, and " + filepath.Base(relative) + " was not found")
	}
	return output(exec.CommandContext(ctx, program, args...))
}

func powerShell(ctx context.Context, script string) ([]byte, error) {
	script = strings.Join(strings.Fields("[Console]::OutputEncoding = New-Object Text.UTF8Encoding $false; "+script), " ")
	return systemTool(ctx, "WindowsPowerShell/v1.0/powershell.exe", "-NoProfile", "-NonInteractive", "-Command", script)
}

// localPath returns a path in the form that this process can open: under WSL,
// C:\Users becomes /mnt/c/Users.
func localPath(ctx context.Context, path string) (string, error) {
	if runtime.GOOS == "windows" || !strings.Contains(path, `\`) && strings.Index(path, ":") != 1 {
		return path, nil
	}
	return wslPath(ctx, "-u", path)
}

// windowsPath returns a local path as Windows names it, with forward slashes.
func windowsPath(ctx context.Context, path string) (string, error) {
	if runtime.GOOS == "windows" {
		return filepath.ToSlash(path), nil
	}
	return wslPath(ctx, "-m", path)
}

func wslPath(ctx context.Context, direction, path string) (string, error) {
	printed, err := output(exec.CommandContext(ctx, "wslpath", direction, path))
	return strings.TrimRight(string(printed), "\r\n"), err
}
