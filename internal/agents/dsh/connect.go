package dsh

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dsh-vision/dsh-vision/internal/agents"
	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/internal/yamledit"
	"github.com/dsh-vision/dsh-vision/settings"
	dshfiles "github.com/dsh-vision/dsh-vision/settings/dsh"
)

// connector builds the plan of one run.
type connector struct {
	*draft
	agents.Options
	release dshfiles.Release
	// onDisk is the providers as DSH sees them now.
	onDisk []dshfiles.Entry
	// base is the product's settings without the last run, and with this one's
	// routes as they are added.
	base *settings.Settings
	next record
}

func (a Agent) release(ctx context.Context) (_ dshfiles.Release, err error) {
	if a.Version == "" {
		if a.Version, err = a.Home.InstalledVersion(ctx); err != nil {
			return dshfiles.Release{}, fmt.Errorf("%w; start DSH once, or give --dsh-version", err)
		}
	}
	return dshfiles.ReleaseOf(a.Version)
}

// Connect implements agents.Agent.
func (a Agent) Connect(ctx context.Context, options agents.Options) (*agents.Plan, error) {
	home, own := a.Home, options.Sources.File()
	release, err := a.release(ctx)
	if err != nil {
		return nil, err
	}
	d, err := openDraft(home, own)
	if err != nil {
		return nil, err
	}
	current, err := settings.Load(options.Sources)
	if err != nil {
		return nil, err
	}
	plan := &agents.Plan{Version: release.Version, StartsServer: d.hasRow(startsUs)}
	c := connector{draft: d, Options: options, release: release, onDisk: d.Entries(release), next: record{
		NotedVersion: dshfiles.NotedVersion{Version: release.Version, Layout: home.LayoutVersion()},
		Recorded:     options.Recorded, Listen: current.Listen, Config: options.Sources.Config, Attachments: map[string][]change{},
	}}
	_, lastRow := findRow(d.Docs[home.PatchFile()], isOurs)
	if err := d.undo(current); err != nil {
		return nil, err
	}
	before := d.texts()

	if c.base, err = settings.LoadDraft(options.Sources, before[own]); err != nil {
		return nil, err
	}
	entries := d.Entries(release)
	for _, entry := range entries {
		outcome := c.connect(entry)
		outcome.Now = c.standing(outcome)
		plan.Providers = append(plan.Providers, outcome)
	}
	plan.Providers, plan.Warnings = append(plan.Providers, c.leftOut()...), c.warnings(entries)
	if err := c.liftAttachmentLimits(plan); err != nil {
		return nil, err
	}
	if options.Minimal && !c.base.Tool.Minimal {
		if err := c.setOwn(true, "tool", "minimal"); err != nil {
			return nil, err
		}
	}
	if err := c.addRow(lastRow); err != nil {
		return nil, fmt.Errorf("%s: %w", home.PatchFile(), err)
	}
	if _, err := settings.LoadDraft(options.Sources, d.Docs[own].Bytes()); err != nil {
		return nil, fmt.Errorf("the routes for DSH would not be valid settings: %w", err)
	}
	plan.Edits = d.edits(c.finish(before))
	return plan, nil
}

// finish returns the new text of every file, the record included.
func (c *connector) finish(before map[string][]byte) map[string][]byte {
	after := c.texts()
	c.next.Files = map[string]snapshot{}
	for file := range after {
		if agents.SameFile(before[file], after[file]) {
			continue
		}
		// Undoing and redoing can move a line; that is no reason to write.
		if onDisk, err := yamledit.Parse(c.disk[file]); err == nil && yamledit.Equal(onDisk.Get(), c.Docs[file].Get()) {
			after[file] = c.disk[file]
		}
		snapshot := snapshot{After: agents.Digest(after[file])}
		if before[file] != nil {
			snapshot.Before = new(string(before[file]))
		}
		c.next.Files[c.name(file)] = snapshot
	}
	after[c.Home.RecordFile()] = agents.RecordText(c.next)
	return after
}

func (c *connector) setOwn(value any, path ...string) error {
	done, err := c.section(c.Sources.File(), "").set(path, value)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Sources.File(), err)
	}
	done.Made = max(done.Made, 1) // "routes" may have been made for another agent, which is undone first
	c.next.Own = append(c.next.Own, done)
	return nil
}

// connect routes one provider, or leaves it exactly as it is and says why.
func (c *connector) connect(entry dshfiles.Entry) agents.Outcome {
	outcome := agents.Outcome{Provider: entry.Name, Profile: dshfiles.ProfileOf(entry.File), File: entry.File, KeyEnv: entry.APIKeyEnv}
	for _, offer := range entry.Offers {
		switch {
		case offer.Unknown:
			outcome.Unknown = append(outcome.Unknown, offer.ID)
		case offer.Sees:
			outcome.Seeing = append(outcome.Seeing, offer.ID)
		default:
			outcome.TextOnly = append(outcome.TextOnly, offer.ID)
		}
	}
	if outcome.Obstacle = c.obstacle(entry, outcome); outcome.Obstacle != nil {
		return outcome
	}
	if len(outcome.TextOnly) == 0 {
		outcome.NoNeed = message.Errorf("none_text_only", "none of its models is known to be text-only")
		return outcome
	}
	outcome.WritesList = entry.List != nil && yamledit.Get(entry.Settings, "models") == nil
	own, target := c.Docs[c.Sources.File()], c.Docs[entry.File]
	savedOwn, savedTarget, savedChanges := *own, *target, c.next.Own
	p := routed{Name: entry.Name, Adapter: entry.Adapter, File: c.name(entry.File), Declared: outcome.TextOnly, Others: c.others(entry)}
	c.chooseRoute(&p, c.realAddress(entry))
	err := c.pointAtProxy(&p, entry, len(outcome.TextOnly) == len(entry.Offers))
	if err == nil {
		err = c.addRoute(&p, outcome.Seeing)
	}
	if err != nil {
		*own, *target, c.next.Own = savedOwn, savedTarget, savedChanges
		outcome.Obstacle = err
		return outcome
	}
	c.next.Providers = append(c.next.Providers, p)
	outcome.Route, outcome.URL, outcome.Upstream = p.Route, p.url(c.next.Listen), p.Upstream+p.Suffix
	return outcome
}

// others lists the other files that have settings for the provider.
func (c *connector) others(entry dshfiles.Entry) []string {
	var names []string
	for _, file := range c.Home.ConfigFiles() {
		if file != entry.File && c.section(file, entry.Adapter).get(providerSteps(entry)...) != nil {
			names = append(names, c.name(file))
		}
	}
	return names
}

// realAddress is where DSH would send the provider's requests without setup.
func (c *connector) realAddress(entry dshfiles.Entry) string {
	address := entry.Offers[0].BaseURL
	if entry.Adapter != dshfiles.DeepSeek || yamledit.Get(entry.Settings, "baseURL") != nil {
		return address
	}
	// It came from DEEPSEEK_BASE_URL, which this shell may lack, or have anew.
	i := slices.IndexFunc(c.last.Providers, func(p routed) bool { return p.Name == entry.Name && p.Address.Before == "" })
	if i < 0 {
		return address
	}
	if last := c.last.Providers[i]; last.Upstream != dshfiles.DeepSeekURL && !strings.HasPrefix(last.Upstream, dshfiles.DeepSeekURL+"/") {
		return last.Upstream + last.Suffix
	}
	return dshfiles.PublicURL(entry.Offers[0].API())
}
