package picture

import (
	"context"
	"encoding/binary"
	"fmt"
	"image"

	"github.com/dsh-vision/dsh-vision/internal/picture/codec"
)

// The tags that say what a TIFF's page is.
const (
	tagSubfile      = 254
	tagWidth        = 256
	tagHeight       = 257
	tagDepth        = 258
	tagCompression  = 259
	tagPhotometric  = 262
	tagSampleFormat = 339
)

// walkTIFF counts the pages and finds the largest.
func walkTIFF(data []byte) (c container, intact bool) {
	const thumbnailOrMask = 1 | 4
	if len(data) < 8 {
		return c, false
	}
	c = container{parts: [][]byte{data}, metadata: true, reencode: true}
	t := tiffFile{data, binary.BigEndian}
	if data[0] == 'I' {
		t.order = binary.LittleEndian
	}
	seen := map[int64]bool{0: true}
	for at := int64(t.order.Uint32(data[4:])); !seen[at] && len(seen) < maxFrames; {
		seen[at] = true
		tags, next := t.directory(at)
		at = next
		size := image.Pt(tags[tagWidth], tags[tagHeight])
		if size.X <= 0 || size.Y <= 0 {
			break
		}
		if c.count > 0 && tags[tagSubfile]&thumbnailOrMask != 0 {
			continue
		}
		c.count++
		if int64(size.X)*int64(size.Y) > int64(c.stored.X)*int64(c.stored.Y) {
			c.stored = size
		}
		if c.kind == "" {
			c.kind = unusualTIFF(tags)
		}
	}
	return c, c.count > 0
}

type tiffFile struct {
	data  []byte
	order binary.ByteOrder
}

// directory returns the first value of each tag above, and where the next directory is.
func (t tiffFile) directory(at int64) (tags map[int]int, next int64) {
	const entrySize, short, long, mostEntries = 12, 3, 4, 1000
	size := int64(len(t.data))
	if at+2 > size {
		return nil, 0
	}
	entries := int64(t.order.Uint16(t.data[at:]))
	end := at + 2 + entrySize*entries
	if end+4 > size || entries > mostEntries {
		return nil, 0
	}
	tags = map[int]int{}
	for entry := t.data[at+2 : end]; len(entry) > 0; entry = entry[entrySize:] {
		tag, kind, count, value := int(t.order.Uint16(entry)), t.order.Uint16(entry[2:]), t.order.Uint32(entry[4:]), entry[8:]
		if offset := int64(t.order.Uint32(value)); kind == short && count > 2 && offset+2 <= size {
			value = t.data[offset:]
		}
		switch kind {
		case short:
			tags[tag] = int(t.order.Uint16(value))
		case long:
			tags[tag] = int(t.order.Uint32(value))
		}
	}
	return tags, int64(t.order.Uint32(t.data[end:]))
}

// unusualTIFF names what our build of libtiff cannot turn into colours.
func unusualTIFF(tags map[int]int) string {
	const floatingPoint, cmyk = 3, 5
	compressions := map[int]string{34661: "JBIG", 34676: "LogLuv", 34677: "LogLuv", 34712: "JPEG 2000", 34887: "LERC", 34925: "LZMA", 50000: "Zstandard", 50001: "WebP"}
	switch depth, compression := tags[tagDepth], compressions[tags[tagCompression]]; {
	case compression != "":
		return compression + " compression"
	case tags[tagSampleFormat] == floatingPoint:
		return "floating-point samples"
	case depth > 16 || depth&(depth-1) != 0:
		return fmt.Sprintf("%d bits a sample", depth)
	case depth == 16 && tags[tagPhotometric] == cmyk:
		return "16-bit CMYK"
	}
	return ""
}

func decodeTIFF(ctx context.Context, f *file) ([]image.Image, error) {
	return f.decodeIn(ctx, codec.TIFF, f.bytes())
}
