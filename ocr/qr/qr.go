// Package qr decodes the QR codes in an image.
package qr

import (
	"image"
	"math"

	"github.com/makiuchi-d/gozxing"
	multi "github.com/makiuchi-d/gozxing/multi/qrcode"
	"github.com/makiuchi-d/gozxing/qrcode/detector"
)

// Code is a QR code.
type Code struct {
	Content string
	Box     image.Rectangle
}

// Find returns the codes that can be decoded, dark on light or light on dark.
// The image's origin must be zero.
func Find(gray *image.Gray) (codes []Code) {
	size := gray.Rect.Size()
	source, err := gozxing.NewPlanarYUVLuminanceSource(gray.Pix, gray.Stride, size.Y, 0, 0, size.X, size.Y, false)
	if err != nil {
		return nil
	}
	for _, source := range []gozxing.LuminanceSource{source, source.Invert()} {
		for _, result := range decode(source) {
			codes = append(codes, Code{result.GetText(), around(result.GetResultPoints()).Intersect(gray.Rect)})
		}
		if codes != nil {
			break
		}
	}
	return codes
}

// decode gives up on a picture that is full of what look like the corners of
// codes: gozxing tries every three of them, and only a panic can stop it.
func decode(source gozxing.LuminanceSource) []*gozxing.Result {
	const mostCorners = 60
	defer func() { _ = recover() }()
	corners := 0
	hints := map[gozxing.DecodeHintType]any{
		gozxing.DecodeHintType_TRY_HARDER: true, // or it steps over small codes in a large screenshot
		gozxing.DecodeHintType_NEED_RESULT_POINT_CALLBACK: gozxing.ResultPointCallback(func(point gozxing.ResultPoint) {
			if _, ok := point.(*detector.FinderPattern); ok {
				corners++
			}
			if corners > mostCorners {
				panic("too many corners")
			}
		}),
	}
	// Their errors say only that no code was found.
	bitmap, _ := gozxing.NewBinaryBitmap(gozxing.NewHybridBinarizer(source))
	results, _ := multi.NewQRCodeMultiReader().DecodeMultiple(bitmap, hints)
	return results
}

// around returns a code's box, from the centres of its three corner squares.
func around(points []gozxing.ResultPoint) (box image.Rectangle) {
	at := func(i int) image.Point { return image.Pt(int(points[i].GetX()), int(points[i].GetY())) }
	margin := 1
	if corner, ok := points[0].(*detector.FinderPattern); ok {
		margin = int(math.Ceil(4 * corner.GetEstimatedModuleSize()))
	}
	for _, p := range []image.Point{at(0), at(1), at(2), at(0).Add(at(2)).Sub(at(1))} {
		box = box.Union(image.Rectangle{p, p}.Inset(-margin))
	}
	return box
}
