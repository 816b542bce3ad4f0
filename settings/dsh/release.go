package dsh

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v3"
	"golang.org/x/mod/semver"
)

// Release is what a version of DSH does where its files say nothing. The zero
// value stands for an unknown version, and has no default models.
type Release struct {
	Version string `yaml:"-"`
	Since   string `yaml:"since"`
	// Messages: llm-deepseek speaks Anthropic Messages, not Chat Completions.
	Messages bool `yaml:"messages"`
	// ProfilePatches: settings are kept in each profile's patch file.
	ProfilePatches bool `yaml:"profilePatches"`
	// SameCatalog: its pi-ai has exactly the models of catalog.json.
	SameCatalog bool `yaml:"sameCatalog"`
	// Models is llm-deepseek's list when the user has none.
	Models yaml.Node `yaml:"models"`
}

//go:embed releases.yaml
var releasesYAML []byte

var releases = sync.OnceValue(func() (all []Release) {
	if err := yaml.Unmarshal(releasesYAML, &all); err != nil {
		panic(err)
	}
	return all
})

// ReleaseOf returns what is known of a version, such as "0.1.1-rc.2".
func ReleaseOf(version string) (Release, error) {
	version = strings.TrimPrefix(version, "v")
	if !semver.IsValid("v" + version) {
		return Release{}, fmt.Errorf("%q is not a version of DSH; give one such as 0.1.1-rc.2", version)
	}
	for _, release := range slices.Backward(releases()) {
		if semver.Compare("v"+version, "v"+release.Since) >= 0 {
			release.Version = version
			return release, nil
		}
	}
	return Release{}, fmt.Errorf("DSH %s cannot send images; upgrade it to %s or later", version, releases()[0].Since)
}

// Unchecked reports whether the version is of a later series than any known here.
func (r Release) Unchecked() bool {
	newest, _, _ := strings.Cut(releases()[len(releases())-1].Since, "-")
	return semver.Compare("v"+r.Version, "v"+newest) > 0
}

// LastVersion returns the version of the DSH that last ran in this home, or "".
func (h Home) LastVersion() string {
	var manifest struct{ Version string }
	text, err := os.ReadFile(h.manifestFile())
	if err != nil || json.Unmarshal(text, &manifest) != nil {
		return ""
	}
	return manifest.Version
}

// InstalledVersion asks the dsh on PATH for its version. For those who start
// DSH through npx, it falls back on the one that last ran.
func (h Home) InstalledVersion(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	output, err := exec.CommandContext(ctx, "dsh", "--version").Output()
	if version := strings.TrimSpace(string(output)); err == nil && semver.IsValid("v"+version) {
		return version, nil
	}
	if version := h.LastVersion(); version != "" {
		return version, nil
	}
	return "", errors.New(`cannot tell DSH's version: "dsh --version" gave none, and DSH has not run in ` + string(h))
}
