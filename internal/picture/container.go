package picture

import (
	"bytes"
	"image"
	"io"
	"slices"
)

// container is what a walk over a file's chunks finds, with no pixel decoded.
// A walk reports false when the file is damaged or cut short.
type container struct {
	parts    [][]byte // joined, the file without its metadata
	metadata bool     // there may be EXIF, and so an orientation
	alpha    bool     // there may be transparent pixels
	lossy    bool
	reencode bool // the parts will do for a decoder but must not be sent

	stored image.Point // the size of the pixels as they are stored; zero: the decoder's header says
	kind   string      // what is unusual about the file, for when no decoder takes it
	frames []frame     // what an animation draws, if a library does not play it
	count  int         // its frames or pages; zero for one
}

// keep adds a piece of the file, extending the last part where they adjoin.
func (c *container) keep(piece []byte) {
	if n := len(c.parts); n > 0 {
		last := c.parts[n-1]
		if cap(last) > len(last) && &last[:len(last)+1][len(last)] == &piece[0] {
			c.parts[n-1] = last[:len(last)+len(piece)]
			return
		}
	}
	c.parts = append(c.parts, piece)
}

func (c *container) bytes() []byte {
	if len(c.parts) == 1 {
		return slices.Clip(c.parts[0])
	}
	return slices.Concat(c.parts...)
}

func (c *container) reader() io.Reader {
	readers := make([]io.Reader, len(c.parts))
	for i, part := range c.parts {
		readers[i] = bytes.NewReader(part)
	}
	return io.MultiReader(readers...)
}
