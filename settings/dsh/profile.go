package dsh

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/internal/yamledit"
)

const (
	// AccountProvider is the provider that DSH 0.2 uses for a signed-in account.
	AccountProvider = "deepseek-account"

	baseBundle     = "@deepseek-ai/dsh-base"
	desktopProfile = "desktop"
)

// shippedProfiles are built on baseBundle, unless their manifests say otherwise.
var shippedProfiles = []string{"web", "headless", desktopProfile, "acp", "sdk"}

// ProfileOf names the profile whose patch file this is, or is "" for any other file.
func ProfileOf(file string) string {
	if folder := filepath.Dir(file); IsPatchFile(file) && filepath.Base(filepath.Dir(folder)) == "profiles" {
		return filepath.Base(folder)
	}
	return ""
}

// hasPlainAdapter reports whether a profile's bundles leave llm-deepseek at its
// defaults. A row that setup adds would replace whatever a bundle has set.
func hasPlainAdapter(patchFile string) bool {
	folder := filepath.Dir(patchFile)
	bundles := readManifest(folder).Get("dsh.profile.bundles")
	if !bundles.Exists() {
		return slices.Contains(shippedProfiles, ProfileOf(patchFile))
	}
	hasBase := false
	for _, bundle := range bundles.Array() {
		hasBase = hasBase || bundle.Str == baseBundle
		if configuresDeepSeek(filepath.Join(folder, "node_modules", bundle.Str)) {
			return false
		}
	}
	return hasBase
}

// configuresDeepSeek looks into a bundle that the user has installed.
func configuresDeepSeek(bundle string) bool {
	return slices.ContainsFunc(readManifest(bundle).Get("dsh.bundle.patch").Array(), func(name gjson.Result) bool {
		text, _ := ReadFile(filepath.Join(bundle, name.Str)) // DSH skips a bundle that it cannot load
		patch, err := yamledit.Parse(text)
		return err == nil && Section(patch, DeepSeek) != nil
	})
}

func readManifest(folder string) gjson.Result {
	text, _ := os.ReadFile(filepath.Join(folder, "package.json")) // a missing one says nothing
	return gjson.ParseBytes(text)
}

// UnknownProfiles lists the patch files of the profiles for which only their
// bundles could say how they reach DeepSeek.
func (c Config) UnknownProfiles() []string {
	return slices.DeleteFunc(c.Home.profilePatchFiles(), func(profile string) bool {
		layers, enabled := c.layers(profile, DeepSeek)
		return len(layers) > 0 || !enabled || hasPlainAdapter(profile)
	})
}

// UsesAccount reports whether DSH is signed in to a DeepSeek account, or set to use one.
func (c Config) UsesAccount() bool {
	for _, doc := range c.Docs {
		if path := Section(doc, "agent-default-model"); path != nil && yamledit.Text(doc.Get(path...), "provider") == AccountProvider {
			return true
		}
	}
	text, _ := ReadFile(c.Home.credentialsFile()) // Credentials reports a file that cannot be read
	stored, err := yamledit.Parse(text)
	return err == nil && stored.Get("records", "deepseek-account-platform/default") != nil
}
