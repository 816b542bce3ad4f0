package dsh

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/semver"
)

// ImportedSuffix is what DSH 0.1.7 adds to the name of settings.yaml, once it
// has copied the sections to a profile's patch file.
const ImportedSuffix = ".imported"

// NotedVersion is the part of setup's record that says which DSH it was run for.
type NotedVersion struct {
	Version string `json:"dshVersion"`
	// Layout is what LayoutVersion gave at the time.
	Layout string `json:"dshLayout,omitempty"`
}

// RecordFile is where setup keeps what it did to DSH.
func (h Home) RecordFile() string { return h.Path("dsh-vision", "setup.json") }

// Version returns DSH's version without running it, or "". What setup noted
// holds until the home shows that another DSH has run in it.
func (h Home) Version() string {
	var noted NotedVersion
	text, _ := ReadFile(h.RecordFile()) // setup reports a damaged record
	layout := h.LayoutVersion()
	if json.Unmarshal(text, &noted) == nil && (layout == "" || layout == noted.Layout) {
		return noted.Version
	}
	return layout
}

// LayoutVersion returns the version that the home's files point to, or "" if DSH
// has not run in it. From 0.1.7 on they name none, and the newest is assumed.
func (h Home) LayoutVersion() string {
	// Older versions link themselves here at boot, and newer ones leave that link behind.
	linked := readManifest(filepath.Dir(h.manifestFile())).Get("version").Str
	if release, _ := ReleaseOf(linked); release.ProfilePatches {
		return linked
	}
	hasRun := slices.ContainsFunc(h.profilePatchFiles(), func(file string) bool {
		return exists(filepath.Join(filepath.Dir(file), "package.json"))
	})
	upgraded := exists(h.SettingsFile()+ImportedSuffix) || exists(h.Path("profiles", desktopProfile))
	if upgraded && !exists(h.SettingsFile()) || hasRun && linked == "" {
		return newestRelease().Version
	}
	return linked
}

// InstalledVersion asks the dsh on PATH for its version. For those who start DSH
// through npx or as the Desktop app, it falls back on Version.
func (h Home) InstalledVersion(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	output, err := exec.CommandContext(ctx, "dsh", "--version").Output()
	if version := strings.TrimSpace(string(output)); err == nil && semver.IsValid("v"+version) {
		return version, nil
	}
	if version := h.Version(); version != "" {
		return version, nil
	}
	return "", errors.New(`cannot tell DSH's version: "dsh --version" gave none, and DSH has not run in ` + string(h))
}

// IsUsed reports whether the home holds any file of DSH's.
func (h Home) IsUsed() bool {
	return slices.ContainsFunc(h.ConfigFiles(), exists) || exists(h.Path("profiles"))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
