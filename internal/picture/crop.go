package picture

import (
	"context"
	"image"
)

// Crop returns a region at full resolution: as JPEG if the source is lossy,
// and otherwise as PNG. What lies outside the image is left out. Of frames
// or pages it returns that region of each, one below another.
func Crop(ctx context.Context, data []byte, region Region) ([]byte, error) {
	f, err := open(data)
	if err != nil {
		return nil, err
	}
	var cropped []byte
	err = f.withPixels(ctx, func(stored []image.Image) (err error) {
		pictures := f.upright(stored)
		for i, img := range pictures {
			part, err := region.In(img.Rect.Size())
			if err != nil {
				return err
			}
			pictures[i] = crop(img, part)
		}
		part := sheet(pictures)
		if f.lossy {
			cropped, err = EncodeJPEG(part, 95)
		} else {
			cropped = EncodePNG(part)
		}
		return err
	})
	return cropped, err
}
