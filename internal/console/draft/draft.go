// Package draft edits the product's settings file for the console. A draft is
// checked whole before anything is written, and never sends a key somewhere new.
package draft

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/natefinch/atomic"

	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/app"
	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/internal/yamledit"
	"github.com/dsh-vision/dsh-vision/settings"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

// ErrChanged means that the settings were edited after they were read.
var ErrChanged = message.Errorf("settings_changed", "the settings were changed elsewhere in the meantime, so nothing was saved; load them again")

// Change is an edit. What it leaves out stays as it is.
type Change struct {
	// Revision is that of the settings which the change was made from.
	Revision string  `json:"revision"`
	Mode     *string `json:"mode"`
	Model    *string `json:"model"`
	Depth    *string `json:"depth"`
	Language *string `json:"language"`
	Source   Source  `json:"source"`
	// Describers is the whole list, in its new order.
	Describers []Entry `json:"describers"`
}

// Saved is the settings as the files have them now.
type Saved struct {
	Settings *settings.Settings
	Keys     settings.Keys
	Revision string

	sources  settings.Sources
	snapshot *app.Snapshot
	text     []byte
}

// Read loads the settings afresh.
func Read(a *app.App) (_ *Saved, err error) {
	s := &Saved{sources: a.Sources, snapshot: a.Current()}
	if s.text, err = dsh.ReadFile(s.sources.File()); err != nil {
		return nil, err
	}
	if s.Settings, err = settings.LoadDraft(s.sources, s.text); err != nil {
		return nil, err
	}
	if s.Keys, err = settings.LoadKeys(s.sources.Home); err != nil {
		return nil, err
	}
	// The list may come from DSH's file, which changes for other reasons too.
	s.Revision = fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(slices.Clip(s.text), s.Settings.Describers)))
	return s, nil
}

// FixedBy names the flag or variable that outranks the file for a setting, if any.
func (s *Saved) FixedBy(setting string) string {
	if origin := s.Settings.Origins[setting]; origin.Layer > settings.FromFile {
		return origin.Name
	}
	return ""
}

// draft is the settings with a change made, in memory.
type draft struct {
	*Saved
	doc  *yamledit.Doc
	next *settings.Settings
	// entered holds the keys that came with the change, by their names.
	entered map[string]string
}

func (s *Saved) draft(change Change) (*draft, error) {
	if change.Revision == "" {
		return nil, errors.New(`"revision" is missing; give the one that came with the settings`)
	}
	if change.Revision != s.Revision {
		return nil, ErrChanged
	}
	doc, err := yamledit.Parse(s.text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.sources.File(), err)
	}
	d := &draft{Saved: s, doc: doc, entered: map[string]string{}}
	err = errors.Join(
		d.set("mode", s.Settings.Mode, change.Mode),
		d.set("model", s.Settings.Model, change.Model),
		d.set("depth", s.Settings.Depth, change.Depth),
		d.set("language", s.Settings.Language, change.Language),
		d.setSource(change.Source, change.Describers),
	)
	if err == nil {
		err = d.load()
	}
	if err == nil && len(change.Describers) > 0 {
		err = d.settleSecrets(change.Describers)
	}
	return d, err
}

func (d *draft) set(setting, saved string, value *string) error {
	if value == nil || *value == saved {
		return nil
	}
	return cmp.Or(d.refuseFixed(setting), d.doc.Set(yamledit.Path{setting}, *value))
}

func (d *draft) refuseFixed(setting string) error {
	if name := d.FixedBy(setting); name != "" {
		return message.Errorf("setting_fixed", "%s is fixed by %s; change it where the server starts", setting, name)
	}
	return nil
}

// load words a fault without its line, which is in a text that nobody has seen.
func (d *draft) load() (err error) {
	d.next, err = settings.LoadDraft(d.sources, d.doc.Bytes())
	if fault, ok := errors.AsType[*settings.Error](err); ok {
		return &Invalid{fault.Path, fault.Problem}
	}
	return err
}

// Invalid is a value that a change must not give a setting.
type Invalid struct {
	Setting string          `json:"setting"`
	Problem message.Message `json:"problem"`
}

func (e *Invalid) Error() string { return e.Coded().Text }

// Coded returns the problem, after the setting's path.
func (e *Invalid) Coded() message.Message { return message.Join(e.Setting, ": ", e.Problem) }

// Try returns an entry as it would be asked if it were saved, and writes nothing.
func (s *Saved) Try(revision string, entry Entry) (chain.Describer, error) {
	d, err := s.draft(Change{Revision: revision, Source: List, Describers: []Entry{entry}})
	if err != nil {
		return chain.Describer{}, err
	}
	built := s.snapshot.Describer(d.next.Describers[0])
	if key, ok := d.entered[built.KeyName]; ok {
		if built.Unusable != nil && built.Unusable.Cause.Code == chain.MissingKey(built.Name, built.KeyName).Cause.Code {
			built.Unusable = nil
		}
		built.Config.Key, built.KeyIsNew = key, true
	}
	return built, nil
}

// Save makes a change, and any keys that come with it: all of it or none.
func (s *Saved) Save(change Change) error {
	d, err := s.draft(change)
	if err != nil {
		return err
	}
	if change.Mode != nil || change.Model != nil || change.Source != "" || change.Describers != nil {
		if err := d.checkSpecified(); err != nil {
			return err
		}
	}
	if err := d.write(); err != nil {
		for name := range d.entered {
			former, _ := s.Keys.Lookup(name)
			err = errors.Join(err, settings.SaveKey(s.sources.Home, name, former))
		}
		return err
	}
	return d.dropUnusedKeys()
}

// checkSpecified keeps a save from making every request with an image fail.
func (d *draft) checkSpecified() error {
	model := d.next.Model
	listed := slices.ContainsFunc(d.next.Describers, func(other settings.Describer) bool { return other.Name == model })
	ofDSH := slices.ContainsFunc(d.snapshot.DSHDescribers(), func(other chain.Describer) bool { return other.Name == model })
	if d.next.Mode == settings.ModeSpecified && model != settings.OCRModel && !listed && !ofDSH {
		return message.Errorf("specified_missing", "the mode is specified, but there would be no describer named %s; choose another, or auto", model)
	}
	return nil
}

// write saves the keys first, so that the file never names one that is missing.
func (d *draft) write() error {
	for name, key := range d.entered {
		if err := settings.SaveKey(d.sources.Home, name, key); err != nil {
			return err
		}
	}
	file := d.sources.File()
	switch now, err := dsh.ReadFile(file); {
	case err != nil:
		return err
	case !bytes.Equal(now, d.text):
		return ErrChanged
	case bytes.Equal(now, d.doc.Bytes()):
		return nil
	}
	if target, err := filepath.EvalSymlinks(file); err == nil {
		file = target // a link from a folder of dotfiles stays a link
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(file, bytes.NewReader(d.doc.Bytes()))
}
