package analyze

import (
	"context"
	"image"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/picture"
)

func (q Query) crop(ctx context.Context, s *describe.Session, p describe.Picture, area image.Rectangle) (found finding, err error) {
	png, isPNG := picture.AsPNG(p.Data)
	if !isPNG || area.Size() != p.Size {
		err = picture.DecodeStill(ctx, p.Data, func(still picture.Still) error {
			png = still.PNG(area)
			return nil
		})
		if err != nil {
			return found, err
		}
	}
	found.Box = boxOf(area)
	found.ID, found.File, err = s.KeepCrop(ctx, p, png, q.SaveCrop)
	found.say("The crop of %v has the id %s.", found.Box, found.ID)
	if found.File != "" {
		found.say("It is saved for a day as %s", found.File)
	}
	return found, err
}
