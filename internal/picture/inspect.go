// Package picture turns an image file, as a user supplied it, into what a
// vision model or an OCR engine can take: upright, opaque, within limits and
// free of metadata.
//
// Callers run [Inspect] with the user's limits before any other function.
package picture

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"strings"

	"github.com/bep/imagemeta"
	"github.com/dustin/go-humanize"
	"github.com/gabriel-vasile/mimetype"
	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
	"golang.org/x/image/webp"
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
	Width, Height int // as displayed, after EXIF orientation
}

// UnreadableError reports a file that no retry will make readable.
type UnreadableError struct {
	// Reason is a plain clause with the cause and the remedy. It is the same
	// for the same file, because it goes into the note that a model reads.
	Reason string
}

func (e *UnreadableError) Error() string { return e.Reason }

func unreadable(format string, args ...any) error {
	return &UnreadableError{Reason: fmt.Sprintf(format, args...)}
}

type format struct {
	name, mime string
	config     func(io.Reader) (image.Config, error)
	decode     func(io.Reader) (image.Image, error)
	walk       func([]byte) (container, bool)
	exif       imagemeta.ImageFormat // zero: the format has no EXIF
}

var formats = []format{
	{"PNG", mimePNG, png.DecodeConfig, png.Decode, walkPNG, imagemeta.PNG},
	{"JPEG", mimeJPEG, jpeg.DecodeConfig, jpeg.Decode, walkJPEG, imagemeta.JPEG},
	{"WebP", "image/webp", webp.DecodeConfig, webp.Decode, walkWebP, imagemeta.WebP},
	{"GIF", "image/gif", gif.DecodeConfig, gif.Decode, walkGIF, 0},
	{"BMP", "image/bmp", bmp.DecodeConfig, bmp.Decode, walkBMP, 0},
	{"TIFF", "image/tiff", tiff.DecodeConfig, tiff.Decode, walkTIFF, imagemeta.TIFF},
}

func (f format) damaged() error {
	return unreadable("the %s file is damaged, cut short or of an unsupported kind; save it again as PNG or JPEG", f.name)
}

// file is an image whose structure has been checked but not decoded.
type file struct {
	format
	container
	stored      image.Config
	orientation orientation
}

// size returns the size as displayed.
func (f *file) size() image.Point {
	return f.orientation.swap(image.Pt(f.stored.Width, f.stored.Height))
}

// Inspect finds a file's type from its bytes, and checks its structure and its
// size without decoding it. Every error is an [*UnreadableError].
func Inspect(data []byte, limits Limits) (Info, error) {
	if limit := cmp.Or(limits.Bytes, 32<<20); int64(len(data)) > limit {
		return Info{}, unreadable("the file is larger than the limit of %s; crop it or save it smaller", humanize.IBytes(uint64(limit)))
	}
	f, err := open(data)
	if err != nil {
		return Info{}, err
	}
	size := f.size()
	if limit := cmp.Or(limits.Pixels, 100_000_000); int64(size.X) > limit/int64(size.Y) {
		return Info{}, unreadable("the image is %dx%d, past the limit of %s pixels; crop it or scale it down", size.X, size.Y, humanize.Comma(limit))
	}
	return Info{MIME: f.mime, Width: size.X, Height: size.Y}, nil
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
	stored, err := format.config(container.reader())
	if err != nil || stored.Width <= 0 || stored.Height <= 0 {
		return nil, format.damaged()
	}
	f := &file{format: format, container: container, stored: stored}
	if container.metadata && format.exif != 0 {
		f.orientation = readOrientation(bytes.NewReader(data), format.exif)
	}
	return f, nil
}

func identify(data []byte) (format, error) {
	if len(data) == 0 {
		return format{}, unreadable("the file is empty; attach the image again")
	}
	detected := mimetype.Detect(data)
	for kind := detected; kind != nil; kind = kind.Parent() { // APNG is a kind of PNG
		for _, f := range formats {
			if kind.Is(f.mime) {
				return f, nil
			}
		}
	}
	if strings.HasPrefix(detected.String(), "image/") {
		name := strings.ToUpper(strings.TrimPrefix(detected.Extension(), "."))
		return format{}, unreadable("the %s format is not supported; convert the image to PNG or JPEG", name)
	}
	return format{}, unreadable("the file is not an image (its content is %s); use PNG, JPEG, WebP, GIF, BMP or TIFF", detected)
}
