package doctor

import (
	"os"
	"slices"
	"strings"

	"github.com/dsh-vision/dsh-vision/internal/daemon"
	"github.com/dsh-vision/dsh-vision/internal/setup"
	"github.com/dsh-vision/dsh-vision/settings"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

const (
	runSetup      = "Run `dsh-vision setup`"
	runSetupAgain = "Run `dsh-vision setup` again"
)

// checkDSH compares DSH's files with what setup would make of them now. The
// version is empty if it is not known.
func checkDSH(sources settings.Sources, s *settings.Settings, version string, problem error) []Check {
	entries, err := sources.Home.Entries(version)
	if err != nil {
		problem = err
	}
	if problem != nil {
		return []Check{DSH.found(Fault, "DSH's files cannot be read: %s", problem).remedy("Correct that file; until then DSH's models are not used as describers")}
	}
	_, noRecord := os.Stat(setup.RecordFile(sources.Home))
	written := dsh.Providers(entries)
	checks := checkRoutes(written, s)
	connected := len(checks) > 0
	switch {
	case !connected && version == "" && len(written) == 0:
		return []Check{DSH.found(Note, "DSH was not found, and has not run in %s", sources.Home).
			remedy("For DSH, run `dsh-vision setup`; any other agent needs only this server's address as its base URL")}
	case !connected && noRecord == nil:
		checks = append(checks, DSH.found(Fault, "None of DSH's providers points at %s", daemon.URL(s.Listen)).remedy(runSetupAgain))
	case !connected:
		checks = append(checks, DSH.found(Fault, "DSH is not connected, so its text-only models cannot take images").remedy(runSetup))
	}
	if _, err := os.Stat(setup.LinkPath(sources.Home)); err != nil && noRecord == nil {
		checks = append(checks, DSH.found(Fault, "DSH cannot start the server, because %s is gone", setup.LinkPath(sources.Home)).remedy(runSetupAgain))
	}
	if version == "" {
		return append(checks, DSH.found(Note, "DSH's version is not known, so its list of models was not checked").remedy("Start DSH once"))
	}
	release, err := dsh.ReleaseOf(version)
	if err != nil {
		return append(checks, DSH.found(Fault, "%s", err).remedy("Upgrade DSH"))
	}
	if !connected {
		return checks
	}
	return append(checks, checkModels(sources, s, release, written)...)
}

// checkRoutes has a check for each provider that points at this server.
func checkRoutes(written []dsh.Provider, s *settings.Settings) (checks []Check) {
	for _, provider := range written {
		name, _ := settings.RouteAt(provider.BaseURL, s.Listen)
		if name == "" {
			continue
		}
		check := DSH.found(Fault, "Points at the route %s, which does not exist", name).remedy(runSetupAgain)
		if route, ok := s.Routes[name]; ok {
			upstream, _, _ := strings.Cut(route.Upstream, "?")
			check = DSH.found(OK, "Connected, and passed on to %s", upstream)
		}
		if check = check.about(provider.Name); !slices.Contains(checks, check) {
			checks = append(checks, check)
		}
	}
	return checks
}

func checkModels(sources settings.Sources, s *settings.Settings, release dsh.Release, written []dsh.Provider) (checks []Check) {
	if release.Unchecked() {
		checks = append(checks, DSH.found(Warning, "DSH %s is newer than this dsh-vision knows, so the list that setup wrote may hide new models", release.Version).
			remedy("Upgrade dsh-vision and run `dsh-vision setup` again, or add a missing model in DSH"))
	}
	sources.Flags = nil // setup has none
	plan, err := setup.Connect(setup.Options{Sources: sources, Release: release, Executable: setup.LinkPath(sources.Home), Minimal: s.Tool.Minimal})
	if err != nil {
		return append(checks, DSH.found(Warning, "DSH's list of models could not be checked: %s", err))
	}
	for _, outcome := range plan.Providers {
		for _, check := range checkProvider(outcome, written, s, release) {
			if check = check.about(outcome.Provider); !slices.Contains(checks, check) {
				checks = append(checks, check)
			}
		}
	}
	switch {
	case len(checks) > 0:
	case plan.Empty():
		checks = append(checks, DSH.found(OK, "Setup is up to date for DSH %s", release.Version))
	default:
		checks = append(checks, DSH.found(Warning, "DSH's files are not as setup would leave them").remedy("See the difference with `dsh-vision setup --dry-run`"))
	}
	return checks
}

func checkProvider(wanted setup.Outcome, written []dsh.Provider, s *settings.Settings, release dsh.Release) (checks []Check) {
	here, takesImages := false, map[string]bool{}
	for _, provider := range written {
		if provider.Name == wanted.Provider {
			here = s.IsOwnAddress(provider.BaseURL)
			for _, model := range provider.Models {
				takesImages[model.ID] = model.Sees
			}
		}
	}
	var hidden, declared, undeclared []string
	for _, id := range slices.Concat(wanted.TextOnly, wanted.Seeing) {
		switch takes, listed := takesImages[id]; {
		case !listed:
			hidden = append(hidden, id)
		case !takes:
			undeclared = append(undeclared, id)
		case slices.Contains(wanted.TextOnly, id):
			declared = append(declared, id)
		}
	}
	switch {
	case wanted.Obstacle != "" && !here:
		return []Check{DSH.found(Warning, "Left alone by setup: %s", wanted.Obstacle).remedy("Do that, and run `dsh-vision setup` again")}
	case !here && len(declared) > 0:
		return []Check{DSH.found(Fault, "No longer points here, so images go straight to models that cannot take them: %s", someOf(declared)).remedy(runSetupAgain)}
	case len(undeclared) > 0:
		checks = append(checks, DSH.found(Warning, "DSH still refuses images for %s", someOf(undeclared)).remedy(runSetupAgain))
	}
	if len(hidden) > 0 && wanted.Provider == dsh.DeepSeekProvider {
		checks = append(checks, DSH.found(Warning, "The list that setup wrote hides these models of DSH %s: %s", release.Version, someOf(hidden)).remedy(runSetupAgain))
	}
	return checks
}

func someOf(models []string) string {
	const shown = 6
	if len(models) > shown {
		models = append(models[:shown:shown], "…")
	}
	return strings.Join(models, ", ")
}
