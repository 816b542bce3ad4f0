package testenv

import (
	"bytes"
	"image"
	"image/png"
	"math/rand/v2"
)

// PNG returns a square of opaque noise: the same bytes for the same seed.
func PNG(seed uint64, side int) []byte {
	noise := rand.New(rand.NewPCG(seed, 0))
	square := image.NewRGBA(image.Rect(0, 0, side, side))
	for i := range square.Pix {
		square.Pix[i] = byte(noise.Uint32())
		if i%4 == 3 {
			square.Pix[i] = 0xff
		}
	}
	return encodePNG(square)
}

// Page returns a white PNG with dark bars for lines of text.
func Page(width, height int) []byte {
	page := image.NewGray(image.Rect(0, 0, width, height))
	for i := range page.Pix {
		if x, y := i%width, i/width; y%30 > 12 || x%11 > 7 || x < 20 || x > width-20-y/30%7*40 {
			page.Pix[i] = 0xff
		}
	}
	return encodePNG(page)
}

func encodePNG(img image.Image) []byte {
	var encoded bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, img); err != nil {
		panic(err)
	}
	return encoded.Bytes()
}
