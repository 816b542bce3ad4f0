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
	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/settings"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

func (d *Doctor) checkSettings(snapshot *app.Snapshot) []Check {
	checks := []Check{Settings.found(OK, "settings_valid", "The settings are valid, and the mode is %s", snapshot.Settings.Mode)}
	if problem := d.app.Problem(); problem != nil {
		checks = settingsFaults(problem)
		for i := range checks {
			checks[i] = checks[i].remedy("correct_to_apply", "Correct it; until then the last good settings stay in force")
		}
	}
	for _, setting := range snapshot.NeedsRestart {
		checks = append(checks, Settings.found(Warning, "needs_restart", "The new value of %s is not in force yet", setting).withRemedy(restart))
	}
	for _, key := range snapshot.Settings.Ignored {
		checks = append(checks, Settings.found(Warning, "setting_ignored", "An unknown key is ignored: %s", key).remedy("correct_spelling", "Correct its spelling, unless it belongs to a plugin"))
	}
	return checks
}

var restart = message.New("restart", "Run `dsh-vision stop`, then start your agent or `dsh-vision serve`")

// settingsFaults has a check for each of the faults that an error joins.
func settingsFaults(err error) (checks []Check) {
	for _, fault := range chain.Each(err) {
		checks = append(checks, Settings.failed(Fault, fault).remedy("correct_to_start", "Correct it; the server cannot start until then"))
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
		if _, source := snapshot.Keys.Lookup(name); source.Text != "" {
			missing = Keys.found(OK, "key_set", "Set, from %s", source)
		}
		checks = append(checks, missing.about(name))
	}
	s := snapshot.Settings
	// A describer's own check is the fault, if the mode lets it be asked.
	for _, d := range s.Describers {
		add(snapshot.Describer(d).KeyName, Keys.found(Note, "key_unset", "Not set"))
	}
	for _, provider := range snapshot.DSH.Providers {
		if slices.ContainsFunc(provider.Models, func(m dsh.Model) bool { return m.Sees }) && s.Describers == nil {
			add(provider.APIKeyEnv, Keys.found(Note, "dsh_key_unset", "Not set, so the vision models of %s are passed over", provider.Name).remedy("enter_key_in_dsh", "Enter the key in DSH"))
		}
	}
	add(s.StorePasswordEnv, Keys.found(Note, "key_unset", "Not set"))
	for _, token := range s.Tokens {
		add(token.TokenEnv, Keys.found(Note, "key_unset", "Not set"))
	}
	return checks
}

func (d *Doctor) checkStore(ctx context.Context, snapshot *app.Snapshot) Check {
	place := d.app.StorePath()
	if address, err := url.Parse(snapshot.Settings.Store); err == nil && address.Host != "" {
		place = address.Scheme + "://" + address.Host
	}
	if err := d.app.Cache.Check(ctx); err != nil {
		return Store.found(Fault, "store_failing", "%s is failing: %s", place, err).withRemedy(cache.Remedy)
	}
	return Store.found(OK, "store_works", "Descriptions are kept in %s", place)
}
