package describe

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/internal/diff"
	"github.com/dsh-vision/dsh-vision/internal/picture"
)

// dearestDifference is the share of a screen's pixels beyond which it is read in full.
const dearestDifference = 0.6

// difference is what has changed on a screen since its base.
type difference struct {
	cache.Difference
	base      *base
	identical bool
	entries   []entry
	// unread has the entries that the last difference lacks, and a strip of each in before and after.
	unread        []*entry
	before, after sheet
}

// entry is one changed area. Its JSON form is stored.
type entry struct {
	Box image.Rectangle `json:"box"`
	// Pixels is a hash of the area and the rest of its line. While that stays the same, so does Text.
	Pixels string `json:"pixels"`
	Text   string `json:"text"`

	change diff.Change
	isNew  bool // scrolling has brought it into view
}

func (e entry) label() string {
	label := fmt.Sprintf("[%d,%d,%d,%d]", e.Box.Min.X, e.Box.Min.Y, e.Box.Dx(), e.Box.Dy())
	if e.isNew {
		label += " now in view:"
	}
	return label
}

// sheet is strips of a screen in one PNG file, and where each is in it.
type sheet struct {
	file   []byte
	places []image.Rectangle
	size   image.Point
}

func sheetOf(strips []*image.RGBA, kind cache.Kind) sheet {
	arrange := picture.Collage
	if kind == cache.ByOCR {
		arrange = picture.Column
	}
	all, places := arrange(strips)
	if all == nil {
		return sheet{places: places}
	}
	return sheet{picture.EncodePNG(all), places, all.Rect.Size()}
}

// differenceOf compares a file with its base, for a text of some kind. It returns nil if the file is better read in full.
func (s *Session) differenceOf(ctx context.Context, f file, kind cache.Kind) (d *difference) {
	// Only a model's description is a base for another's.
	if f.base == nil || kind == cache.ByModel && f.base.text.Kind != kind {
		return nil
	}
	// If either cannot be decoded, reading in full finds out which.
	_ = picture.DecodeStills(ctx, [][]byte{f.base.data, f.data}, func(stills []picture.Still) error {
		if update, ok := diff.Follow(stills[0], stills[1], dearestDifference); ok {
			d = newDifference(f.base, kind, update, stills[1].RGBA)
		}
		return nil
	})
	if d == nil {
		return nil
	}
	last, screen := f.base.last.Difference, f.area.Size()
	d.Owner, d.Step = s.caller.Owner, last.Step+1
	d.Cost = float64(d.before.size.X*d.before.size.Y+d.after.size.X*d.after.size.Y) / float64(screen.X*screen.Y)
	d.Spent = last.Spent + d.Cost
	// Once steps keep costing more than their average, with the base counted in, a new base is cheaper.
	isStale := min(d.Cost, last.Cost) > (1+last.Spent)/float64(d.Step)
	const legibleHeight = 1600 // a taller sheet would be shrunk more than the screen
	if isStale || d.Cost > dearestDifference || d.after.size.Y > max(legibleHeight, screen.X) {
		return nil
	}
	return d
}

func newDifference(b *base, kind cache.Kind, update diff.Update, screen *image.RGBA) *difference {
	d := &difference{base: b, identical: update.Identical, entries: make([]entry, len(update.Areas))}
	d.Base, d.Scroll = b.text.ID, update.By
	known := d.lastEntries(kind)
	var before, after []*image.RGBA
	for i, area := range update.Areas {
		e := &d.entries[i]
		*e = entry{Box: area.Box, Pixels: hashOf(screen, area.Line), change: area.Change, isNew: area.Before == nil}
		if at := slices.IndexFunc(known, e.isSame); at >= 0 {
			e.Text = known[at].Text
		} else {
			d.unread, before, after = append(d.unread, e), append(before, area.Before), append(after, area.After)
		}
	}
	d.before, d.after = sheetOf(before, kind), sheetOf(after, kind)
	return d
}

func (e entry) isSame(other entry) bool { return e.Box == other.Box && e.Pixels == other.Pixels }

// lastEntries returns those that the last difference from the same base has read, if they hold for this one.
func (d *difference) lastEntries(kind cache.Kind) []entry {
	if last := d.base.last; last.Kind == kind && last.Difference.Scroll == d.Scroll {
		return slices.DeleteFunc(entriesIn(last), func(e entry) bool { return e.Text == "" })
	}
	return nil
}

func entriesIn(text cache.Text) (entries []entry) {
	_ = json.Unmarshal([]byte(text.Difference.Entries), &entries) // there may be none
	return entries
}

func hashOf(img *image.RGBA, box image.Rectangle) string {
	hash := sha256.New()
	for y := box.Min.Y; y < box.Max.Y; y++ {
		hash.Write(img.Pix[img.PixOffset(box.Min.X, y):][:4*box.Dx()])
	}
	return fmt.Sprintf("%.16x", hash.Sum(nil))
}

// fill gives a text its body, once the unread entries have theirs. loose is a
// reply that could not be parted among them.
func (d *difference) fill(text *cache.Text, frame Frame, summary, loose string) {
	frame.Hint = "" // its base has it
	var all, added []string
	for i, e := range d.entries {
		line := e.label() + " " + e.Text
		if number := slices.Index(d.unread, &d.entries[i]) + 1; number > 0 {
			if loose != "" {
				line = fmt.Sprint(e.label(), " is ", number, " below")
			}
			added = append(added, line)
		}
		all = append(all, line)
	}
	if loose != "" {
		all, added = append(all, loose), append(added, loose)
	}

	lead := "Same as " + d.Base
	switch {
	case d.Scroll > 0:
		lead += fmt.Sprintf(", scrolled down %d px", d.Scroll)
	case d.Scroll < 0:
		lead += fmt.Sprintf(", scrolled up %d px", -d.Scroll)
	}
	switch {
	case len(all) > 0:
		lead += ", but at [x,y,w,h]:\n"
	case d.identical:
		lead += ", pixel for pixel."
	default:
		lead += ", with no other visible change."
	}
	text.Body, text.Summary = frame.Around(lead+strings.Join(all, "\n")), SummaryOf("As "+d.Base+": "+summary)

	entries, _ := json.Marshal(d.entries) // strings and numbers cannot fail
	d.Entries = string(entries)
	// A reader who has the last difference needs only what is new since then. That one
	// must have an entry for each of its areas, or not all that it had could be taken back.
	if last := d.lastEntries(text.Kind); len(d.unread) < len(d.entries) && d.base.last.Difference.Parted {
		d.Last = d.base.last.ID
		d.Brief = frame.Around(strings.Join(slices.Concat([]string{"Same as " + d.Last + ", but:"}, d.undone(last), added), "\n"))
	}
	d.Parted = loose == ""
	text.Difference = d.Difference
}

// undone returns a line for the earlier changes that are gone, and that no new entry covers.
func (d *difference) undone(earlier []entry) []string {
	var boxes []string
	for _, old := range earlier {
		if !slices.ContainsFunc(d.entries, func(e entry) bool { return old.Box.In(e.Box) }) {
			boxes = append(boxes, old.label())
		}
	}
	if boxes == nil {
		return nil
	}
	return []string{strings.Join(boxes, " ") + " back as in " + d.Base + ", but for any box inside"}
}
