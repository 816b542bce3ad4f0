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
		return []Check{DSH.found(Fault, "dsh_files_unreadable", "DSH's files cannot be read: %s", err).remedy("correct_dsh_file", "Correct that file; until then DSH's models are not used as describers")}, nil
	}
	release, err := dshfiles.ReleaseOf(version)
	switch {
	case version == "" && sources.Home.IsUsed():
		return []Check{DSH.found(Note, "dsh_version_unknown", "DSH's version is not known, so its list of models was not checked").remedy("start_dsh", "Start DSH once")}, nil
	case version == "" && othersConnected:
		return nil, nil
	case version == "":
		return []Check{DSH.found(Note, "dsh_not_found", "DSH was not found, and has not run in %s", sources.Home).remedy("connect_any_agent", "To connect any agent, run `dsh-vision setup`")}, nil
	case err != nil:
		return []Check{DSH.failed(Fault, err).remedy("upgrade_dsh", "Upgrade DSH")}, nil
	}
	plan, err := a.plan(ctx)
	if err != nil {
		return []Check{DSH.found(Warning, "dsh_models_unchecked", "DSH's list of models could not be checked: %s", err)}, nil
	}

	checks := a.checks(plan)
	if !slices.ContainsFunc(plan.Providers, func(o agents.Outcome) bool { return o.Now.Route != "" }) {
		return checks, nil
	}
	switch {
	case release.Unchecked():
		checks = append(checks, DSH.found(Warning, "dsh_too_new", "DSH %s is newer than this dsh-vision knows, so the list that setup wrote may hide new models", version).
			remedy("upgrade_self", "Upgrade dsh-vision and run `dsh-vision setup` again, or add a missing model in DSH"))
	case slices.ContainsFunc(checks, func(c Check) bool { return c.Level != OK }):
	case plan.Diff() == "":
		checks = append(checks, DSH.found(OK, "setup_current", "Setup is up to date for DSH %s", version))
	default:
		checks = append(checks, DSH.found(Warning, "setup_stale", "DSH's files are not as setup would leave them").remedy("see_dry_run", "See the difference with `dsh-vision setup --dry-run`"))
	}
	return checks, plan.Providers
}
