package picture

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/gif"
	"slices"
	"time"
)

func walkGIF(data []byte) (c container, intact bool) {
	const extension, descriptor, graphicControl, controlLength = 0x21, 0x2c, 0xf9, 8
	palette := func(flags byte) int { return int(flags>>7) * 3 << (flags&7 + 1) }
	if len(data) < 13 {
		return c, false
	}
	c.keep(data)
	var frames []frame
	var control []byte
	blocks := 13 + palette(data[10])
	for at := blocks; at < len(data) && (data[at] == extension || data[at] == descriptor) && len(frames) <= maxFrames; at++ {
		start := at
		switch {
		case data[at] == descriptor && at+9 < len(data):
			at += 11 + palette(data[at+9])
		case data[at] == extension && at+3 < len(data):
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
		switch block := data[start : at+1]; {
		case block[0] == descriptor:
			frames = append(frames, gifFrame(data[:blocks], control, block))
			control = nil
		case block[1] == graphicControl && len(block) == controlLength:
			control = block
			c.alpha = c.alpha || block[3]&1 != 0
		default: // comments and XMP
			c.reencode = true
		}
	}
	if frames == nil {
		return c, false
	}
	canvas := image.Rectangle{Max: shortPoint(data[6:])}
	if len(frames) > 1 || frames[0].area != canvas {
		for _, f := range frames {
			canvas = canvas.Union(f.area)
		}
		c.animate(canvas.Max, frames)
	}
	return c, true
}

func shortPoint(data []byte) image.Point {
	return image.Pt(int(binary.LittleEndian.Uint16(data)), int(binary.LittleEndian.Uint16(data[2:])))
}

// gifFrame wraps a frame as a still image: gif.DecodeAll would hold every frame at once.
func gifFrame(header, control, block []byte) frame {
	at := shortPoint(block[1:])
	f := frame{area: image.Rectangle{Min: at, Max: at.Add(shortPoint(block[5:]))}}
	f.decode = func() (image.Image, error) {
		const largestCanvas, trailer = "\xff\xff\xff\xff", ";"
		return gif.Decode(bytes.NewReader(slices.Concat(header[:6], []byte(largestCanvas), header[10:], control, block, []byte(trailer))))
	}
	if control == nil {
		return f
	}
	f.duration = time.Duration(binary.LittleEndian.Uint16(control[4:])) * 10 * time.Millisecond
	switch control[3] >> 2 & 7 {
	case gif.DisposalBackground:
		f.disposal = cleared
	case gif.DisposalPrevious:
		f.disposal = undone
	}
	return f
}
