package picture

import (
	"context"
	"image"
	"strings"

	"github.com/dsh-vision/dsh-vision/internal/picture/codec"
	"github.com/dsh-vision/dsh-vision/internal/picture/svg"
)

const mimeSVG = "image/svg+xml"

func isSVG(data []byte) bool {
	_, ok := svg.Size(data)
	return ok
}

func walkSVG(data []byte) (container, bool) {
	size, ok := svg.Size(data)
	return container{parts: [][]byte{data}, reencode: true, stored: size}, ok
}

func decodeSVG(ctx context.Context, f *file) ([]image.Image, error) {
	drawing, err := svg.Prepare(f.bytes())
	if err != nil {
		return nil, f.damaged()
	}
	return f.decodeIn(ctx, codec.SVG, append([][]byte{drawing.Source}, drawing.Fonts()...)...)
}

// UndrawnText returns the lines of an SVG that its picture lacks, because no
// font here has their letters or there is no place for them. It is empty for any other file.
func UndrawnText(data []byte) string {
	const most = 16 << 10
	if f, err := identify(data); err != nil || f.mime != mimeSVG {
		return ""
	}
	drawing, _ := svg.Prepare(data) // a damaged file fails when it is drawn
	text := strings.Join(drawing.Undrawn, "\n")
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "…"
	}
	return text
}
