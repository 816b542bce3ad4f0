package dsh

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dsh-vision/dsh-vision/internal/agents"
	"github.com/dsh-vision/dsh-vision/internal/yamledit"
	"github.com/dsh-vision/dsh-vision/settings"
	dshfiles "github.com/dsh-vision/dsh-vision/settings/dsh"
)

// Disconnect implements agents.Agent.
func (a Agent) Disconnect() (*agents.Plan, error) {
	home := a.Home
	d, err := openDraft(home)
	if err != nil || d.disk[home.RecordFile()] == nil {
		return nil, err
	}
	// The way out must not depend on the product's settings being right.
	current, _ := settings.Load(d.lastSources())
	if err := d.undo(current); err != nil {
		return nil, err
	}
	texts := d.texts()
	texts[home.RecordFile()] = nil
	plan := &agents.Plan{Edits: d.edits(texts)}
	slices.Reverse(plan.Edits)
	return plan, nil
}

// undo takes the last run out of the draft. current may be nil.
func (d *draft) undo(current *settings.Settings) error {
	listens := []string{d.last.Listen}
	if current != nil {
		listens = append(listens, current.Listen)
	}
	for _, file := range d.dshFiles() {
		if err := d.undoFile(file, current, listens); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	if own := d.lastSources().File(); !d.restore(own) {
		if err := d.section(own, "").revert(d.last.Own...); err != nil {
			return fmt.Errorf("%s: %w", own, err)
		}
	}
	return nil
}

func (d *draft) undoFile(file string, current *settings.Settings, listens []string) error {
	edited := *d.section(file, "").doc
	restored := d.restore(file)
	for _, p := range slices.Backward(d.last.Providers) {
		address := yamledit.Text(section{&edited, file, p.Adapter}.get(p.Address.Path...))
		if owner, ok := d.last.owner(d.name(file), p.Name, address, listens...); !ok || owner.File != p.File {
			continue
		}
		s, connected := d.section(file, p.Adapter), p.serves(address, listens...)
		changes := p.Changes
		if connected {
			changes = append([]change{p.Address}, changes...)
		}
		if !restored {
			if err := s.revert(changes...); err != nil {
				return err
			}
		}
		if moved := p.address(current); connected && moved != p.Upstream+p.Suffix {
			if _, err := s.set(p.Address.Path, moved); err != nil {
				return err
			}
		}
	}
	if restored || !dshfiles.IsPatchFile(file) || d.last.Listen == "" {
		return nil
	}
	if err := d.section(file, attachmentRow).revert(d.last.Attachments[d.name(file)]...); err != nil {
		return err
	}
	return removeRow(d.Docs[file])
}

// restore puts a file back as it was, if nobody has touched it since setup.
func (d *draft) restore(file string) bool {
	snapshot, ok := d.last.Files[strings.TrimSuffix(d.name(file), dshfiles.ImportedSuffix)]
	if !ok || snapshot.After != agents.Digest(d.disk[file]) {
		return false
	}
	var before []byte
	if snapshot.Before != nil {
		before = []byte(*snapshot.Before)
	}
	doc, err := yamledit.Parse(before)
	if err == nil {
		d.Docs[file] = doc
	}
	return err == nil
}
