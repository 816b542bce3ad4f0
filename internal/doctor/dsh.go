package doctor

import (
	"context"
	"slices"

	"github.com/dsh-vision/dsh-vision/internal/agents"
	"github.com/dsh-vision/dsh-vision/internal/agents/dsh"
	"github.com/dsh-vision/dsh-vision/internal/setup"
	"github.com/dsh-vision/dsh-vision/settings"
	dshfiles "github.com/dsh-vision/dsh-vision/settings/dsh"
)

// checkDSH also returns the providers that it checked. The version is empty if it is not known.
func checkDSH(ctx context.Context, sources settings.Sources, s *settings.Settings, version string) ([]Check, []agents.Outcome) {
	a := agentCheck{dsh.Agent{Home: sources.Home, Version: version}, sources, s, Fault}
	othersConnected := len(setup.Others(sources.Home)) > 0
	if othersConnected {
		a.unconnected = Warning
	}
	if _, err := dsh.Connected(sources.Home, s.Listen); err != nil {
		return []Check{DSH.found(Fault, "DSH's files cannot be read: %s", err).remedy("Correct that file; until then DSH's models are not used as describers")}, nil
	}
	release, err := dshfiles.ReleaseOf(version)
	switch {
	case version == "" && sources.Home.IsUsed():
		return []Check{DSH.found(Note, "DSH's version is not known, so its list of models was not checked").remedy("Start DSH once")}, nil
	case version == "" && othersConnected:
		return nil, nil
	case version == "":
		return []Check{DSH.found(Note, "DSH was not found, and has not run in %s", sources.Home).remedy("To connect any agent, run `dsh-vision setup`")}, nil
	case err != nil:
		return []Check{DSH.found(Fault, "%s", err).remedy("Upgrade DSH")}, nil
	}
	plan, err := a.plan(ctx)
	if err != nil {
		return []Check{DSH.found(Warning, "DSH's list of models could not be checked: %s", err)}, nil
	}

	checks := a.checks(plan)
	if !slices.ContainsFunc(plan.Providers, func(o agents.Outcome) bool { return o.Now.Route != "" }) {
		return checks, nil
	}
	switch {
	case release.Unchecked():
		checks = append(checks, DSH.found(Warning, "DSH %s is newer than this dsh-vision knows, so the list that setup wrote may hide new models", version).
			remedy("Upgrade dsh-vision and run `dsh-vision setup` again, or add a missing model in DSH"))
	case slices.ContainsFunc(checks, func(c Check) bool { return c.Level != OK }):
	case plan.Diff() == "":
		checks = append(checks, DSH.found(OK, "Setup is up to date for DSH %s", version))
	default:
		checks = append(checks, DSH.found(Warning, "DSH's files are not as setup would leave them").remedy("See the difference with `dsh-vision setup --dry-run`"))
	}
	return checks, plan.Providers
}
