package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dsh-vision/dsh-vision/internal/agents"
	"github.com/dsh-vision/dsh-vision/internal/app"
	"github.com/dsh-vision/dsh-vision/internal/catalog"
	"github.com/dsh-vision/dsh-vision/internal/daemon"
	"github.com/dsh-vision/dsh-vision/internal/discovery"
	"github.com/dsh-vision/dsh-vision/internal/setup"
	"github.com/dsh-vision/dsh-vision/settings"
)

func printProviders(out io.Writer, agent agents.Agent, plan *agents.Plan) {
	fmt.Fprintf(out, "%s in %s\n", strings.TrimSpace(agent.Title()+" "+plan.Version), agent.Folder())
	if len(plan.Providers) == 0 {
		fmt.Fprintln(out, "\nIts own settings name no model. Choose one in it, and run setup again.")
	}
	for _, outcome := range plan.Providers {
		fmt.Fprintf(out, "\n%s (%s)\n", outcome.Label(), outcome.File)
		switch {
		case outcome.Obstacle != nil:
			fmt.Fprintf(out, "  left alone: %s, and run setup again\n", outcome.Obstacle)
		case outcome.NoNeed != nil:
			fmt.Fprintf(out, "  left alone: %s\n", outcome.NoNeed)
		default:
			fmt.Fprintf(out, "  %s -> %s\n", outcome.URL, outcome.Upstream)
		}
		if outcome.Route != "" && len(outcome.TextOnly) > 0 {
			fmt.Fprintf(out, "  gets descriptions: %s\n", agents.SomeOf(outcome.TextOnly))
		}
		if outcome.Route != "" && len(outcome.Seeing) > 0 {
			fmt.Fprintf(out, "  gets real images: %s\n", agents.SomeOf(outcome.Seeing))
		} else if outcome.Route != "" && !(settings.Route{Upstream: outcome.Upstream}).IsDeepSeek() {
			fmt.Fprintf(out, "  a model that sees keeps its images once it is under routes.%s.sees\n", outcome.Route)
		}
		if len(outcome.Unknown) > 0 {
			fmt.Fprintf(out, "  not known to see or not: %s; give each \"input: [text]\" or \"input: [text, image]\", and run setup again\n", agents.SomeOf(outcome.Unknown))
		}
	}
}

func printStillConnected(out io.Writer, sources settings.Sources) {
	for _, agent := range setup.Connected(sources.Home) {
		fmt.Fprintf(out, "%s in %s is still connected.\n", agent.Title(), agent.Folder())
	}
}

// conclude says what to do next, and who will describe on each of the agent's routes.
func (r *setupRun) conclude(agent agents.Agent, plan *agents.Plan) error {
	var routed []agents.Outcome
	for _, outcome := range plan.Providers {
		if outcome.Route != "" && !slices.ContainsFunc(routed, func(other agents.Outcome) bool { return other.Route == outcome.Route }) {
			routed = append(routed, outcome)
		}
	}
	if len(routed) == 0 {
		if len(plan.Providers) == 0 || slices.ContainsFunc(plan.Providers, func(o agents.Outcome) bool { return o.Obstacle != nil && o.Now.Route == "" }) {
			return fmt.Errorf("%s was not connected, for the reason above", agent.Title())
		}
		return nil
	}
	fmt.Fprintf(r.out, "\nStart %s as always, or restart it if it is open; it starts the server.\nTo disconnect: dsh-vision setup %s --undo\n", agent.Title(), agent.Name())

	a, err := openApp(r.cmd)
	if err != nil {
		return fmt.Errorf("%s is connected, but the server will not start: %w", agent.Title(), err)
	}
	defer a.Close()
	for _, outcome := range routed {
		if onlyOCR := r.printDescribers(a.Current(), outcome); onlyOCR {
			if err := r.offerVisionModel(a, outcome); err != nil {
				return err
			}
		}
	}
	return nil
}

// printDescribers reports whether the route is left with OCR, though the user did not ask for that.
func (r *setupRun) printDescribers(snapshot *app.Snapshot, outcome agents.Outcome) (onlyOCR bool) {
	lines, onlyOCR := discovery.ExplainRoute(r.cmd.Context(), snapshot.Chain, outcome.Route, snapshot.OCR.InUse(r.cmd.Context()))
	fmt.Fprintf(r.out, "\nImages go to the first of these that answers, for %s:\n", outcome.Upstream)
	for i, line := range lines {
		fmt.Fprintf(r.out, "  %d. %s\n", i+1, line)
	}
	return onlyOCR
}

func (r *setupRun) offerVisionModel(a *app.App, outcome agents.Outcome) error {
	fmt.Fprintln(r.out, "\nOCR reads only the text in an image.")
	if service, _ := catalog.At(outcome.Upstream); service.Model != "" {
		fmt.Fprintf(r.out, "%s has a vision model, %s, which can describe with the key that the agent sends.\n", service.Label, service.Model)
		// --yes agrees to the change that was shown, and not to calls that may cost money.
		if !r.yes && r.confirm("Use it?") {
			if err := setup.AddSeeingModel(r.cmd.Context(), r.sources, outcome.Route, service.Model); err != nil {
				return err
			}
			_ = a.Reload() // the edit has been checked
			r.printDescribers(a.Current(), outcome)
			return nil
		}
		fmt.Fprintf(r.out, "To use it, run setup without --yes, or add \"sees: [%s]\" to the route %s in %s.\n", service.Model, outcome.Route, r.sources.File())
	}
	fmt.Fprintf(r.out, "To add any vision model, start the agent and open %s/_vision/, or list it under \"describers\" in %s.\n",
		daemon.URL(a.Current().Settings.Listen), r.sources.File())
	return nil
}
