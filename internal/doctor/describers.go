package doctor

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/app"
	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/settings"
)

// testDescribers has each describer that can be asked outside a request read the test image.
func testDescribers(ctx context.Context, snapshot *app.Snapshot) {
	var running sync.WaitGroup
	for _, model := range snapshot.Chain.RoutePlan("").Models(ctx) {
		running.Go(func() { snapshot.Chain.TestVision(ctx, model) })
	}
	running.Wait()
}

// checkDescribers has a check for each describer that any route may use.
func checkDescribers(snapshot *app.Snapshot, outlooks []describe.Outlook) (checks []Check) {
	plan := snapshot.Chain.RoutePlan("")
	for _, model := range modelsOf(outlooks) {
		check := checkModel(model.Health, plan.Specified)
		if model.AgentsKey {
			check = check.withText(message.New("with_agents_key", "With the agent's own key, on the route %s: %s", model.route, check.TextMessage))
		}
		if keyless := plan.Keyless(); model.AgentsKey && check.Remedy == "" && keyless != nil && model.route == settings.DefaultRoute {
			check = check.withRemedy(keyless.Remedy)
		}
		if check.Level == Fault && plan.Discovers {
			check.Level = Warning // the user did not choose it, and may not miss it
		}
		checks = append(checks, check.Of(model.Describer))
	}
	if plan.Specified {
		return checks
	}
	return append(checks, withoutModels(checks, plan.Discovers)...)
}

type routeModel struct {
	chain.Health
	route string
}

// modelsOf lists each describer once, in auto mode's order, as the route that used it last has found it.
func modelsOf(outlooks []describe.Outlook) (models []routeModel) {
	for _, outlook := range slices.Backward(outlooks) { // those that can be tested come first
		for _, model := range outlook.Models {
			known := slices.IndexFunc(models, func(other routeModel) bool {
				return other.ID == model.ID || model.AgentsKey && model.Last.At.IsZero() && other.Source() == model.Source()
			})
			switch {
			case known < 0:
				models = append(models, routeModel{model, outlook.Route})
			case model.Last.At.After(models[known].Last.At):
				models[known] = routeModel{model, outlook.Route}
			}
		}
	}
	isOllama := func(model routeModel) bool { return model.Origin == chain.FromOllama }
	if at := slices.IndexFunc(models, isOllama); at >= 0 {
		models = slices.Concat(models[:at], models[at+1:], models[at:at+1])
	}
	return models
}

func checkModel(model chain.Health, specified bool) Check {
	last := model.Last
	switch {
	case model.Unusable != nil:
		return failed(model.Unusable)
	case model.Skipped != nil:
		return Describers.found(Fault, "passed_over", "Passed over for now: %s", model.Skipped.LastingCause()).withRemedy(model.Skipped.Remedy)
	case last.Test:
		return VisionTest(last)
	case describe.IsFailing(model):
		level := Warning
		if specified {
			level = Fault
		}
		return Describers.found(level, "last_call_failed", "Its last call failed: %s", last.Failure.LastingCause()).withRemedy(last.Failure.Remedy)
	case model.Answered:
		return Describers.found(OK, "answering", "Answering")
	}
	return Describers.found(Note, "not_asked", "Not asked yet")
}

// ConnectionTest words the result of chain.Chain.TestConnection.
func ConnectionTest(result chain.Result) Check {
	if result.Failure != nil {
		return failed(result.Failure)
	}
	return Describers.found(OK, "text_answered", "Answered a text in %s", result.Took.Round(time.Millisecond))
}

// VisionTest words the result of chain.Chain.TestVision.
func VisionTest(result chain.Result) Check {
	if result.Failure != nil {
		return failed(result.Failure)
	}
	return Describers.found(OK, "test_image_read", "Read the test image in %s", result.Took.Round(time.Millisecond))
}

func failed(failure *chain.Failure) Check {
	return Describers.found(Fault, "check_failed", "Failed: %s", failure.Cause).withRemedy(failure.Remedy)
}

// Of makes the check one about a describer.
func (c Check) Of(model chain.Describer) Check {
	c.Subject, c.Address = model.Name, model.Place()
	return c
}

// withoutModels says so if auto mode has no model that works.
func withoutModels(models []Check, discovers bool) []Check {
	add := message.New("add_model", "Add a vision model in the console's settings, or under `describers`")
	switch {
	case len(models) == 0 && discovers:
		return []Check{Describers.found(Warning, "none_found", "No vision model was found, so OCR reads only the text of each image").withRemedy(add)}
	case len(models) == 0:
		return []Check{Describers.found(Note, "list_empty", "The list of describers is empty, so OCR reads the text of each image, on this machine")}
	case discovers && !slices.ContainsFunc(models, func(c Check) bool { return c.Level != Warning }):
		return []Check{Describers.found(Fault, "none_working", "None of the vision models that were found is working").withRemedy(add)}
	}
	return nil
}
