package agents

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Plan is a set of changes to one agent that have not been made yet.
type Plan struct {
	// Version is the agent's, if the plan depends on it.
	Version string
	// Providers says what becomes of each of the agent's providers on Connect.
	Providers []Outcome
	// StartsServer is set if the agent, as its files are now, starts the server.
	StartsServer bool
	// Warnings are what the user must know before saying yes.
	Warnings []string
	// Edits are in an order that never points the agent at a route that is not
	// there, or at a server that nothing starts.
	Edits []Edit
}

// Outcome is what setup does with one provider.
type Outcome struct {
	Provider string
	// Profile names the profile that it belongs to, if it is not the same in all.
	Profile string
	// File holds the provider's settings.
	File string
	// Route is set if it is routed, with the proxy's address for it and its own.
	Route, URL, Upstream string
	// NoNeed says why it is better off without the proxy.
	NoNeed error
	// Obstacle says why it is left alone although it may have text-only models,
	// and what would let it be routed.
	Obstacle error
	// TextOnly, Seeing and Unknown divide its models by whether they see.
	TextOnly, Seeing, Unknown []string
	// KeyEnv names its key, where DSH has a name for it.
	KeyEnv string
	// WritesList is set if setup writes out a list of models that was the agent's own.
	WritesList bool

	Now Standing
}

// Standing is how a provider stands before the plan is applied.
type Standing struct {
	// Route is where its address leads on the proxy, or "" if it leads elsewhere.
	Route string
	// Bypassed is set if it was meant to lead to the proxy, and does not.
	Bypassed bool
	// Undeclared lists the text-only models whose images the agent refuses or drops.
	Undeclared []string
	// Hidden lists the agent's own models that a list which setup wrote lacks.
	Hidden []string
}

// Label names the provider for the user.
func (o Outcome) Label() string {
	if o.Profile == "" {
		return o.Provider
	}
	return fmt.Sprintf("%s [%s]", o.Provider, o.Profile)
}

// Edit replaces a file's contents, where nil is no file.
type Edit struct {
	File          string
	Before, After []byte
	// Lock is the file that is created while File is written, if not File.lock.
	Lock string
	// Diff shows the edit, with no key in it. It is empty for setup's own record.
	Diff string
}

// NewEdit returns an edit with a unified diff. That leaves out the lines that do
// not change, since they may hold a key.
func NewEdit(file string, before, after []byte) Edit {
	from, to := file, file
	if before == nil {
		from = "/dev/null"
	} else if after == nil {
		to = "/dev/null"
	}
	old, changed := string(before), string(after)
	diff, _ := udiff.ToUnified(from, to, old, udiff.Lines(old, changed), 0) // fails only on edits made elsewhere
	diff = cmp.Or(diff, "--- "+from+"\n+++ "+to+"\n")
	return Edit{File: file, Before: before, After: after, Diff: strings.ReplaceAll(diff, "\r", "")}
}

// SameFile compares two files' contents, where nil is no file.
func SameFile(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }

// Diff shows the changes to the user's files.
func (p *Plan) Diff() string {
	var diff strings.Builder
	for _, edit := range p.Edits {
		diff.WriteString(edit.Diff)
	}
	return diff.String()
}

// SomeOf lists the first few of many models.
func SomeOf(models []string) string {
	const shown = 6
	if len(models) > shown {
		models = append(models[:shown:shown], "…")
	}
	return strings.Join(models, ", ")
}
