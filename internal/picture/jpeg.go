package picture

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"image"
	"image/jpeg"

	"github.com/dsh-vision/dsh-vision/internal/picture/codec"
)

func walkJPEG(data []byte) (c container, intact bool) {
	const (
		startOfScan, endOfImage = 0xda, 0xd9
		jfif, icc, adobe        = 0xe0, 0xe2, 0xee // these say how to read the colours
	)
	c.lossy = true
	c.keep(data[:2])
	hasPixels := false
	for rest := data[2:]; len(rest) >= 2; {
		marker := rest[1]
		if rest[0] != 0xff || marker == 0xff || marker == 0 { // fill between segments
			rest = rest[1:]
			continue
		}
		if marker == endOfImage { // phones append videos and further photos, with their own EXIF
			c.keep(rest[:2])
			return c, hasPixels
		}
		if len(rest) < 4 {
			break
		}
		end := 2 + int(binary.BigEndian.Uint16(rest[2:]))
		if end < 4 || end > len(rest) {
			break
		}
		if marker&0xf0 == 0xc0 && marker != 0xc4 && marker != 0xcc && end >= 10 && c.stored == (image.Point{}) {
			c.readJPEGHeader(marker, rest[4:end])
		}
		if marker == startOfScan {
			hasPixels = true
			end += scanLength(rest[end:])
		}
		segment := rest[:end]
		rest = rest[end:]
		if marker < jfif || marker == jfif || marker == adobe || marker == icc && bytes.HasPrefix(segment[4:], []byte("ICC_PROFILE")) {
			c.keep(segment)
		} else {
			c.metadata = true
		}
	}
	// Some cameras write no end marker. Decoding finds out whether more is missing.
	c.keep([]byte{0xff, endOfImage})
	c.reencode = true
	return c, hasPixels
}

func (c *container) readJPEGHeader(marker byte, header []byte) {
	const progressive, inks = 0xc2, 4
	c.stored = image.Pt(int(binary.BigEndian.Uint16(header[3:])), int(binary.BigEndian.Uint16(header[1:])))
	switch {
	case header[0] != 8:
		c.kind = fmt.Sprintf("%d bits a sample", header[0])
	case marker&3 == 3:
		c.kind = "lossless coding"
	case marker&4 != 0:
		c.kind = "hierarchical coding"
	}
	// Many services refuse these, or show CMYK as a negative.
	c.reencode = c.kind != "" || marker > progressive || header[5] == inks
	for components := header[6:]; len(components) >= 3; components = components[3:] {
		c.reencode = c.reencode || components[1]>>4 > 2 || components[1]&0xf > 2 // unusual sampling
	}
}

// decodeJPEG leaves to libjpeg what image/jpeg refuses, such as arithmetic coding.
func decodeJPEG(ctx context.Context, f *file) ([]image.Image, error) {
	if img, err := jpeg.Decode(f.reader()); err == nil {
		return []image.Image{img}, nil
	}
	return f.decodeIn(ctx, codec.TIFF, f.bytes())
}

// scanLength returns the length of the entropy-coded data that starts a slice.
func scanLength(data []byte) int {
	for at := 0; ; at += 2 {
		next := bytes.IndexByte(data[at:], 0xff)
		if next < 0 || at+next+1 == len(data) {
			return len(data)
		}
		at += next
		if marker := data[at+1]; marker != 0 && marker&0xf8 != 0xd0 { // neither stuffing nor a restart
			return at
		}
	}
}
