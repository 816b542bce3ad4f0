package picture

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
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
	if len(c.parts) == 1 {
		return bytes.NewReader(c.parts[0]) // TIFF's decoder wants an io.ReaderAt
	}
	readers := make([]io.Reader, len(c.parts))
	for i, part := range c.parts {
		readers[i] = bytes.NewReader(part)
	}
	return io.MultiReader(readers...)
}

const pngSignature = "\x89PNG\r\n\x1a\n"

func walkPNG(data []byte) (c container, intact bool) {
	const framing = 12 // length, type and checksum
	c.keep(data[:len(pngSignature)])
	hasPixels := false
	for rest := data[len(pngSignature):]; len(rest) >= framing; {
		length := int64(binary.BigEndian.Uint32(rest))
		if length > int64(len(rest)-framing) {
			break
		}
		chunk, body := rest[:length+framing], rest[8:8+length]
		rest = rest[len(chunk):]
		kind := string(chunk[4:8])
		switch kind {
		case "eXIf", "tEXt", "zTXt", "iTXt", "caBX": // each can hold a location
			c.metadata = true
			continue
		case "acTL", "fcTL", "fdAT": // without these an animation is its first frame
			continue
		case "IHDR":
			c.alpha = length > 9 && body[9]&4 != 0
		case "tRNS":
			c.alpha = true
		case "IDAT":
			hasPixels = true
		}
		if crc32.ChecksumIEEE(chunk[4:8+length]) != binary.BigEndian.Uint32(chunk[8+length:]) {
			break
		}
		c.keep(chunk)
		if kind == "IEND" {
			return c, hasPixels
		}
	}
	return c, false
}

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
	return c, false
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

func walkWebP(data []byte) (c container, intact bool) {
	end := 8 + int64(binary.LittleEndian.Uint32(data[4:]))
	if end < 12 || end > int64(len(data)) {
		return c, false
	}
	c.keep(data[:end])
	for rest := data[12:end]; len(rest) >= 8; {
		length := int64(binary.LittleEndian.Uint32(rest[4:]))
		if length > int64(len(rest)-8) {
			return c, false
		}
		body := rest[8 : 8+length]
		switch string(rest[:4]) {
		case "EXIF", "XMP ":
			c.metadata, c.reencode = true, true
		case "ALPH":
			c.alpha = true
		case "VP8L":
			c.alpha = length > 4 && body[4]&0x10 != 0
		case "VP8 ":
			c.lossy = true
		case "ANMF":
			return firstWebPFrame(body)
		}
		rest = rest[min(8+length+length&1, int64(len(rest))):]
	}
	return c, true
}

// firstWebPFrame wraps a frame as a still image: x/image reads no animations.
func firstWebPFrame(frame []byte) (c container, intact bool) {
	const header = 16 // position, size, duration and flags
	if len(frame) < header+8 {
		return c, false
	}
	size, chunks := frame[6:12], frame[header:]
	if bytes.HasPrefix(chunks, []byte("ALPH")) {
		chunks = slices.Concat([]byte("VP8X\x0a\x00\x00\x00\x10\x00\x00\x00"), size, chunks)
	}
	riff := binary.LittleEndian.AppendUint32([]byte("RIFF"), uint32(len(chunks)+4))
	return container{parts: [][]byte{append(riff, "WEBP"...), chunks}, alpha: true, reencode: true}, true
}

func walkGIF(data []byte) (c container, intact bool) {
	const extension, frame, trailer, graphicControl = 0x21, 0x2c, 0x3b, 0xf9
	palette := func(flags byte) int { return int(flags>>7) * 3 << (flags&7 + 1) }
	if len(data) < 13 {
		return c, false
	}
	c.keep(data)
	frames := 0
	for at := 13 + palette(data[10]); at < len(data) && data[at] != trailer; at++ {
		switch {
		case frames > 0: // only the first frame is read
			c.reencode = true
			return c, true
		case data[at] == frame && at+9 < len(data):
			frames++
			at += 11 + palette(data[at+9])
		case data[at] == extension && at+3 < len(data):
			c.alpha = c.alpha || data[at+1] == graphicControl && data[at+3]&1 != 0
			c.reencode = c.reencode || data[at+1] != graphicControl // comments and XMP
			at += 2
		default:
			return c, false
		}
		for at < len(data) && data[at] != 0 {
			at += 1 + int(data[at])
		}
		if at >= len(data) {
			return c, false
		}
	}
	return c, frames > 0
}

// BMP and TIFF are always decoded, which finds any damage.

func walkBMP(data []byte) (container, bool) {
	return container{parts: [][]byte{data}, reencode: true}, true
}

func walkTIFF(data []byte) (container, bool) {
	return container{parts: [][]byte{data}, metadata: true, reencode: true}, true
}
