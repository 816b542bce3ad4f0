// Package codec runs the libraries for the formats that Go lacks, compiled to
// WebAssembly by source/build. They have no files and no network, and nothing
// is loaded until a file needs it.
//
// A module reads a request from its standard input: width, height, the most
// pictures to return and the number of files, then each file's length and bytes.
// For each picture it writes width, height, whether alpha is premultiplied, and
// RGBA pixels. Numbers are 32 bits, little-endian.
package codec

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"image"
	"io"
	"time"
)

// Module names a set of libraries.
type Module string

// The modules.
const (
	HEIF Module = "heif" // HEIC and AVIF
	TIFF Module = "tiff" // TIFF and JPEG
	SVG  Module = "svg"  // SVG and BMP
)

// These errors are about the file. Any other is about the machine.
var (
	ErrDamaged     = errors.New("the file is damaged")
	ErrUnsupported = errors.New("the file is of an unsupported kind")
	ErrTooComplex  = errors.New("the file takes too much time or memory")
)

// Request is a file to decode.
type Request struct {
	Module   Module
	Size     image.Point // no picture may have more pixels; an SVG is drawn at this size
	Pictures int         // the most to return
	Files    [][]byte    // the image, and an SVG's fonts
}

// timeouts begin once a module is compiled, which is no fault of the file.
var timeouts = map[Module]time.Duration{HEIF: 3 * time.Minute, TIFF: 2 * time.Minute, SVG: 30 * time.Second}

// Decode calls use with each picture in a file.
func Decode(ctx context.Context, r Request, use func(image.Image)) error {
	output, into := io.Pipe()
	done := make(chan error, 1)
	go func() {
		done <- start(ctx, r.Module, r.memory(), r.reader(), into)
		into.Close()
	}()
	readErr := r.readPictures(output, use)
	output.Close()
	switch err := <-done; {
	case ctx.Err() != nil:
		return ctx.Err()
	case err == nil || errors.Is(readErr, errOversize):
		return readErr
	default:
		return err
	}
}

// memory returns the most bytes that a module may take.
func (r Request) memory() int64 {
	const fixed, perPixel = 96 << 20, 40 // ten-bit colour with alpha goes through several copies
	total := fixed + perPixel*int64(r.Size.X)*int64(r.Size.Y)
	for _, file := range r.Files {
		total += 3 * int64(len(file))
	}
	if r.Module == SVG {
		total += fixed // for the photographs in it
	}
	return min(total, 1<<31)
}

func (r Request) reader() io.Reader {
	var parts []io.Reader
	number := func(n int) {
		parts = append(parts, bytes.NewReader(binary.LittleEndian.AppendUint32(nil, uint32(n))))
	}
	for _, n := range []int{r.Size.X, r.Size.Y, r.Pictures, len(r.Files)} {
		number(n)
	}
	for _, file := range r.Files {
		number(len(file))
		parts = append(parts, bytes.NewReader(file))
	}
	return io.MultiReader(parts...)
}

var errOversize = errors.Join(ErrDamaged, errors.New("a picture is larger than its header says"))

func (r Request) readPictures(output io.Reader, use func(image.Image)) error {
	for count := 0; ; count++ {
		var header struct{ Width, Height, Premultiplied uint32 }
		err := binary.Read(output, binary.LittleEndian, &header)
		if errors.Is(err, io.EOF) && count > 0 {
			return nil
		}
		pixels := uint64(header.Width) * uint64(header.Height)
		if err != nil || pixels == 0 {
			return ErrDamaged
		}
		if pixels > uint64(r.Size.X)*uint64(r.Size.Y) || count == r.Pictures {
			return errOversize
		}
		img := image.NewNRGBA(image.Rect(0, 0, int(header.Width), int(header.Height)))
		if _, err := io.ReadFull(output, img.Pix); err != nil {
			return ErrDamaged
		}
		if header.Premultiplied != 0 {
			use((*image.RGBA)(img))
		} else {
			use(img)
		}
	}
}
