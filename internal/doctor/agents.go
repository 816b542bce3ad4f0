package doctor

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/dsh-vision/dsh-vision/internal/agents"
	"github.com/dsh-vision/dsh-vision/settings"
)

// agentCheck compares one agent's files with what setup would make of them now.
type agentCheck struct {
	agents.Agent
	sources  settings.Sources
	settings *settings.Settings
	// unconnected is how much it matters if the agent is not connected at all.
	unconnected Level
}

func (a agentCheck) plan(ctx context.Context) (*agents.Plan, error) {
	options := agents.Options{Sources: a.sources}
	options.Sources.Flags = nil // setup has none
	if recorded := a.Recorded(); recorded != nil {
		options.Recorded = *recorded
	}
	options.Minimal = options.Minimal || a.settings.Tool.Minimal && a.topic() == DSH
	return a.Connect(ctx, options)
}

func (a agentCheck) topic() Topic {
	if a.Name() == "dsh" {
		return DSH
	}
	return Agents
}

// mend adds the remedy of running setup.
func (a agentCheck) mend(check Check) Check {
	return check.remedy("run_setup", "Run `dsh-vision setup %s`", a.Name())
}

// checks has a check for each provider that matters, and one for the agent if
// that is not all there is to say.
func (a agentCheck) checks(plan *agents.Plan) (checks []Check) {
	connected, needed := false, false
	for _, outcome := range plan.Providers {
		connected, needed = connected || outcome.Now.Route != "", needed || outcome.Route != ""
	}
	for _, outcome := range plan.Providers {
		subject := outcome.Label()
		if a.topic() == Agents {
			subject = a.Title() + ", " + subject
		}
		for _, check := range a.checkProvider(outcome, connected) {
			checks = append(checks, check.about(subject))
		}
	}
	program := agents.ProgramPath(a.sources.Home)
	switch _, gone := os.Stat(program); {
	case !connected && needed && !slices.ContainsFunc(checks, isFault):
		checks = append(checks, a.mend(a.topic().found(a.unconnected, "agent_unconnected", "%s is not connected, so its text-only models cannot take images", a.Title())))
	case a.Recorded() == nil || !connected:
	case gone != nil:
		checks = append(checks, a.mend(a.topic().found(Fault, "program_gone", "%s cannot start the server, because %s is gone", a.Title(), program)))
	case !plan.StartsServer:
		checks = append(checks, a.mend(a.topic().found(Fault, "tool_gone", "%s no longer has the tool, which is what starts the server", a.Title())))
	}
	return checks
}

func isFault(check Check) bool { return check.Level == Fault }

// checkProvider leaves a provider that is merely not connected to the agent's own
// check, unless the agent has others that are.
func (a agentCheck) checkProvider(outcome agents.Outcome, othersConnected bool) []Check {
	topic, now := a.topic(), outcome.Now
	route, exists := a.settings.Routes[now.Route]
	switch {
	case now.Route != "" && !exists:
		return []Check{a.mend(topic.found(Fault, "route_gone", "Points at the route %s, which does not exist", now.Route))}
	case now.Route != "":
	case outcome.NoNeed != nil && topic == Agents:
		return []Check{topic.found(Note, "left_alone", "Left alone by setup: %s", outcome.NoNeed)}
	case outcome.Obstacle != nil:
		return []Check{topic.found(Warning, "left_alone", "Left alone by setup: %s", outcome.Obstacle).remedy("then_run_setup", "Do that, and run `dsh-vision setup %s`", a.Name())}
	case now.Bypassed:
		return []Check{a.mend(topic.found(Fault, "proxy_bypassed", "Bypasses the proxy, so images go straight to %s", outcome.Upstream))}
	case outcome.Route != "" && othersConnected:
		return []Check{a.mend(topic.found(Warning, "provider_unconnected", "Not connected, so its text-only models cannot take images"))}
	default:
		return nil
	}
	upstream, _, _ := strings.Cut(route.Upstream, "?")
	checks := []Check{topic.found(OK, "connected", "Connected, and passed on to %s", upstream)}
	if len(now.Undeclared) > 0 {
		checks = append(checks, a.mend(topic.found(Warning, "still_refuses", "%s still refuses images for %s", a.Title(), agents.SomeOf(now.Undeclared))))
	}
	if len(now.Hidden) > 0 {
		checks = append(checks, a.mend(topic.found(Warning, "models_hidden", "The list that setup wrote hides these models of DSH's: %s", agents.SomeOf(now.Hidden))))
	}
	return checks
}

// checkOthers checks agents other than DSH.
func checkOthers[A agents.Agent](ctx context.Context, others []A, sources settings.Sources, s *settings.Settings) (checks []Check) {
	for _, agent := range others {
		a := agentCheck{agent, sources, s, Warning}
		plan, err := a.plan(ctx)
		if err == nil {
			checks = append(checks, a.checks(plan)...)
			continue
		}
		level := Warning
		if agent.Recorded() != nil {
			level = Fault
		}
		checks = append(checks, Agents.found(level, "agent_files_unreadable", "Its files cannot be read: %s", err).about(agent.Title()).remedy("correct_file", "Correct that file"))
	}
	return checks
}
