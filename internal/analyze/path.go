package analyze

import (
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// PathIn returns the path in a file: address, and any other text as it is.
func PathIn(text string) string {
	address, err := url.Parse(text)
	if err != nil || address.Scheme != "file" || address.Host != "" && address.Host != "localhost" {
		return text
	}
	if runtime.GOOS == "windows" {
		return filepath.FromSlash(strings.TrimPrefix(address.Path, "/"))
	}
	return address.Path
}

// OnDisk returns a path as it is spelled on the disk. A name that is not there stands
// for the only one that looks the same: macOS names screenshots with a narrow space, which nobody types.
func OnDisk(path string) string {
	dir, name := filepath.Split(path)
	if _, err := os.Lstat(path); err == nil || name == "" {
		return path
	}
	if dir != "" {
		dir = OnDisk(filepath.Clean(dir))
	}
	// A terminal escapes the spaces of a file that is dropped on it.
	typed := norm.NFKC.String(strings.ReplaceAll(name, `\ `, " "))
	entries, _ := os.ReadDir(filepath.Join(dir, ".")) // opening the path reports any error
	var alike []string
	for _, entry := range entries {
		if norm.NFKC.String(entry.Name()) == typed {
			alike = append(alike, entry.Name())
		}
	}
	if len(alike) != 1 {
		return path
	}
	return filepath.Join(dir, alike[0])
}
