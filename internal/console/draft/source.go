package draft

import (
	"cmp"
	"errors"
	"slices"

	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/internal/yamledit"
	"github.com/dsh-vision/dsh-vision/settings"
)

const (
	listSetting = "describers"
	// offSetting is the list's key while it is switched off. It keeps every byte that way.
	offSetting = "describersOff"
)

var listPath = yamledit.Path{listSetting}

// Source is where auto mode gets its vision models. The file tells these apart
// by a list that is absent, filled or empty, which is too easy to get wrong.
type Source string

// The sources.
const (
	Discover Source = "discover"
	List     Source = "list"
	OCRAlone Source = "ocr"
)

// SourceOf returns the source of some settings.
func SourceOf(s *settings.Settings) Source {
	switch {
	case s.Describers == nil:
		return Discover
	case len(s.Describers) == 0:
		return OCRAlone
	}
	return List
}

// Off returns the list that choosing the source List would switch on again, if any.
func (s *Saved) Off() []settings.Describer {
	if SourceOf(s.Settings) == List || s.Settings.Origins[offSetting].Layer != settings.FromFile {
		return nil
	}
	return s.Settings.DescribersOff
}

// list returns the user's describers, whether they are on or off.
func (s *Saved) list() []settings.Describer {
	return slices.Concat(s.Settings.Describers, s.Off())
}

func (d *draft) setSource(source Source, entries []Entry) error {
	saved := SourceOf(d.Settings)
	wanted := cmp.Or(source, saved)
	switch {
	case !slices.Contains([]Source{Discover, List, OCRAlone}, wanted):
		return errors.New(`"source" must be discover, list or ocr`)
	case wanted != List && len(entries) > 0:
		return errors.New(`describers need "source": "list", which stops any other model from being used`)
	case wanted == saved && (wanted != List || entries == nil):
		return nil
	case wanted == List && len(entries) == 0 && (entries != nil || len(d.Off()) == 0):
		return message.Errorf("list_needs_describer", "the list has no describer; add one, or choose another source")
	case d.FixedBy(listSetting) != "":
		return d.refuseFixed(listSetting)
	case wanted == List:
		return d.switchOn(entries)
	case saved == List:
		if err := d.switchOff(); err != nil {
			return err
		}
	}
	if wanted == OCRAlone {
		return d.doc.Set(listPath, []string{})
	}
	if err := cmp.Or(d.doc.Delete(listPath), d.load()); err != nil {
		return err
	}
	if d.next.Describers != nil {
		return message.Errorf("list_elsewhere", "%s lists describers, which turns discovery off; remove the list there", d.next.Origins[listSetting])
	}
	return nil
}

// switchOn puts the list in force: with no entries, as it was.
func (d *draft) switchOn(entries []Entry) error {
	if len(d.Off()) > 0 {
		if err := cmp.Or(d.doc.Delete(listPath), d.doc.Rename(yamledit.Path{offSetting}, listSetting)); err != nil {
			return err
		}
	}
	if entries == nil {
		return nil
	}
	return d.setList(entries)
}

func (d *draft) switchOff() error {
	if len(yamledit.Items(d.doc.Get(offSetting))) > 0 {
		return message.Errorf("two_lists", "the file has a list under %s already, which this one would replace; join the two by hand, or remove one", offSetting)
	}
	return cmp.Or(d.ownList(), d.doc.Delete(yamledit.Path{offSetting}), d.doc.Rename(listPath, offSetting))
}
