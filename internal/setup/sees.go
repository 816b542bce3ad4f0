package setup

import (
	"context"
	"fmt"

	"github.com/dsh-vision/dsh-vision/internal/agents"
	"github.com/dsh-vision/dsh-vision/internal/yamledit"
	"github.com/dsh-vision/dsh-vision/settings"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

// AddSeeingModel names a model under a route's "sees", which makes it a describer
// for that route. It counts as the user's own edit, so the route outlives undo.
func AddSeeingModel(ctx context.Context, sources settings.Sources, route, model string) error {
	before, err := dsh.ReadFile(sources.File())
	if err != nil {
		return err
	}
	doc, err := yamledit.Parse(before)
	if err == nil {
		err = doc.Append(yamledit.Path{"routes", route, "sees"}, model)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", sources.File(), err)
	}
	if _, err := settings.LoadDraft(sources, doc.Bytes()); err != nil {
		return err
	}
	edit := agents.NewEdit(sources.File(), before, doc.Bytes())
	return (&Plan{Plan: &agents.Plan{Edits: []agents.Edit{edit}}, home: sources.Home}).Apply(ctx)
}
