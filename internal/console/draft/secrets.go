package draft

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/dsh-vision/dsh-vision/internal/catalog"
	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/settings"
)

// keyPrefix begins the names that the console makes up for keys.
const keyPrefix = "VISION_KEY_"

// use is a key's name, and a place that the key is sent to.
type use struct{ key, place string }

func originOf(baseURL string) string {
	address, err := url.Parse(baseURL)
	if err != nil || address.Host == "" {
		return ""
	}
	return strings.ToLower(address.Scheme + "://" + address.Host)
}

func (s *Saved) useOf(d settings.Describer) use {
	built := s.snapshot.Describer(d)
	// Without an address, DSH or the API decides where a call goes.
	return use{cmp.Or(built.KeyName, d.APIKeyEnv), cmp.Or(originOf(built.Config.BaseURL), d.DSH, d.API)}
}

// placesOf lists where the user has a key sent, and where its name says that it is for.
func (s *Saved) placesOf(key string) (chosen, usual []string) {
	var uses []use
	for _, d := range s.list() {
		uses = append(uses, s.useOf(d))
	}
	for _, provider := range s.snapshot.DSH.Providers {
		uses = append(uses, use{provider.APIKeyEnv, originOf(provider.BaseURL)})
	}
	for _, u := range uses {
		if u.key == key {
			chosen = append(chosen, u.place)
		}
	}
	for _, preset := range catalog.Presets {
		if preset.APIKeyEnv == key {
			usual = append(usual, originOf(preset.BaseURL))
		}
	}
	if key == catalog.CopilotKeyName {
		usual = append(usual, "copilot")
	}
	return chosen, usual
}

// allows reports whether a key may go to a place without being entered again.
// OPENAI_API_KEY is for OpenAI, unless the user has it sent to a gateway.
func (s *Saved) allows(u use) bool {
	chosen, usual := s.placesOf(u.key)
	return u.key == "" || slices.Contains(chosen, u.place) || len(chosen) == 0 && slices.Contains(usual, u.place)
}

// KeySource says where the key is that a new describer would get without one
// being entered. It is empty if there is none.
func (s *Saved) KeySource(d settings.Describer) (source message.Message) {
	if u := s.useOf(d); s.allows(u) {
		_, source = s.Keys.Lookup(u.key)
	}
	return source
}

// settleSecrets names the keys that were entered, and then refuses the draft if
// any other secret would reach a new place. It judges the settings as they load,
// so no preset, default or YAML merge can get round it.
func (d *draft) settleSecrets(entries []Entry) error {
	for i, entry := range entries {
		if entry.Key == nil {
			continue
		}
		key, name := strings.TrimSpace(*entry.Key), ""
		if strings.ContainsFunc(key, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsPrint(r) }) {
			return message.Errorf("key_malformed", "the key of %s holds a character that no key has; paste it again", d.next.Describers[i].Name)
		}
		if key != "" {
			name = d.nameFor(i, entry.Was)
			d.entered[name] = key
		}
		if name != d.next.Describers[i].APIKeyEnv {
			if err := d.setField(listPath.To(i, "apiKeyEnv"), name); err != nil {
				return err
			}
		}
	}
	if err := d.load(); err != nil {
		return err
	}
	for i, entry := range entries {
		next := d.next.Describers[i]
		u, former := d.useOf(next), use{}
		if at := d.indexOf(entry.Was); at >= 0 {
			former = d.useOf(d.list()[at])
		}
		enteredHere := entry.Key != nil && strings.TrimSpace(*entry.Key) != ""
		switch {
		case !enteredHere && !d.allows(u):
			return message.Errorf("key_not_for_host", "the key %s is not saved for %s, so it is not sent there; enter the key for that address", u.key, u.place)
		case len(next.Headers) > 0 && u.place != former.place:
			return message.Errorf("headers_not_for_host", "the headers of %s may hold a key, and are not saved for %s; remove them, or change the address in the file", next.Name, u.place)
		}
	}
	return nil
}

// nameFor names the key that was entered for describer i. The name that it has
// serves only if that replaces no other's key, leads nowhere else, and is not
// outranked by the environment or by DSH.
func (d *draft) nameFor(i int, was string) string {
	u := d.useOf(d.next.Describers[i])
	chosen, usual := d.placesOf(u.key)
	places := slices.Concat(chosen, usual)
	onlyHere := u.key != "" && len(places) > 0 && !slices.ContainsFunc(places, func(place string) bool { return place != u.place })
	key, _ := d.Keys.Lookup(u.key)
	at := d.indexOf(was)
	replacesOwn := at >= 0 && d.list()[at].APIKeyEnv == u.key && len(chosen) == 1 && d.Keys.IsOwn(u.key)
	if _, taken := d.entered[u.key]; onlyHere && !taken && (key == "" || replacesOwn) {
		return u.key
	}

	_, host, _ := strings.Cut(u.place, "://")
	base := keyPrefix + strings.ToUpper(regexp.MustCompile(`[^A-Za-z0-9]+`).ReplaceAllString(cmp.Or(host, u.place), "_"))
	for n, name := 2, base; ; n, name = n+1, fmt.Sprintf("%s_%d", base, n) {
		key, _ := d.Keys.Lookup(name)
		if chosen, _ := d.placesOf(name); key == "" && len(chosen) == 0 && d.entered[name] == "" {
			return name
		}
	}
}

// dropUnusedKeys removes the keys that the console named for describers that are gone.
func (d *draft) dropUnusedKeys() error {
	for _, former := range d.list() {
		name := former.APIKeyEnv
		inUse := slices.ContainsFunc(slices.Concat(d.next.Describers, d.next.DescribersOff), func(next settings.Describer) bool { return next.APIKeyEnv == name })
		if strings.HasPrefix(name, keyPrefix) && !inUse && d.Keys.IsOwn(name) {
			if err := settings.SaveKey(d.sources.Home, name, ""); err != nil {
				return message.Errorf("key_not_removed", "the settings are saved, but the unused key %s is still in the credentials file: %w", name, err)
			}
		}
	}
	return nil
}
