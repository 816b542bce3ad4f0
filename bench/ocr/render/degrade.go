package main

import (
	"bytes"
	"image"
	"image/jpeg"
	"image/png"

	"golang.org/x/image/draw"
)

// degrade treats some screenshots as chat programs do, scaling them down or
// passing them through JPEG, and gives a photo uneven light and sensor noise.
func degrade(a *author, shot []byte, scale float64, kind string) ([]byte, error) {
	source, err := png.Decode(bytes.NewReader(shot))
	if err != nil {
		return nil, err
	}
	size := source.Bounds().Size()
	if kind == "small" {
		size = size.Mul(pick(a, 32, 35, 38)).Div(100)
	} else if scale == 2 && a.IntN(3) == 0 {
		size = size.Mul(pick(a, 45, 55, 70)).Div(100)
	}
	scaled := image.NewRGBA(image.Rectangle{Max: size})
	draw.CatmullRom.Scale(scaled, scaled.Rect, source, source.Bounds(), draw.Src, nil)
	if kind == "photo" {
		for i := 0; i < len(scaled.Pix); i += 4 {
			light, noise := 1-0.4*float64(i%scaled.Stride)/float64(scaled.Stride), 6*a.NormFloat64()
			for c := i; c < i+3; c++ {
				scaled.Pix[c] = byte(min(max(float64(scaled.Pix[c])*light+noise, 0), 255))
			}
		}
	}
	var img image.Image = scaled
	var file bytes.Buffer
	if a.IntN(4) == 0 {
		if err := jpeg.Encode(&file, img, &jpeg.Options{Quality: pick(a, 70, 80, 90)}); err != nil {
			return nil, err
		}
		if img, err = jpeg.Decode(&file); err != nil {
			return nil, err
		}
		file.Reset()
	}
	err = png.Encode(&file, img)
	return file.Bytes(), err
}
