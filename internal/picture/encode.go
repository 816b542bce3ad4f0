package picture

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/jpeg"

	"github.com/klauspost/compress/zlib"
)

// encode returns an opaque image as a file within fit.Bytes. It gives up
// losslessness first, then quality, then size. shows is where it is in the original.
func encode(img *image.RGBA, shows image.Rectangle, fit Fit, lossy bool) (Encoded, error) {
	for {
		padded, size := pad(img), img.Rect.Size()
		extra := padded.Rect.Size().Sub(size)
		extra = image.Pt(extra.X*shows.Dx()/size.X, extra.Y*shows.Dy()/size.Y)
		covers := image.Rectangle{Min: shows.Min, Max: shows.Max.Add(extra)}.Sub(extra.Div(2))
		if fit.takes(mimePNG) && (!lossy || !fit.takes(mimeJPEG)) {
			if data := EncodePNG(padded); len(data) <= fit.Bytes {
				return Encoded{mimePNG, data, padded.Rect.Size(), covers}, nil
			}
		}
		if fit.takes(mimeJPEG) {
			for _, quality := range []int{90, 70} {
				if data, err := EncodeJPEG(padded, quality); err == nil && len(data) <= fit.Bytes {
					return Encoded{mimeJPEG, data, padded.Rect.Size(), covers}, nil
				}
			}
		}
		if max(size.X, size.Y) <= minSide {
			return Encoded{}, fmt.Errorf("no PNG or JPEG file fits a describer that takes %d bytes of %v", fit.Bytes, fit.MIMETypes)
		}
		img = scaleTo(img, fitWithin(size, max(size.X, size.Y)*3/4))
	}
}

// EncodeJPEG returns an opaque image as a JPEG file.
func EncodeJPEG(img *image.RGBA, quality int) ([]byte, error) {
	var file bytes.Buffer
	err := jpeg.Encode(&file, img, &jpeg.Options{Quality: quality})
	return file.Bytes(), err
}

// EncodePNG returns an opaque image as a PNG file. image/png tries five
// filters on every row; one is enough for screenshots, and several times
// faster (BenchmarkEncodePNG).
func EncodePNG(img *image.RGBA) []byte {
	const filterUp, bitDepth, truecolour = 2, 8, 2
	size := img.Rect.Size()
	var pixels bytes.Buffer
	deflate, _ := zlib.NewWriterLevel(&pixels, 2) // the level is valid, and a bytes.Buffer takes every write
	row, above := make([]byte, 1+3*size.X), make([]byte, 4*size.X)
	row[0] = filterUp
	for y := range size.Y {
		current := img.Pix[y*img.Stride:][:len(above)]
		subtract(row[1:], current, above)
		_, _ = deflate.Write(row)
		above = current
	}
	_ = deflate.Close()

	header := binary.BigEndian.AppendUint32(nil, uint32(size.X))
	header = binary.BigEndian.AppendUint32(header, uint32(size.Y))
	file := appendChunk([]byte(pngSignature), "IHDR", append(header, bitDepth, truecolour, 0, 0, 0))
	return appendChunk(appendChunk(file, "IDAT", pixels.Bytes()), "IEND", nil)
}

// subtract fills a row of RGB with the difference of two rows of RGBA.
func subtract(to, from, up []byte) {
	const block = 32 // pixels; most of a screenshot is the same as the row above
	for len(from) >= 4 {
		n := min(block, len(from)/4)
		if bytes.Equal(from[:4*n], up[:4*n]) {
			clear(to[:3*n])
		} else {
			for to, from, up := to, from[:4*n], up; len(to) >= 3 && len(from) >= 4 && len(up) >= 4; to, from, up = to[3:], from[4:], up[4:] {
				to[0], to[1], to[2] = from[0]-up[0], from[1]-up[1], from[2]-up[2]
			}
		}
		to, from, up = to[3*n:], from[4*n:], up[4*n:]
	}
}

func appendChunk(file []byte, kind string, body []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(body)))
	start := len(file)
	file = append(append(file, kind...), body...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}
