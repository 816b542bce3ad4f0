package dsh

import (
	"slices"

	"github.com/dsh-vision/dsh-vision/internal/agents"
	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/settings"
	dshfiles "github.com/dsh-vision/dsh-vision/settings/dsh"
)

// standing compares a provider as it is on the disk with what setup wants of it.
func (c *connector) standing(wanted agents.Outcome) agents.Standing {
	var now agents.Standing
	i := slices.IndexFunc(c.onDisk, func(e dshfiles.Entry) bool { return e.Name == wanted.Provider && e.File == wanted.File })
	if i < 0 { // DSH has moved it since, or setup's edit is all that a file says of it
		i = slices.IndexFunc(c.onDisk, func(e dshfiles.Entry) bool { return e.Name == wanted.Provider })
	}
	if i < 0 || len(c.onDisk[i].Offers) == 0 {
		return now
	}
	offers := c.onDisk[i].Offers
	now.Route, _ = settings.RouteAt(offers[0].BaseURL, c.next.Listen)
	if wanted.Route == "" {
		return now
	}
	for _, id := range slices.Concat(wanted.TextOnly, wanted.Seeing) {
		switch j := slices.IndexFunc(offers, func(o dshfiles.Offer) bool { return o.ID == id }); {
		case j < 0:
			now.Hidden = append(now.Hidden, id)
		case !offers[j].Sees:
			now.Undeclared = append(now.Undeclared, id)
		case now.Route == "" && slices.Contains(wanted.TextOnly, id):
			now.Bypassed = true
		}
	}
	return now
}

// leftOut names what DSH uses and setup cannot connect, though it is no entry of a file.
func (c *connector) leftOut() []agents.Outcome {
	var outcomes []agents.Outcome
	for _, profile := range c.UnknownProfiles() {
		outcomes = append(outcomes, agents.Outcome{
			Provider: dshfiles.DeepSeekProvider, Profile: dshfiles.ProfileOf(profile), File: profile,
			Obstacle: message.Errorf("bundles_decide", `its bundles decide how it reaches DeepSeek; give the profile a row "llm-deepseek" with its whole "config"`),
		})
	}
	if c.UsesAccount() {
		outcomes = append(outcomes, agents.Outcome{
			Provider: dshfiles.AccountProvider, File: string(c.Home),
			Obstacle: message.Errorf("dsh_account", "DSH sends an account's sign-in only to DeepSeek itself, so the account's text-only models cannot take images; "+
				"choose deepseek-flash there, which sees, or add an API key under Settings > Models and choose a model of %s", dshfiles.DeepSeekProvider),
		})
	}
	return outcomes
}

// warnings says when connecting would change nothing for the user.
func (c *connector) warnings(entries []dshfiles.Entry) []string {
	var warnings []string
	if c.release.Unchecked() {
		warnings = append(warnings, "This DSH is newer than dsh-vision knows. If a default model goes missing, add it to DSH's list.")
	}
	keys, _ := settings.LoadKeys(c.Home) // the server reports a file that cannot be read
	hasKey := slices.ContainsFunc(entries, func(entry dshfiles.Entry) bool {
		key, _ := keys.Lookup(entry.APIKeyEnv)
		return key != ""
	})
	if !hasKey && c.UsesAccount() {
		warnings = append(warnings, "DSH is signed in to an account and has no API key, so none of your conversations will use the proxy yet. "+
			"Add a key in DSH under Settings > Models, and choose a model of that provider.")
	}
	return warnings
}
