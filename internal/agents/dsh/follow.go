package dsh

import (
	"fmt"

	"github.com/dsh-vision/dsh-vision/internal/agents"
	"github.com/dsh-vision/dsh-vision/internal/daemon"
	"github.com/dsh-vision/dsh-vision/internal/yamledit"
	"github.com/dsh-vision/dsh-vision/settings"
)

// Follow implements agents.Agent.
func (Agent) Follow(sources settings.Sources, listen string) (*agents.Plan, error) {
	last, text, err := readRecord(sources.Home)
	if err != nil || text == nil || last.Config != sources.Config || daemon.URL(last.Listen) == daemon.URL(listen) {
		return nil, err
	}
	d, err := openDraft(sources.Home)
	if err != nil {
		return nil, err
	}
	texts := map[string][]byte{}
	for _, file := range d.Home.ConfigFiles() {
		for _, p := range d.last.Providers {
			s := d.section(file, p.Adapter)
			if !p.serves(yamledit.Text(s.get(p.Address.Path...)), d.last.Listen) {
				continue
			}
			if _, err := s.set(p.Address.Path, p.url(listen)); err != nil {
				return nil, fmt.Errorf("%s: %w", file, err)
			}
			texts[file] = s.doc.Bytes()
		}
	}
	for file, text := range texts {
		if snapshot := d.last.Files[d.name(file)]; snapshot.After == agents.Digest(d.disk[file]) {
			snapshot.After = agents.Digest(text)
			d.last.Files[d.name(file)] = snapshot
		}
	}
	d.last.Listen = listen
	texts[d.Home.RecordFile()] = agents.RecordText(d.last)
	return &agents.Plan{Edits: d.edits(texts)}, nil
}
