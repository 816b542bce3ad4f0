package setup

import (
	"context"
	"fmt"

	"github.com/dsh-vision/dsh-vision/internal/daemon"
	"github.com/dsh-vision/dsh-vision/internal/yamledit"
	"github.com/dsh-vision/dsh-vision/settings"
)

// Follow moves the addresses that setup wrote to a new listener, so that a
// change of "listen" does not leave DSH calling a dead port. It does nothing
// if setup has not run, or ran with other settings.
func Follow(ctx context.Context, sources settings.Sources, listen string) error {
	last, text, err := readRecord(sources.Home)
	if err != nil || text == nil || last.Config != sources.Config || daemon.URL(last.Listen) == daemon.URL(listen) {
		return err
	}
	d, err := openDraft(sources.Home)
	if err != nil {
		return err
	}
	texts := map[string][]byte{}
	for _, file := range d.Home.ConfigFiles() {
		for _, p := range d.last.Providers {
			s := d.section(file, p.Adapter)
			if !p.serves(yamledit.Text(s.get(p.Address.Path...)), d.last.Listen) {
				continue
			}
			if _, err := s.set(p.Address.Path, p.url(listen)); err != nil {
				return fmt.Errorf("%s: %w", file, err)
			}
			texts[file] = s.doc.Bytes()
		}
	}
	for file, text := range texts {
		if snapshot := d.last.Files[d.name(file)]; snapshot.After == digest(d.disk[file]) {
			snapshot.After = digest(text)
			d.last.Files[d.name(file)] = snapshot
		}
	}
	d.last.Listen = listen
	texts[RecordFile(d.Home)] = d.last.text()
	return (&Plan{home: d.Home, edits: d.edits(texts)}).Apply(ctx)
}
