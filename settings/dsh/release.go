package dsh

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	"golang.org/x/mod/semver"

	"github.com/dsh-vision/dsh-vision/internal/message"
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
	// RefusesLargeImages: it rejects a large attachment, which later versions shrink.
	RefusesLargeImages bool `yaml:"refusesLargeImages"`
	// StoredKeysFirst: a key in the credentials file outranks an exported one.
	StoredKeysFirst bool `yaml:"storedKeysFirst"`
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
	return Release{}, message.Errorf("dsh_too_old", "DSH %s cannot send images; upgrade it to %s or later", version, releases()[0].Since)
}

// newestRelease is the latest that is known here, by the number of its final version.
func newestRelease() Release {
	release := releases()[len(releases())-1]
	release.Version, _, _ = strings.Cut(release.Since, "-")
	return release
}

// Unchecked reports whether the version is of a later series than any known here.
func (r Release) Unchecked() bool {
	return semver.Compare(semver.MajorMinor("v"+r.Version), semver.MajorMinor("v"+newestRelease().Version)) > 0
}
