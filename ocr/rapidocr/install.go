package rapidocr

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// Version is the release of RapidOCR that serve.py is written for. Its package
// holds the models.
const Version = "3.10.0"

// InstallCommand is the command that calls [Install].
const InstallCommand = "dsh-vision ocr --install-rapidocr"

// Install makes a Python environment with RapidOCR in the engine's folder, in
// place of any that is there. It is the only part of OCR that uses the network.
func (e Engine) Install(ctx context.Context, progress io.Writer) error {
	system, err := findPython(ctx)
	if err != nil {
		return err
	}
	// A server that is running must never find half an environment.
	staged := Engine{Folder: e.Folder + ".new"}
	defer os.RemoveAll(staged.Folder)
	run := func(program string, args ...string) error {
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Stdout, cmd.Stderr = progress, progress
		return cmd.Run()
	}
	if err := os.MkdirAll(filepath.Dir(e.Folder), 0o700); err != nil {
		return err
	}
	if err := run(system, "-I", "-m", "venv", "--clear", staged.Folder); err != nil {
		return fmt.Errorf("making a Python environment: %w; on Debian and Ubuntu, first run: sudo apt install python3-venv", err)
	}
	if err := run(staged.python(), "-I", "-m", "pip", "install", "--disable-pip-version-check", "rapidocr=="+Version, "onnxruntime"); err != nil {
		return fmt.Errorf("installing RapidOCR with pip: %w; if PyPI is out of reach, set PIP_INDEX_URL to a mirror", err)
	}
	_, err = staged.Version(ctx)
	staged.Close()
	if err != nil {
		return err
	}
	e.Close()
	if err := os.RemoveAll(e.Folder); err != nil {
		return err
	}
	return os.Rename(staged.Folder, e.Folder)
}

// findPython runs each candidate, since Windows has a python3 that only opens its store.
func findPython(ctx context.Context) (string, error) {
	for _, name := range []string{"python3", "python", "py"} {
		if exec.CommandContext(ctx, name, "-I", "-c", "import sys; sys.exit(sys.version_info < (3, 9))").Run() == nil {
			return name, nil
		}
	}
	return "", errors.New("RapidOCR needs Python 3.9 or later on PATH; install it, and run this again")
}

func (e Engine) python() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(e.Folder, "Scripts", "python.exe")
	}
	return filepath.Join(e.Folder, "bin", "python")
}

// IsInstalled reports whether the folder holds an environment, sound or not.
func (e Engine) IsInstalled() bool {
	_, err := os.Lstat(e.python())
	return e.Folder != "" && err == nil
}
