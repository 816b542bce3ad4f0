// Package testenv gives tests the real tools and the fixtures that they need.
package testenv

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
)

// Tool returns the path of a program. Without it the test is skipped, except
// in CI, where a skipped test would hide a broken install step.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name+" is not on PATH")
	}
	return path
}

// Missing ends a test that lacks something: it skips, or in CI it fails.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// Path returns the absolute path of a file in the repository.
func Path(name string) string {
	_, source, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(source), "..", "..", filepath.FromSlash(name))
}

// Fixture returns the contents of a file in the repository's testdata folder.
func Fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(Path("testdata/" + name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// FileHolding returns the name of a file below a folder that holds any of some texts, or "".
func FileHolding(t testing.TB, folder string, texts ...string) (name string) {
	t.Helper()
	err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(path) // it may be a folder, or gone by now
		if slices.ContainsFunc(texts, func(text string) bool { return bytes.Contains(data, []byte(text)) }) {
			name = filepath.Base(path)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return name
}
