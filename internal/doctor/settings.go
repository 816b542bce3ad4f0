package doctor

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/app"
	"github.com/dsh-vision/dsh-vision/settings"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

func (d *Doctor) checkSettings(snapshot *app.Snapshot) []Check {
	checks := []Check{Settings.found(OK, "The settings are valid, and the mode is %s", snapshot.Settings.Mode)}
	if problem := d.app.Problem(); problem != nil {
		checks = settingsFaults(problem)
		for i := range checks {
			checks[i] = checks[i].remedy("Correct it; until then the last good settings stay in force")
		}
	}
	for _, setting := range snapshot.NeedsRestart {
		checks = append(checks, Settings.found(Warning, "The new value of %s is not in force yet", setting).remedy(restart))
	}
	for _, key := range snapshot.Settings.Ignored {
		checks = append(checks, Settings.found(Warning, "An unknown key is ignored: %s", key).remedy("Correct its spelling, unless it belongs to a plugin"))
	}
	return checks
}

const restart = "Run `dsh-vision stop`, then start DSH or `dsh-vision serve`"

// settingsFaults has a check for each of the faults that an error joins.
func settingsFaults(err error) (checks []Check) {
	for _, fault := range chain.Each(err) {
		checks = append(checks, Settings.found(Fault, "%s", fault).remedy("Correct it; the server cannot start until then"))
	}
	return checks
}

// originsOf leaves the values out, since an address or a header may hold a key.
func originsOf(s *settings.Settings) []Origin {
	origins, paths := []Origin{}, slices.Sorted(maps.Keys(s.Origins))
	for _, path := range paths {
		isSection := slices.ContainsFunc(paths, func(other string) bool { return strings.HasPrefix(other, path+".") })
		if path != "" && !isSection && !strings.Contains(path, "[") {
			origins = append(origins, Origin{path, s.Origins[path].String()})
		}
	}
	return origins
}

// checkKeys says which of the keys that the settings name this process has.
func checkKeys(snapshot *app.Snapshot) (checks []Check) {
	add := func(name string, missing Check) {
		if name == "" || slices.ContainsFunc(checks, func(c Check) bool { return c.Subject == name }) {
			return
		}
		if _, source := snapshot.Keys.Lookup(name); source != "" {
			missing = Keys.found(OK, "Set, from %s", source)
		}
		checks = append(checks, missing.about(name))
	}
	s := snapshot.Settings
	// A describer's own check is the fault, if the mode lets it be asked.
	for _, d := range s.Describers {
		add(snapshot.Describer(d).KeyName, Keys.found(Note, "Not set"))
	}
	for _, provider := range snapshot.DSH.Providers {
		if slices.ContainsFunc(provider.Models, func(m dsh.Model) bool { return m.Sees }) && s.Describers == nil {
			add(provider.APIKeyEnv, Keys.found(Note, "Not set, so the vision models of %s are passed over", provider.Name).remedy("Enter the key in DSH"))
		}
	}
	add(s.StorePasswordEnv, Keys.found(Note, "Not set"))
	for _, token := range s.Tokens {
		add(token.TokenEnv, Keys.found(Note, "Not set"))
	}
	return checks
}

func (d *Doctor) checkStore(ctx context.Context, snapshot *app.Snapshot) Check {
	place := d.app.StorePath()
	if address, err := url.Parse(snapshot.Settings.Store); err == nil && address.Host != "" {
		place = address.Scheme + "://" + address.Host
	}
	if err := d.app.Cache.Check(ctx); err != nil {
		return Store.found(Fault, "%s is failing: %s", place, err).remedy(cache.Remedy)
	}
	return Store.found(OK, "Descriptions are kept in %s", place)
}
