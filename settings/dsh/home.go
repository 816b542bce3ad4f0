// Package dsh reads the files of DSH, the DeepSeek Harness: its providers,
// their models and its credentials.
package dsh

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const patchName = "cordis.patch.yml"

// Home is the folder that DSH keeps its files in, $DSH_HOME.
type Home string

// FindHome returns the absolute path of DSH's home, resolved as DSH does it.
func FindHome() (Home, error) {
	path := os.Getenv("DSH_HOME")
	if strings.TrimSpace(path) == "" {
		path = "~/.dsh"
	}
	if path == "~" || strings.HasPrefix(path, "~/") || strings.HasPrefix(path, `~\`) {
		user, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("cannot find DSH's home (%w); set DSH_HOME", err)
		}
		path = filepath.Join(user, path[1:])
	}
	path, err := filepath.Abs(path)
	return Home(path), err
}

// Path returns the path of a file in the home.
func (h Home) Path(names ...string) string {
	return filepath.Join(string(h), filepath.Join(names...))
}

// SettingsFile is where DSH before 0.1.7 keeps the user's settings.
func (h Home) SettingsFile() string { return h.Path("settings.yaml") }

// PatchFile is the patch file that applies to every profile.
func (h Home) PatchFile() string { return h.Path(patchName) }

// Files lists the files that Providers and Credentials read, existing or not.
func (h Home) Files() []string {
	return append(h.ConfigFiles(), h.credentialsFile(), h.Path(".env"), h.manifestFile(), h.RecordFile())
}

// ConfigFiles lists the files that can configure a provider, existing or not.
func (h Home) ConfigFiles() []string {
	return append([]string{h.SettingsFile(), h.PatchFile()}, h.profilePatchFiles()...)
}

// profilePatchFiles lists the patch file of each profile: the two that DSH
// makes on first use, then the user's own.
func (h Home) profilePatchFiles() []string {
	files := []string{h.Path("profiles", "web", patchName), h.Path("profiles", "headless", patchName)}
	folders, _ := os.ReadDir(h.Path("profiles")) // absent until DSH first runs
	for _, folder := range folders {
		switch name := folder.Name(); {
		case name == "web", name == "headless", name == "node_modules", folder.Type().IsRegular():
		default:
			files = append(files, h.Path("profiles", name, patchName))
		}
	}
	return files
}

func (h Home) credentialsFile() string { return h.Path(".credentials.yaml") }

// manifestFile describes the last DSH before 0.1.7 that ran.
func (h Home) manifestFile() string {
	return h.Path("profiles", "node_modules", "@deepseek-ai", "dsh", "package.json")
}

// IsPatchFile reports whether path names a list of rows, rather than sections.
func IsPatchFile(path string) bool { return filepath.Base(path) == patchName }
