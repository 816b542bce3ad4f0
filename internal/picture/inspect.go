// Package picture turns an image file, as a user supplied it, into what a
// vision model or an OCR engine can take: upright, opaque, within limits and
// free of metadata.
//
// Callers run [Inspect] with the user's limits before any other function.
package picture

import (
	"bytes"
	"cmp"
	"image"
	"image/color"

	"github.com/dustin/go-humanize"

	"github.com/dsh-vision/dsh-vision/internal/message"
)

const (
	mimePNG  = "image/png"
	mimeJPEG = "image/jpeg"
)

// Limits bounds the files that are accepted.
type Limits struct {
	Bytes  int64 // zero: 32 MiB
	Pixels int64 // zero: 100 million
}

// Info is what a file's header says.
type Info struct {
	MIME          string
	Width, Height int // as displayed, after EXIF orientation; of one frame, or of the largest page

	Frames int  // in an animation, or pages in a TIFF; zero for a single picture
	Shown  int  // the most of them that are read: distinct frames and the last, or the first pages
	Paged  bool // they are pages
}

// UnreadableError reports a file that no retry will make readable.
type UnreadableError struct {
	// Reason is a plain clause with the cause and the remedy. It is the same
	// for the same file, because it goes into the note that a model reads.
	Reason message.Message
}

func (e *UnreadableError) Error() string { return e.Reason.Text }

// Coded returns the reason.
func (e *UnreadableError) Coded() message.Message { return e.Reason }

func unreadable(code, format string, args ...any) error {
	return &UnreadableError{Reason: message.New(code, format, args...)}
}

// file is an image whose structure has been checked but not decoded.
type file struct {
	format
	container
	orientation orientation
	deep        bool // a sample has 16 bits
}

// size returns the size as displayed.
func (f *file) size() image.Point { return f.orientation.swap(f.stored) }

// Inspect finds a file's type from its bytes, and checks its structure and its
// size without decoding it. Every error is an [*UnreadableError].
func Inspect(data []byte, limits Limits) (Info, error) {
	if limit := cmp.Or(limits.Bytes, 32<<20); int64(len(data)) > limit {
		return Info{}, unreadable("image_too_large", "the file is larger than the limit of %s; crop it or save it smaller", humanize.IBytes(uint64(limit)))
	}
	f, err := open(data)
	if err != nil {
		return Info{}, err
	}
	size := f.size()
	limit := cmp.Or(limits.Pixels, 100_000_000)
	if int64(size.X) > limit/int64(size.Y) {
		return Info{}, unreadable("too_many_pixels", "the image is %dx%d, past the limit of %s pixels; crop it or scale it down", size.X, size.Y, humanize.Comma(limit))
	}
	if f.count > 1 && !f.paged && tooLongToPlay(size, f.count, limit) {
		return Info{}, unreadable("animation_too_large", "the animation is too large to play, with %d frames of %dx%d; attach the frames that matter", f.count, size.X, size.Y)
	}
	return Info{MIME: f.mime, Width: size.X, Height: size.Y, Frames: f.count, Shown: min(f.shown(), f.count), Paged: f.paged && f.count > 1}, nil
}

func open(data []byte) (*file, error) {
	format, err := identify(data)
	if err != nil {
		return nil, err
	}
	container, intact := format.walk(data)
	if !intact {
		return nil, format.damaged()
	}
	f := &file{format: format, container: container}
	if f.count == 1 {
		f.count = 0
	}
	if format.config != nil && f.frames == nil {
		config, err := format.config(f.reader())
		if err != nil {
			return nil, f.refusal(err)
		}
		f.stored = image.Pt(config.Width, config.Height)
		f.deep = config.ColorModel == color.RGBA64Model || config.ColorModel == color.NRGBA64Model
	}
	if f.stored.X <= 0 || f.stored.Y <= 0 {
		return nil, format.damaged()
	}
	if container.metadata && format.exif != 0 {
		f.orientation = readOrientation(bytes.NewReader(data), format.exif)
	}
	return f, nil
}
