package picture

import (
	"context"
	"encoding/binary"
	"fmt"
	"image"

	"golang.org/x/image/bmp"

	"github.com/dsh-vision/dsh-vision/internal/picture/codec"
)

const os2Header = 12

// walkBMP reads only the header. A BMP is always decoded, which finds any damage.
func walkBMP(data []byte) (c container, intact bool) {
	const bitFields = 3
	if len(data) < 34 {
		return c, false
	}
	number := func(at int) int { return int(int32(binary.LittleEndian.Uint32(data[at:]))) }
	c = container{parts: [][]byte{data}, reencode: true, stored: image.Pt(number(18), distance(number(22), 0))}
	switch compression := number(30); {
	case number(14) == os2Header:
		c.stored = shortPoint(data[18:])
	case compression > bitFields:
		c.kind = fmt.Sprintf("compression method %d", compression)
	}
	return c, true
}

// decodeBMP leaves to a second library what x/image refuses, such as run lengths and 16 bits a pixel.
func decodeBMP(ctx context.Context, f *file) ([]image.Image, error) {
	if _, err := bmp.DecodeConfig(f.reader()); err == nil {
		return inGo(bmp.Decode)(ctx, f)
	}
	return f.decodeIn(ctx, codec.SVG, f.bytes())
}
