package dsh

import (
	"fmt"
	"slices"

	"github.com/dsh-vision/dsh-vision/internal/agents"
	dshfiles "github.com/dsh-vision/dsh-vision/settings/dsh"
)

// attachmentRow is where DSH 0.1.0 refuses an image of over 2000 px or 3.5 MiB,
// which a Retina screenshot is. Later versions shrink it instead.
const attachmentRow dshfiles.Adapter = "attachment-local"

var attachmentLimits = []struct {
	key   string
	value int
}{{"maxImageDimension", 10_000}, {"maxImageBytes", 20 << 20}}

// liftAttachmentLimits sets those limits that the user has not.
func (c *connector) liftAttachmentLimits(plan *agents.Plan) error {
	if !c.release.RefusesLargeImages {
		return nil
	}
	// A row in the home's file would replace the user's own in a profile.
	files := slices.DeleteFunc(c.Home.ConfigFiles(), func(file string) bool {
		return !dshfiles.IsPatchFile(file) || c.section(file, attachmentRow).get() == nil
	})
	if len(files) == 0 {
		files = []string{c.Home.PatchFile()}
	}
	for _, file := range files {
		row := c.section(file, attachmentRow)
		for _, limit := range attachmentLimits {
			if row.get(limit.key) != nil {
				continue
			}
			// An open DSH reloads the row, which interrupts its turn, and an upgrade must not.
			if c.ServerIsUp && c.last.Listen != "" && len(c.last.Attachments) == 0 {
				plan.Warnings = append(plan.Warnings, "This DSH refuses images of over 2000 px, and lifting that would interrupt a turn. "+
					`To lift it, close DSH, run "dsh-vision stop", and run setup again.`)
				return nil
			}
			done, err := row.set([]string{limit.key}, limit.value)
			if err != nil {
				return fmt.Errorf("%s: %w", file, err)
			}
			c.next.Attachments[c.name(file)] = append(c.next.Attachments[c.name(file)], done)
		}
	}
	return nil
}
