package picture

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"image"
	"image/gif"
	"image/png"
	"io"
	"strings"

	"github.com/bep/imagemeta"
	"github.com/gabriel-vasile/mimetype"
	"golang.org/x/image/webp"

	"github.com/dsh-vision/dsh-vision/internal/picture/codec"
)

type format struct {
	name, mime string
	walk       func([]byte) (container, bool)
	config     func(io.Reader) (image.Config, error) // nil: the walk finds the size
	decode     func(context.Context, *file) ([]image.Image, error)
	exif       imagemeta.ImageFormat // zero: EXIF does not turn the format
	sandboxed  bool                  // it is decoded by package codec
	paged      bool                  // several pictures are pages, and not frames
}

func formats() []format {
	return []format{
		{name: "PNG", mime: mimePNG, walk: walkPNG, config: png.DecodeConfig, decode: inGo(png.Decode), exif: imagemeta.PNG},
		{name: "JPEG", mime: mimeJPEG, walk: walkJPEG, decode: decodeJPEG, exif: imagemeta.JPEG},
		{name: "WebP", mime: "image/webp", walk: walkWebP, config: webp.DecodeConfig, decode: inGo(decodeWebP), exif: imagemeta.WebP},
		{name: "GIF", mime: "image/gif", walk: walkGIF, config: gif.DecodeConfig, decode: inGo(gif.Decode)},
		{name: "BMP", mime: "image/bmp", walk: walkBMP, decode: decodeBMP},
		{name: "TIFF", mime: "image/tiff", walk: walkTIFF, decode: decodeTIFF, exif: imagemeta.TIFF, sandboxed: true, paged: true},
		{name: "HEIC", mime: "image/heic", walk: walkHEIF, decode: decodeHEIF, sandboxed: true},
		{name: "HEIF", mime: "image/heif", walk: walkHEIF, decode: decodeHEIF, sandboxed: true},
		{name: "AVIF", mime: "image/avif", walk: walkHEIF, decode: decodeHEIF, sandboxed: true},
		{name: "SVG", mime: mimeSVG, walk: walkSVG, decode: decodeSVG, sandboxed: true},
	}
}

func identify(data []byte) (format, error) {
	if len(data) == 0 {
		return format{}, unreadable("file_empty", "the file is empty; attach the image again")
	}
	detected := mimetype.Detect(data)
	mime := strings.TrimSuffix(detected.String(), "-sequence")
	switch {
	case detected.Parent() != nil && detected.Parent().Is(mimePNG): // APNG
		mime = mimePNG
	case bytes.HasPrefix(data, []byte("BM")) && len(data) > 18 && binary.LittleEndian.Uint32(data[14:]) == os2Header:
		mime = "image/bmp"
	case bytes.HasPrefix(data, []byte("II+\x00")), bytes.HasPrefix(data, []byte("MM\x00+")):
		return format{}, unsupported("BigTIFF")
	case strings.HasPrefix(mime, "text/") && isSVG(data):
		mime = mimeSVG
	}
	for _, f := range formats() {
		if f.mime == mime {
			return f, nil
		}
	}
	if strings.HasPrefix(mime, "image/") {
		return format{}, unsupported(strings.ToUpper(strings.TrimPrefix(detected.Extension(), ".")))
	}
	return format{}, unreadable("not_an_image", "the file is not an image (its content is %s); use PNG, JPEG, WebP, GIF, HEIC, AVIF, SVG, BMP or TIFF", detected)
}

func unsupported(name string) error {
	return unreadable("format_unsupported", "the %s format is not supported; convert the image to PNG or JPEG", name)
}

func (f format) damaged() error {
	return unreadable("image_damaged", "the %s file is damaged, cut short or of an unsupported kind; save it again as PNG or JPEG", f.name)
}

// refusal explains why a decoder failed.
func (f *file) refusal(err error) error {
	if f.kind == "" && !errors.Is(err, codec.ErrUnsupported) {
		return f.damaged()
	}
	return unreadable("coding_unsupported", "%s with %s is not supported; save the image as PNG or as an ordinary JPEG", f.name, cmp.Or(f.kind, "this coding"))
}
