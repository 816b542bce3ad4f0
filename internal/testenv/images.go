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
	var encoded bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, square); err != nil {
		panic(err)
	}
	return encoded.Bytes()
}
