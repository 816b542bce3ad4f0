package draft

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/internal/yamledit"
	"github.com/dsh-vision/dsh-vision/settings"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

// Entry is one describer of a Change. A field that is nil stays as it was, and
// an empty one is removed. The file's other fields are always kept.
type Entry struct {
	// Was is the saved name of the describer. Empty: it is new.
	Was       string  `json:"was"`
	Name      *string `json:"name"`
	DSH       *string `json:"dsh"`
	Preset    *string `json:"preset"`
	API       *string `json:"api"`
	BaseURL   *string `json:"baseURL"`
	Model     *string `json:"model"`
	APIKeyEnv *string `json:"apiKeyEnv"`
	// Key is saved in the credentials file. Empty: the describer needs none.
	Key *string `json:"key"`
	// DropHeaders removes the saved headers, which cannot move to another host.
	DropHeaders bool `json:"dropHeaders"`
}

// Shown returns a base URL without its query, where some gateways take a key.
func Shown(baseURL string) string {
	address, _, _ := strings.Cut(baseURL, "?")
	return address
}

// setList edits the file's list in place, so that each entry keeps its comments.
func (d *draft) setList(entries []Entry) error {
	if err := d.ownList(); err != nil {
		return err
	}
	count := len(d.list())
	var order []int // of the file's items
	for _, entry := range entries {
		at := d.indexOf(entry.Was)
		var err error
		switch {
		case entry.Was == "":
			at, err = count, d.doc.Append(listPath, entry.node())
			count++
		case at < 0 || slices.Contains(order, at):
			err = fmt.Errorf(`"was" must name a saved describer, once; %s does not`, entry.Was)
		default:
			err = d.edit(at, entry)
		}
		if err != nil {
			return err
		}
		order = append(order, at)
	}
	for at := count - 1; at >= 0; at-- {
		if !slices.Contains(order, at) {
			if err := d.doc.Delete(listPath.To(at)); err != nil {
				return err
			}
		}
	}
	kept := slices.Sorted(slices.Values(order))
	for i, at := range order {
		order[i] = slices.Index(kept, at)
	}
	return reorder(d.doc, listSetting, order)
}

func (d *draft) indexOf(name string) int {
	return slices.IndexFunc(d.list(), func(saved settings.Describer) bool { return saved.Name == name })
}

// ownList makes the file's list the one in force, with an item for each describer.
func (d *draft) ownList() error {
	list := d.doc.Get(listSetting)
	if d.Settings.Origins[listSetting].Layer == settings.FromDSH && len(d.Off()) == 0 {
		// Ours will replace it whole, so it must begin as a copy.
		text, err := os.ReadFile(d.sources.Home.SettingsFile())
		if err != nil {
			return err
		}
		ofDSH, err := dsh.Parse(d.sources.Home.SettingsFile(), text)
		if err != nil {
			return err
		}
		list = ofDSH.Get("dsh-vision", listSetting)
	}
	switch {
	case len(d.list()) == 0:
		// Items added to "[]" would all go on its line.
		if without := *d.doc; without.Delete(listPath) == nil && keepsComments(d.doc, &without) {
			*d.doc = without
		}
		return nil
	case list == nil:
		return message.Errorf("list_is_merged", `the describers come from a "<<" merge; write the list out, or edit it by hand`)
	case list.Kind != yaml.SequenceNode: // a list of one, written without its dash
		return rewrite(d.doc, listSetting, []*yaml.Node{list})
	}
	return d.doc.Set(listPath, list)
}

type field struct {
	key   string
	value *string
	saved string
}

func (e Entry) fields(saved settings.Describer) []field {
	return []field{
		{"name", e.Name, saved.Name}, {"dsh", e.DSH, saved.DSH}, {"preset", e.Preset, saved.Preset}, {"api", e.API, saved.API},
		{"baseURL", e.BaseURL, Shown(saved.BaseURL)}, {"model", e.Model, saved.Model}, {"apiKeyEnv", e.APIKeyEnv, saved.APIKeyEnv},
	}
}

func (e Entry) node() *yaml.Node {
	item := &yaml.Node{Kind: yaml.MappingNode}
	for _, f := range e.fields(settings.Describer{}) {
		if f.value != nil && strings.TrimSpace(*f.value) != "" {
			var key, value yaml.Node
			key.SetString(f.key)
			value.SetString(strings.TrimSpace(*f.value))
			item.Content = append(item.Content, &key, &value)
		}
	}
	return item
}

func (d *draft) edit(at int, entry Entry) error {
	saved, item := d.list()[at], listPath.To(at)
	presetStays := entry.Preset == nil || *entry.Preset == saved.Preset
	for _, f := range entry.fields(saved) {
		if f.value == nil || *f.value == f.saved && presetStays {
			continue
		}
		value := strings.TrimSpace(*f.value)
		if f.key == "baseURL" && value == Shown(value) && originOf(value) == originOf(saved.BaseURL) {
			value += strings.TrimPrefix(saved.BaseURL, f.saved) // the query that was not shown
		}
		if err := d.setField(item.To(f.key), value); err != nil {
			return err
		}
	}
	// A name that is not written follows the model, and the mode may refer to it.
	if entry.Model != nil && saved.Name == saved.Model && yamledit.Get(d.doc.Get(item...), "name") == nil && *entry.Model != saved.Model {
		if err := d.doc.Set(item.To("name"), saved.Name); err != nil {
			return err
		}
	}
	if entry.DropHeaders {
		return d.doc.Delete(item.To("headers"))
	}
	return nil
}

func (d *draft) setField(path yamledit.Path, value string) error {
	if value == "" {
		return d.doc.Delete(path)
	}
	return d.doc.Set(path, value)
}
