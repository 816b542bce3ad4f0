package editor

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/dsh-vision/dsh-vision/internal/agents"
	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/internal/yamledit"
	"github.com/dsh-vision/dsh-vision/settings"
)

// connector builds the plan of one run.
type connector struct {
	*draft
	sources settings.Sources
	own     *routesFile
}

// Connect implements agents.Agent.
func (a *Agent) Connect(_ context.Context, options agents.Options) (*agents.Plan, error) {
	d, err := a.openDraft()
	if err != nil {
		return nil, err
	}
	c := connector{draft: d, sources: options.Sources}
	if d.recordText != nil && d.record.Config != options.Sources.Config {
		return nil, fmt.Errorf(`%s was connected with the settings in %s; name those with --config, or run "dsh-vision setup %s --undo" first`,
			a.Title(), d.lastSources().File(), a.Name())
	}
	if d.current, err = settings.Load(options.Sources); err != nil {
		return nil, err
	}
	if c.own, err = openRoutes(options.Sources); err != nil {
		return nil, err
	}
	d.listens = append(d.listens, d.current.Listen)
	d.undo()

	plan, providers := &agents.Plan{}, d.providers()
	for _, provider := range providers {
		outcome, err := c.connect(provider)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.own.path, err)
		}
		plan.Providers = append(plan.Providers, outcome)
	}
	needed := len(d.record.Routes) > 0
	plan.StartsServer = c.connectTool(c.command(options.Minimal, providers), needed)
	if err := d.Err(); err != nil {
		return nil, err
	}
	if !needed {
		return plan, nil
	}
	planned, err := settings.LoadDraft(options.Sources, c.own.Bytes())
	if err != nil {
		return nil, fmt.Errorf("the routes for %s would not be valid settings: %w", a.Title(), err)
	}
	for i, outcome := range plan.Providers {
		if route, routed := planned.Routes[outcome.Route]; routed {
			plan.Providers[i].TextOnly, plan.Providers[i].Seeing = divide(slices.Concat(outcome.TextOnly, outcome.Seeing), route)
		}
	}
	edits := d.edits(d.record.Blank)
	c.finishRecord(options, edits)
	plan.Edits = slices.Concat(d.recordEdit(), c.own.edits(), edits)
	return plan, nil
}

// divide sorts models as the proxy will, whatever the agent's files say of them.
func divide(models []string, route settings.Route) (textOnly, seeing []string) {
	for _, model := range models {
		if route.IsSeeing(model) {
			seeing = append(seeing, model)
		} else {
			textOnly = append(textOnly, model)
		}
	}
	return textOnly, seeing
}

func (c *connector) finishRecord(options agents.Options, edits []agents.Edit) {
	c.record.Recorded, c.record.Listen, c.record.Config = options.Recorded, c.current.Listen, options.Sources.Config
	c.record.Place, _ = json.Marshal(c.Config) // paths always encode
	if c.record.Blank == nil {
		c.record.Blank = map[string]*string{}
	}
	for _, edit := range edits {
		if edit.Before == nil {
			c.record.Blank[edit.File] = nil
		} else if isBlank(edit.Before) {
			c.record.Blank[edit.File] = new(string(edit.Before))
		}
	}
}

// connect routes one provider, or leaves it exactly as it is and says why.
func (c *connector) connect(p Provider) (agents.Outcome, error) {
	outcome := agents.Outcome{Provider: p.Name, Profile: p.Profile, File: p.Address.File}
	for _, model := range p.Models {
		if model.Sees {
			outcome.Seeing = append(outcome.Seeing, model.ID)
		} else {
			outcome.TextOnly = append(outcome.TextOnly, model.ID)
		}
	}
	if outcome.NoNeed = noNeed(p, outcome); outcome.NoNeed != nil {
		return outcome, nil
	}
	outcome.Now = c.standing(p)
	if outcome.Obstacle = cmp.Or(p.Obstacle, c.addressObstacle(p)); outcome.Obstacle != nil {
		return outcome, nil
	}

	route := c.chooseRoute(p.BaseURL)
	c.noteKey(route, p)
	if err := c.writeRoute(route, outcome.Seeing); err != nil {
		return outcome, err
	}
	outcome.Route, outcome.URL, outcome.Upstream = route.Name, agents.RouteURL(c.current.Listen, route.Name), p.BaseURL
	c.change(Setting{p.Address, outcome.URL}, route.Name)
	for _, model := range p.Models {
		if model.Declaration != nil {
			c.change(*model.Declaration, "")
		}
	}
	return outcome, nil
}

// change makes a setting, unless another profile that shares it has just done so.
func (c *connector) change(setting Setting, route string) {
	if holds(c.Get(setting.Field), setting.Value) {
		return
	}
	done := c.set(setting.Field, setting.Value)
	if done.Route = route; route == "" {
		done.After = setting.Value
	}
	c.record.add(done)
}

func noNeed(p Provider, outcome agents.Outcome) error {
	address, _ := url.Parse(p.BaseURL)
	switch {
	case p.NoNeed != nil:
		return p.NoNeed
	case p.MakerHosts != nil && (p.BaseURL == "" || address != nil && slices.Contains(p.MakerHosts, strings.ToLower(address.Hostname()))):
		return message.Errorf("makers_models", "it uses its maker's own models, which see")
	case len(outcome.TextOnly) == 0 && len(outcome.Seeing) > 0:
		return message.Errorf("models_see", "the models that you use there see")
	}
	return nil
}

func (c *connector) addressObstacle(p Provider) error {
	field := p.Address.Path[len(p.Address.Path)-1]
	switch {
	case p.Overrides:
		return message.Errorf("project_sets_address", "this project sets its own %q, and setup changes no project's files; move that to your own settings", field)
	case p.BaseURL == "":
		return message.Errorf("provider_address_unknown", "its address is not known; write it out in %q", field)
	}
	if obstacle := agents.AddressObstacle(p.BaseURL, field, c.listens...); obstacle != nil {
		return obstacle
	}
	if _, connected := c.undoneAt(p.Address); c.isExported(p) && p.Key+c.Getenv(p.KeyEnv) == "" && !connected {
		return message.Errorf("address_exported_alone", "its address is exported without a key, so requests from a shell with another provider could not be told apart; "+
			"export the key too, or set %q in that file", field)
	}
	return nil
}

// isExported reports whether a provider's address is this shell's, and in no file.
func (c *connector) isExported(p Provider) bool {
	return c.Get(p.Address).Str == "" && strings.TrimRight(p.Exported, "/") == p.BaseURL
}

// standing reads how a provider stood before undo.
func (c *connector) standing(p Provider) agents.Standing {
	var now agents.Standing
	now.Route, _ = settings.RouteAt(cmp.Or(c.onDisk(p.Address).Str, p.BaseURL), c.current.Listen)
	now.Bypassed = now.Route == "" && (c.recordText != nil || c.routeAt(p.Exported) != "")
	for _, model := range p.Models {
		if wanted := model.Declaration; wanted != nil && !holds(c.onDisk(wanted.Field), wanted.Value) {
			now.Undeclared = append(now.Undeclared, model.ID)
		}
	}
	return now
}

var notInName = regexp.MustCompile(`[^a-z0-9.]+`)

// chooseRoute finds the route for an address, or names a new one after its host.
// The host also keeps Codex's dialect, which it picks by looking into the base URL.
func (c *connector) chooseRoute(upstream string) *route {
	for i := range c.record.Routes {
		if r := &c.record.Routes[i]; c.upstream(r.Name) == upstream {
			r.Upstream = upstream
			return r
		}
	}
	address, _ := url.Parse(upstream) // it has been checked
	base := c.Name() + "_" + strings.Trim(notInName.ReplaceAllString(strings.ToLower(address.Host), "-"), "-")
	name := base
	for n := 2; !c.isFree(name, upstream); n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	c.record.Routes = append(c.record.Routes, route{Name: name, Upstream: upstream})
	return &c.record.Routes[len(c.record.Routes)-1]
}

// isFree lets setup take up a route that the user edited, and that so outlived undo.
func (c *connector) isFree(name, upstream string) bool {
	recorded := c.record.route(name) != nil || slices.ContainsFunc(recordFiles(c.home, c.Name()), func(path string) bool {
		other, _, _ := readRecord(path) // a damaged one claims nothing
		return other.route(name) != nil
	})
	existing, exists := c.current.Routes[name]
	return !recorded && (!exists || existing.Upstream == upstream)
}

// noteKey remembers which exported key belongs to a route.
func (c *connector) noteKey(r *route, p Provider) {
	key, exported := c.Getenv(p.KeyEnv), c.isExported(p)
	switch {
	case p.Key != "":
		r.KeyEnv, r.KeyDigest, r.Pinned = "", "", false
	case key != "" && (exported || !r.Pinned):
		r.KeyEnv, r.KeyDigest, r.Pinned = p.KeyEnv, agents.Digest(key), exported
	}
}

// writeRoute adds a route to the product's settings, or else the seeing models
// that are new to it. One that the user has taken out of its "sees" stays out.
func (c *connector) writeRoute(r *route, seeing []string) error {
	if (settings.Route{Upstream: r.Upstream}).IsDeepSeek() {
		seeing = nil // the settings know, and agents' catalogs often claim too much
	}
	added := slices.DeleteFunc(slices.Clone(seeing), func(id string) bool { return slices.Contains(r.Sees, id) })
	r.Sees = append(r.Sees, added...)
	if c.own.Get("routes", r.Name) == nil {
		return c.own.Set(yamledit.Path{"routes", r.Name}, r.written())
	}
	for _, id := range added {
		if slices.Contains(c.current.Routes[r.Name].Sees, id) {
			continue
		}
		if err := c.own.Append(yamledit.Path{"routes", r.Name, "sees"}, id); err != nil {
			return err
		}
	}
	return nil
}
