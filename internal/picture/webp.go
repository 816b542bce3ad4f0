package picture

import (
	"bytes"
	"encoding/binary"
	"image"
	"io"
	"slices"
	"time"

	"golang.org/x/image/webp"
)

func walkWebP(data []byte) (c container, intact bool) {
	end := 8 + int64(binary.LittleEndian.Uint32(data[4:]))
	if end < 12 || end > int64(len(data)) {
		return c, false
	}
	c.keep(data[:end])
	var canvas image.Point
	var frames []frame
	for rest := data[12:end]; len(rest) >= 8 && len(frames) <= maxFrames; {
		length := int64(binary.LittleEndian.Uint32(rest[4:]))
		if length > int64(len(rest)-8) {
			return c, false
		}
		body := rest[8 : 8+length]
		switch kind := string(rest[:4]); {
		case kind == "EXIF", kind == "XMP ":
			c.metadata, c.reencode = true, true
		case kind == "ALPH":
			c.alpha = true
		case kind == "VP8L":
			c.alpha = length > 4 && body[4]&0x10 != 0
		case kind == "VP8 ":
			c.lossy = true
		case kind == "VP8X" && length >= 10:
			canvas = image.Pt(uint24(body[4:])+1, uint24(body[7:])+1)
		case kind == "ANMF" && length >= 24:
			frames = append(frames, webpFrame(body))
		}
		rest = rest[min(8+length+length&1, int64(len(rest))):]
	}
	if frames != nil {
		c.animate(canvas, frames)
	}
	return c, true
}

func uint24(b []byte) int { return int(b[0]) | int(b[1])<<8 | int(b[2])<<16 }

// webpFrame wraps a frame as a still image: x/image reads no animations.
func webpFrame(body []byte) frame {
	at := image.Pt(2*uint24(body), 2*uint24(body[3:]))
	size := image.Pt(uint24(body[6:])+1, uint24(body[9:])+1)
	return frame{
		area:     image.Rectangle{Min: at, Max: at.Add(size)},
		duration: time.Duration(uint24(body[12:])) * time.Millisecond,
		disposal: disposal(body[15] & 1),
		replaces: body[15]&2 != 0,
		decode: func() (image.Image, error) {
			// With this header, the decoder refuses pixels of another size.
			header := []byte("WEBPVP8X\x0a\x00\x00\x00\x00\x00\x00\x00")
			if bytes.HasPrefix(body[16:], []byte("ALPH")) {
				header[12] = 0x10
			}
			chunks := slices.Concat(header, body[6:12], body[16:])
			riff := binary.LittleEndian.AppendUint32([]byte("RIFF"), uint32(len(chunks)))
			return decodeWebP(bytes.NewReader(append(riff, chunks...)))
		},
	}
}

// decodeWebP corrects x/image, which returns the video range of a lossy file
// as if it were JPEG's full range.
func decodeWebP(file io.Reader) (image.Image, error) {
	img, err := webp.Decode(file)
	switch img := img.(type) {
	case *image.YCbCr:
		widenRange(img)
	case *image.NYCbCrA:
		widenRange(&img.YCbCr)
	}
	return img, err
}

func widenRange(img *image.YCbCr) {
	stretch := func(plane []byte, from, span, to float64) {
		var table [0x100]byte
		for v := range table {
			table[v] = byte(min(max((float64(v)-from)*0xff/span+to+0.5, 0), 0xff))
		}
		for i, v := range plane {
			plane[i] = table[v]
		}
	}
	stretch(img.Y, 16, 219, 0)
	stretch(img.Cb, 128, 224, 128)
	stretch(img.Cr, 128, 224, 128)
}
