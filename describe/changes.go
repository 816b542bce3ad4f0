package describe

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/ocr"
)

const changesPrompt = `A screen has changed in %d places, and you see only those, as strips. Each has its number on its left, in white on magenta. %s

Say briefly what is new, under these two headings.
Summary: a few words.
Text: a line for each number, in the form "1. its name: what it was -> what it is now". Quote changed text exactly, and give changes of state and colour. Where a strip holds much that is new, such as a dialog or more of a page, go on below its line with all of its text, verbatim.`

const (
	beforeAndAfter = "Image 1 shows each place before. Image 2 shows it now, with some unchanged surroundings to name it by. One that is only in image 2 has just scrolled into view."
	onlyAfter      = "They have just scrolled into view."
)

// ask has a model say what is in the unread entries. The text is its whole reply.
func (d *difference) ask(ctx context.Context, model *chain.Model, language string) (cache.Text, error) {
	sheets, legend := []file{{data: d.before.file}, {data: d.after.file}}, beforeAndAfter
	if d.before.file == nil {
		sheets, legend = sheets[1:], onlyAfter
	}
	p := prompt{task: fmt.Sprintf(changesPrompt, len(d.unread), legend), testTask: fmt.Sprintf(changesPrompt, 1, legend), language: language, depth: Standard}
	return askTogether(ctx, model, p, sheets)
}

var (
	textHeading  = regexp.MustCompile(`(?im)^[^\p{L}\n]*text[*_ \t]*(?:[:：][*_]*|$)\s*`)
	numberedLine = regexp.MustCompile(`(?m)^[-* ]*(\d{1,2})[.):、：]\**[ \t]*`)
)

// part gives each unread entry its line of a reply. If that cannot be done, it returns the reply.
func (d *difference) part(reply string) (loose string) {
	heading := textHeading.FindStringIndex(reply)
	if heading == nil || strings.HasSuffix(reply, CutOffNotice) {
		return reply
	}
	lines := reply[heading[1]:]
	// A list in the image's own text may be numbered too, and then no number can be trusted.
	numbers := numberedLine.FindAllStringSubmatchIndex(lines, -1)
	if len(numbers) != len(d.unread) || numbers[0][0] > 0 {
		return reply
	}
	texts := numberedLine.Split(lines, -1)[1:]
	for i, at := range numbers {
		if texts[i] = strings.TrimSpace(texts[i]); texts[i] == "" || lines[at[2]:at[3]] != strconv.Itoa(i+1) {
			return reply
		}
	}
	for i, e := range d.unread {
		e.Text = texts[i]
	}
	return ""
}

// read has OCR say what is in the unread entries, and returns all of that.
func (d *difference) read(ctx context.Context, engine OCR) (string, error) {
	var lines [2][]ocr.Line
	reading, ctx := errgroup.WithContext(ctx)
	for i, strips := range []sheet{d.before, d.after} {
		if strips.file != nil {
			reading.Go(func() (err error) {
				lines[i], err = engine.Lines(ctx, strips.file)
				return err
			})
		}
	}
	if err := reading.Wait(); err != nil {
		return "", err
	}
	var all []string
	for i, e := range d.unread {
		was, now := ocr.TextOf(ocr.Within(lines[0], d.before.places[i])), ocr.TextOf(ocr.Within(lines[1], d.after.places[i]))
		e.Text, all = cmp.Or(now, "(no text)"), append(all, now)
		gone := slices.DeleteFunc(strings.Split(was, "\n"), func(line string) bool {
			return strings.Contains(" "+OneLine(now)+" ", " "+OneLine(line)+" ") || strings.TrimSpace(line) == ""
		})
		switch {
		case e.isNew:
		case len(gone) > 0:
			e.Text += " (was: " + OneLine(strings.Join(gone, " / ")) + ")"
		default: // text was added, or something else has changed
			e.Text += fmt.Sprintf(" (pixels there went from %v to %v)", e.change.Before, e.change.After)
		}
	}
	return strings.Join(all, "\n"), nil
}
