package dsh

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dsh-vision/dsh-vision/internal/agents"
	"github.com/dsh-vision/dsh-vision/internal/yamledit"
	"github.com/dsh-vision/dsh-vision/settings"
	dshfiles "github.com/dsh-vision/dsh-vision/settings/dsh"
)

// minSecret keeps header values such as "1" from being masked all over a diff.
const minSecret = 8

// draft is the settings files of DSH and of the product, edited in memory.
type draft struct {
	dshfiles.Config
	// last is the record of the previous run.
	last record
	// disk is each file as it was read; nil if it does not exist.
	disk map[string][]byte
}

// openDraft reads DSH's files, the record, the settings file that the record
// names, and any others that are given.
func openDraft(home dshfiles.Home, others ...string) (*draft, error) {
	last, text, err := readRecord(home)
	if err != nil {
		return nil, err
	}
	d := &draft{
		Config: dshfiles.Config{Home: home, Docs: map[string]*yamledit.Doc{}},
		last:   last,
		disk:   map[string][]byte{home.RecordFile(): text},
	}
	for _, file := range slices.Concat(d.dshFiles(), others, []string{d.lastSources().File()}) {
		if d.disk[file], err = dshfiles.ReadFile(file); err != nil {
			return nil, err
		}
		if d.Docs[file], err = dshfiles.Parse(file, d.disk[file]); err != nil {
			return nil, fmt.Errorf("%w; nothing was changed, so correct the file and try again", err)
		}
	}
	return d, nil
}

func (d *draft) dshFiles() []string {
	files := d.Home.ConfigFiles()
	if slices.ContainsFunc(d.last.Providers, func(p routed) bool { return p.File == d.name(d.Home.SettingsFile()) }) {
		files = append(files, d.Home.SettingsFile()+dshfiles.ImportedSuffix)
	}
	return files
}

func (d *draft) lastSources() settings.Sources {
	return settings.Sources{Home: d.Home, Config: d.last.Config}
}

// name is what the record calls a file.
func (d *draft) name(file string) string { return nameIn(d.Home, file) }

func nameIn(home dshfiles.Home, file string) string {
	if relative, err := filepath.Rel(string(home), file); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return file
}

func (d *draft) section(file string, adapter dshfiles.Adapter) section {
	if d.Docs[file] == nil {
		d.Docs[file] = &yamledit.Doc{} // a profile made since openDraft
	}
	return section{d.Docs[file], file, adapter}
}

// texts returns each file as it now stands. One that the user did not make, and
// that says nothing, is nil.
func (d *draft) texts() map[string][]byte {
	texts := map[string][]byte{}
	for file, doc := range d.Docs {
		snapshot, edited := d.last.Files[d.name(file)]
		ours := d.disk[file] == nil || edited && snapshot.Before == nil
		// Setup may have made the product's own file for another agent.
		ours = ours || file == settings.OwnFile(d.Home) && string(bytes.TrimSpace(doc.Bytes())) == "{}"
		if texts[file] = doc.Bytes(); ours && slices.Contains([]string{"", "{}", "[]"}, string(bytes.TrimSpace(texts[file]))) {
			texts[file] = nil
		}
	}
	return texts
}

// edits lists the writes that turn the files on disk into texts, in the
// order that agents.Plan asks for.
func (d *draft) edits(texts map[string][]byte) []agents.Edit {
	ofDSH := d.dshFiles()
	rank := func(file string) int {
		switch {
		case file == d.Home.RecordFile():
			return 0
		case !slices.Contains(ofDSH, file):
			return 1
		case file == d.Home.PatchFile():
			return 2
		}
		return 3
	}
	files := slices.Sorted(maps.Keys(texts))
	slices.SortStableFunc(files, func(a, b string) int { return rank(a) - rank(b) })
	var edits []agents.Edit
	for _, file := range files {
		if !agents.SameFile(d.disk[file], texts[file]) {
			edits = append(edits, d.edit(file, texts[file]))
		}
	}
	return edits
}

// edit shows the change to any file but the record, with DSH's headers masked.
func (d *draft) edit(file string, text []byte) agents.Edit {
	edit := agents.NewEdit(file, d.disk[file], text)
	if dshfiles.ProfileOf(file) != "" {
		edit.Lock = filepath.Join(filepath.Dir(file), "package.json.lock") // DSH has one for a whole profile
	}
	if file == d.Home.RecordFile() {
		edit.Diff = ""
	}
	for _, entry := range d.Entries(dshfiles.Release{}) {
		for _, value := range yamledit.Fields(entry.Settings, "headers") {
			if len(value.Value) >= minSecret {
				edit.Diff = strings.ReplaceAll(edit.Diff, value.Value, "(hidden)")
			}
		}
	}
	return edit
}
