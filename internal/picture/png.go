package picture

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/png"
	"slices"
	"time"
)

const pngSignature = "\x89PNG\r\n\x1a\n"

func walkPNG(data []byte) (c container, intact bool) {
	const framing, grey = 12, 0 // length, type and checksum
	c.keep(data[:len(pngSignature)])
	var moving apng
	hasPixels := false
	for rest := data[len(pngSignature):]; len(rest) >= framing; {
		length := int64(binary.BigEndian.Uint32(rest))
		if length > int64(len(rest)-framing) {
			break
		}
		chunk, body := rest[:length+framing], rest[8:8+length]
		rest = rest[len(chunk):]
		kind := string(chunk[4:8])
		moving.read(kind, chunk, body)
		switch kind {
		case "eXIf", "tEXt", "zTXt", "iTXt", "caBX": // each can hold a location
			c.metadata = true
			continue
		case "acTL", "fcTL", "fdAT": // without these an animation is a still
			continue
		case "IHDR":
			c.alpha = length > 9 && body[9]&4 != 0
			c.reencode = length > 9 && body[8] == 16 && body[9] == grey // services built on Pillow clip it to white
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
			if len(moving.frames) > 0 {
				c.animate(pointAt(moving.header), moving.frames)
			}
			return c, hasPixels
		}
	}
	return c, false
}

func pointAt(data []byte) image.Point {
	return image.Pt(int(int32(binary.BigEndian.Uint32(data))), int(int32(binary.BigEndian.Uint32(data[4:]))))
}

// apng makes a still PNG of each frame: image/png reads no animations.
type apng struct {
	header   []byte
	colours  [][]byte // the palette and its transparency
	animated bool
	frames   []frame
	pixels   *[][]byte // of the last frame
}

func (a *apng) read(kind string, chunk, body []byte) {
	switch {
	case kind == "IHDR" && len(body) == 13:
		a.header = body
	case kind == "PLTE" || kind == "tRNS":
		a.colours = append(a.colours, chunk)
	case kind == "acTL":
		a.animated = a.header != nil
	case kind == "fcTL" && a.animated && len(body) == 26 && len(a.frames) <= maxFrames:
		a.addFrame(body)
	case kind == "IDAT" && a.pixels != nil:
		*a.pixels = append(*a.pixels, body)
	case kind == "fdAT" && a.pixels != nil && len(body) > 4:
		*a.pixels = append(*a.pixels, body[4:])
	}
}

func (a *apng) addFrame(control []byte) {
	pixels := new([][]byte)
	a.pixels = pixels
	size, at := pointAt(control[4:]), pointAt(control[12:])
	numerator, denominator := binary.BigEndian.Uint16(control[20:]), binary.BigEndian.Uint16(control[22:])
	a.frames = append(a.frames, frame{
		area:     image.Rectangle{Min: at, Max: at.Add(size)},
		duration: time.Duration(numerator) * time.Second / time.Duration(cmp.Or(denominator, 100)),
		disposal: disposal(control[24]),
		replaces: control[25] == 0,
		decode: func() (image.Image, error) {
			still := appendChunk([]byte(pngSignature), "IHDR", slices.Concat(control[4:12], a.header[8:]))
			still = append(still, slices.Concat(a.colours...)...)
			still = appendChunk(still, "IDAT", slices.Concat(*pixels...))
			return png.Decode(bytes.NewReader(appendChunk(still, "IEND", nil)))
		},
	})
}
