package picture

import (
	"image"
	"io"

	"github.com/bep/imagemeta"
)

// orientation says how stored pixels become displayed ones. Zero is upright.
type orientation struct {
	transpose    bool // rows become columns, and then
	flipX, flipY bool // the result is mirrored
}

// exifOrientations is indexed by the value of EXIF's Orientation tag.
var exifOrientations = [...]orientation{
	2: {flipX: true},
	3: {flipX: true, flipY: true},
	4: {flipY: true},
	5: {transpose: true},
	6: {transpose: true, flipX: true},
	7: {transpose: true, flipX: true, flipY: true},
	8: {transpose: true, flipY: true},
}

func readOrientation(file io.ReadSeeker, format imagemeta.ImageFormat) (o orientation) {
	// Viewers show an image with broken metadata as it is stored, and so do we.
	_, _ = imagemeta.Decode(imagemeta.Options{
		R:           file,
		ImageFormat: format,
		Sources:     imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool {
			return tag.Tag == "Orientation" && tag.Namespace == "IFD0"
		},
		HandleTag: func(tag imagemeta.TagInfo) error {
			if value, ok := tag.Value.(uint16); ok && int(value) < len(exifOrientations) {
				o = exifOrientations[value]
			}
			return imagemeta.ErrStopWalking
		},
	})
	return o
}

// swap converts a stored size to a displayed one, or back.
func (o orientation) swap(size image.Point) image.Point {
	if o.transpose {
		return image.Pt(size.Y, size.X)
	}
	return size
}

func (o orientation) apply(stored *image.RGBA) *image.RGBA {
	if o == (orientation{}) {
		return stored
	}
	size := o.swap(stored.Rect.Size())
	upright := image.NewRGBA(image.Rectangle{Max: size})
	origin, stepX, stepY := 0, 4, stored.Stride
	if o.transpose {
		stepX, stepY = stepY, stepX
	}
	if o.flipX {
		origin, stepX = origin+(size.X-1)*stepX, -stepX
	}
	if o.flipY {
		origin, stepY = origin+(size.Y-1)*stepY, -stepY
	}
	for y := range size.Y {
		row, from := upright.Pix[y*upright.Stride:], origin+y*stepY
		for x := range size.X {
			*(*[4]byte)(row[4*x:]) = [4]byte(stored.Pix[from+x*stepX:])
		}
	}
	return upright
}
