package setup

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/dsh-vision/dsh-vision/internal/yamledit"
	"github.com/dsh-vision/dsh-vision/settings"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

// importedSuffix is what DSH 0.1.7 adds to the name of settings.yaml, once it
// has copied the sections to a profile's patch file.
const importedSuffix = ".imported"

// draft is the settings files of DSH and of the product, edited in memory.
type draft struct {
	dsh.Config
	// last is the record of the previous run.
	last record
	// disk is each file as it was read; nil if it does not exist.
	disk map[string][]byte
}

// openDraft reads DSH's files, the record, the settings file that the record
// names, and any others that are given.
func openDraft(home dsh.Home, others ...string) (*draft, error) {
	last, text, err := readRecord(home)
	if err != nil {
		return nil, err
	}
	d := &draft{
		Config: dsh.Config{Home: home, Docs: map[string]*yamledit.Doc{}},
		last:   last,
		disk:   map[string][]byte{RecordFile(home): text},
	}
	for _, file := range slices.Concat(d.dshFiles(), others, []string{d.lastSources().File()}) {
		if d.disk[file], err = dsh.ReadFile(file); err != nil {
			return nil, err
		}
		if d.Docs[file], err = dsh.Parse(file, d.disk[file]); err != nil {
			return nil, fmt.Errorf("%w; nothing was changed, so correct the file and try again", err)
		}
	}
	return d, nil
}

func (d *draft) dshFiles() []string {
	files := d.Home.ConfigFiles()
	if slices.ContainsFunc(d.last.Providers, func(p routed) bool { return p.File == d.name(d.Home.SettingsFile()) }) {
		files = append(files, d.Home.SettingsFile()+importedSuffix)
	}
	return files
}

func (d *draft) lastSources() settings.Sources {
	return settings.Sources{Home: d.Home, Config: d.last.Config}
}

// name is what the record calls a file.
func (d *draft) name(file string) string { return nameIn(d.Home, file) }

func nameIn(home dsh.Home, file string) string {
	if relative, err := filepath.Rel(string(home), file); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return file
}

func (d *draft) section(file string, adapter dsh.Adapter) section {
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
		if texts[file] = doc.Bytes(); ours && slices.Contains([]string{"", "{}", "[]"}, string(bytes.TrimSpace(texts[file]))) {
			texts[file] = nil
		}
	}
	return texts
}

// edits lists the writes that turn the files on disk into texts. They are in
// an order that never points DSH at a route that is not there yet, or at a
// server that nothing starts.
func (d *draft) edits(texts map[string][]byte) []edit {
	ofDSH := d.dshFiles()
	rank := func(file string) int {
		switch {
		case file == RecordFile(d.Home):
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
	var edits []edit
	for _, file := range files {
		if !sameFile(d.disk[file], texts[file]) {
			edits = append(edits, edit{file: file, before: d.disk[file], after: texts[file]})
		}
	}
	return edits
}

// sameFile compares two files' contents, where nil is no file.
func sameFile(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }
