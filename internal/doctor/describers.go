package doctor

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/app"
	"github.com/dsh-vision/dsh-vision/settings"
)

// checkDescribers has a check for each describer that the mode allows, in order.
func (d *Doctor) checkDescribers(ctx context.Context, snapshot *app.Snapshot, thorough bool) []Check {
	plan := snapshot.Chain.Plan(chain.Caller{})
	models := plan.Models(ctx)
	if thorough {
		var running sync.WaitGroup
		for _, model := range models {
			running.Go(func() { d.TestVision(ctx, snapshot, model) })
		}
		running.Wait()
	}

	var checks, ofOllama []Check
	for _, model := range models {
		check := d.standing(snapshot.Chain, plan, model)
		if check.Level == Fault && plan.Discovers {
			check.Level = Warning // the user did not choose it, and may not miss it
		}
		if model.Origin == chain.FromOllama {
			ofOllama = append(ofOllama, check)
		} else {
			checks = append(checks, check)
		}
	}
	if plan.Discovers {
		checks = append(checks, ofRoutes(snapshot, models, plan.Keyless())...)
	}
	checks = append(checks, ofOllama...)
	if plan.Specified {
		return checks
	}
	return append(checks, withoutModels(checks, plan.Discovers)...)
}

// standing prefers the latest test, unless real calls have told more since.
func (d *Doctor) standing(of *chain.Chain, plan chain.Plan, model chain.Describer) Check {
	health := plan.Health(model)
	if tested, ok := d.trials.get(of, model); ok && tested.health.Failure == health.Failure && tested.health.Answered == health.Answered {
		return tested.check
	}
	check := Describers.found(Note, "Not asked yet")
	switch {
	case model.Unusable != nil:
		check = failed(model.Unusable)
	case health.Skipped:
		check = Describers.found(Fault, "Passed over for now: %s", health.Failure.Cause).remedy("%s", health.Failure.Remedy)
	case health.Failure != nil:
		check = Describers.found(Warning, "Its last call failed: %s", health.Failure.Cause).remedy("%s", health.Failure.Remedy)
	case health.Answered:
		check = Describers.found(OK, "Answering")
	}
	return check.of(model)
}

func (c Check) of(model chain.Describer) Check {
	c.Subject, c.Address = model.Name, cmp.Or(model.Address(), model.Config.API)
	return c
}

// ofRoutes lists the models that only a request can reach, with its own key.
func ofRoutes(snapshot *app.Snapshot, known []chain.Describer, keyless *chain.Failure) (checks []Check) {
	for route, model := range snapshot.OfRoutes() {
		if !slices.ContainsFunc(known, func(other chain.Describer) bool { return other.Source() == model.Source() }) {
			check := Describers.found(Note, "Asked with the agent's own key on the route %s, so it cannot be tested from here", route)
			if keyless != nil && route == settings.DefaultRoute {
				check = check.remedy("%s", keyless.Remedy)
			}
			checks = append(checks, check.of(model))
		}
	}
	return checks
}

// withoutModels says so if auto mode is left with OCR alone.
func withoutModels(models []Check, discovers bool) []Check {
	const add = "Add a vision model in the console's settings, or under `describers`"
	switch {
	case len(models) == 0 && discovers:
		return []Check{Describers.found(Warning, "No vision model was found, so OCR reads only the text of each image").remedy(add)}
	case len(models) == 0:
		return []Check{Describers.found(Note, "The list of describers is empty, so OCR reads the text of each image, on this machine")}
	case discovers && !slices.ContainsFunc(models, func(c Check) bool { return c.Level != Warning }):
		return []Check{Describers.found(Fault, "No vision model is working, so OCR reads only the text of each image").remedy(add)}
	}
	return nil
}
