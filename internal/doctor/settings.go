package doctor

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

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
	faults := []error{err}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		faults = joined.Unwrap()
	}
	for _, fault := range faults {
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
	err := d.app.Cache.Ping(ctx)
	if err == nil && d.app.Cache.Degraded() {
		err = errors.New("it has taken no write since its last failure")
	}
	if err != nil {
		return Store.found(Fault, "%s is failing: %s", place, err).
			remedy("Check that it is running and its disk has room; until then, new descriptions are lost on a restart")
	}
	return Store.found(OK, "Descriptions are kept in %s", place)
}
