package dsh

import (
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/dsh-vision/dsh-vision/internal/daemon"
	"github.com/dsh-vision/dsh-vision/internal/yamledit"
	"github.com/dsh-vision/dsh-vision/settings"
	dshfiles "github.com/dsh-vision/dsh-vision/settings/dsh"
)

// By default DSH shrinks a 1920×1080 screenshot to 1066×600, which loses its
// small text. These let through all that DSH itself keeps of an image.
const (
	pixelBudget = 2048 * 2048
	byteBudget  = 4 << 20
)

// chooseRoute finds the route for a real address: the default one if that
// leads there already, and otherwise one of the provider's own.
func (c *connector) chooseRoute(p *routed, address string) {
	upstream := c.base.Routes[settings.DefaultRoute].Upstream
	suffix, below := strings.CutPrefix(address+"/", upstream+"/")
	manual, _ := daemon.LastManualRun(settings.StateDir(c.Home), c.next.Listen)
	overridden := upstreamLayer(c.base, settings.DefaultRoute) > settings.FromFile || manual.Contradicts(upstream)
	if p.Adapter == dshfiles.DeepSeek && below && !overridden {
		p.Route, p.Upstream, p.Suffix = settings.DefaultRoute, upstream, strings.TrimSuffix("/"+suffix, "/")
		return
	}
	name := routeName(p.Name, p.Adapter, address)
	p.Route, p.Upstream = name, address
	for n := 2; ; n++ {
		if route, taken := c.base.Routes[p.Route]; p.Route != settings.DefaultRoute && (!taken || route.Upstream == address) {
			return
		}
		p.Route = fmt.Sprintf("%s-%d", name, n)
	}
}

var (
	notInName = regexp.MustCompile(`[^A-Za-z0-9]+`)
	hostLike  = regexp.MustCompile(`[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)+`)
)

// routeName pins pi-ai's dialect. pi-ai shapes a request by looking for hosts
// such as "api.z.ai" anywhere in the base URL, and DSH's "compat" can override
// only part of that. With the real host in the route's name, and so in the new
// URL, every such test comes out as it did before.
func routeName(provider string, adapter dshfiles.Adapter, baseURL string) string {
	name := strings.Trim(notInName.ReplaceAllString(provider, "-"), "-")
	if name == "" {
		name = "provider"
	}
	address, err := url.Parse(baseURL)
	if err != nil || adapter != dshfiles.PiAI {
		return name
	}
	for _, host := range hostLike.FindAllString(address.Hostname()+address.Path, -1) {
		if net.ParseIP(host) == nil {
			name += "_" + host
		}
	}
	return name
}

// addRoute writes the provider's route into the product's settings.
func (c *connector) addRoute(p *routed, seeing []string) error {
	route := c.base.Routes[p.Route]
	sees := slices.Clone(route.Sees)
	sameRoute := func(other routed) bool { return other.Route == p.Route }
	// A route that the user has edited outlives undo, with what setup put in it.
	for _, last := range c.last.Providers {
		if sameRoute(last) && !slices.ContainsFunc(c.next.Providers, sameRoute) {
			sees = slices.DeleteFunc(sees, func(id string) bool { return slices.Contains(last.Sees, id) })
		}
	}
	for _, id := range seeing {
		if !slices.Contains(sees, id) {
			sees, p.Sees = append(sees, id), append(p.Sees, id)
		}
	}
	var err error
	if c.section(c.Sources.File(), "").get("routes", p.Route) == nil {
		err = c.setOwn(struct {
			Upstream string
			Sees     []string `yaml:",flow,omitempty"`
		}{p.Upstream, sees}, "routes", p.Route)
	} else if !slices.Equal(sees, route.Sees) {
		err = c.setOwn(flowList(sees...), "routes", p.Route, "sees")
	}
	if err == nil {
		route.Upstream, route.Sees = p.Upstream, sees
		c.base.Routes[p.Route] = route
	}
	return err
}

// pointAtProxy edits the provider in DSH's file: its address, and image input
// for each model of p.Declared. With wholly, those are all of its models.
func (c *connector) pointAtProxy(p *routed, entry dshfiles.Entry, wholly bool) (err error) {
	s, provider := c.section(entry.File, entry.Adapter), providerSteps(entry)
	if p.Address, err = s.set(append(provider, "baseURL"), p.url(c.next.Listen)); err != nil {
		return err
	}
	p.Address.After = "" // it changes with "listen"; undo asks whether it leads to the proxy

	set := func(value any, always bool, steps ...string) {
		if err != nil {
			return
		}
		var done change
		if done, err = s.set(slices.Concat(provider, steps), value); always {
			done.After = ""
		}
		p.Changes = append(p.Changes, done)
	}
	// A list replaces the one beneath it whole, so it must carry every model.
	if entry.List != nil && s.get(append(provider, "models")...) == nil {
		set(asBlocks(entry.List), false, "models")
	}
	// These go on undo whatever has become of them: without the proxy the model
	// cannot take images, and DSH rejects a budget on one that does not.
	for _, id := range p.Declared {
		switch {
		case entry.Adapter == dshfiles.DeepSeek:
			set(flowList("text", "image"), true, "models", id, "inputModalities")
			set(pixelBudget, true, "models", id, "imagePixelBudget")
			set(byteBudget, true, "models", id, "imageMaxBytes")
		case entry.List != nil:
			set(flowList("text", "image"), true, "models", id, "input")
		default:
			set(flowList("text", "image"), true, "modelOverrides", id, "input")
		}
	}
	// pi-ai's pixel budget is large enough. Its byte budget is for the whole
	// route, and raising it could push a model that sees past its own limit.
	if entry.Adapter == dshfiles.PiAI && wholly && yamledit.Get(entry.Settings, "requestImageMaxBytes") == nil {
		set(byteBudget, false, "requestImageMaxBytes")
	}
	return err
}

// providerSteps leads from an adapter's section to the provider's settings.
func providerSteps(entry dshfiles.Entry) []string {
	if entry.Adapter == dshfiles.PiAI {
		return []string{"providers", entry.Name}
	}
	return nil
}

func flowList(items ...string) *yaml.Node {
	list, _ := yamledit.Node(items) // strings always encode
	list.Style = yaml.FlowStyle
	return list
}

// asBlocks copies a list of models, with a line for each field.
func asBlocks(models *yaml.Node) *yaml.Node {
	list, _ := yamledit.Node(models) // a node needs no encoding
	list.Style = 0
	for _, model := range list.Content {
		model.Style &^= yaml.FlowStyle
	}
	return list
}
