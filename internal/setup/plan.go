package setup

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/dsh-vision/dsh-vision/internal/yamledit"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

// Plan is a set of changes that have not been made yet.
type Plan struct {
	// Providers says what becomes of each of DSH's providers on Connect.
	Providers []Outcome

	home    dsh.Home
	edits   []edit
	link    link
	secrets []string
}

// Outcome is what setup does with one provider.
type Outcome struct {
	Provider string
	// File holds the provider's settings.
	File string
	// URL is the proxy's address for it and Upstream its own, if it is routed.
	URL, Upstream string
	// Obstacle says why it is left alone although it has text-only models.
	Obstacle string
	// TextOnly, Seeing and Unknown divide its models by whether they see.
	TextOnly, Seeing, Unknown []string
}

// edit replaces a file's contents, where nil is no file.
type edit struct {
	file          string
	before, after []byte
}

// minSecret keeps header values such as "1" from being masked all over a diff.
const minSecret = 8

func (d *draft) newPlan() *Plan {
	plan := &Plan{home: d.Home}
	for _, entry := range d.Entries(dsh.Release{}) {
		for _, value := range yamledit.Fields(entry.Settings, "headers") {
			if len(value.Value) >= minSecret {
				plan.secrets = append(plan.secrets, value.Value, "(hidden)")
			}
		}
	}
	return plan
}

// Empty reports whether the user's files and the link are as planned already.
// Apply may still have the record to bring up to date.
func (p *Plan) Empty() bool { return p.Diff() == "" }

// Diff shows the changes as a unified diff. Lines that do not change are left
// out and headers are masked, since either may hold a key.
func (p *Plan) Diff() string {
	var diff strings.Builder
	for _, e := range p.edits {
		if e.file == RecordFile(p.home) {
			continue
		}
		from, to := e.file, e.file
		if e.before == nil {
			from = "/dev/null"
		} else if e.after == nil {
			to = "/dev/null"
		}
		before, after := string(e.before), string(e.after)
		unified, _ := udiff.ToUnified(from, to, before, udiff.Lines(before, after), 0) // fails only on edits made elsewhere
		diff.WriteString(cmp.Or(unified, "--- "+from+"\n+++ "+to+"\n"))
	}
	if p.link.target != "" {
		fmt.Fprintf(&diff, "link %s -> %s\n", p.link.path, p.link.target)
	} else if p.link.path != "" {
		fmt.Fprintf(&diff, "remove %s\n", p.link.path)
	}
	return strings.NewReplacer(append(p.secrets, "\r", "")...).Replace(diff.String())
}
