package backend

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"io"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/dsh-vision/dsh-vision/internal/catalog"
	"github.com/dsh-vision/dsh-vision/internal/message"
)

// imageSlots keeps images out of the JSON encoder, which would copy each of
// them several times. A request is built with a short token where the base64
// belongs, and the images are encoded straight into the connection.
type imageSlots struct {
	token  string // random, so that no prompt can hold it
	images []Image
}

func slotsFor(images []Image) imageSlots {
	return imageSlots{token: rand.Text(), images: images}
}

// base64 stands for the next image. Slots are filled in the order of images.
func (s imageSlots) base64() string { return s.token }

func (s imageSlots) dataURL(image Image) string {
	return "data:" + image.MIME + ";base64," + s.token
}

// fill returns the length of the complete body, and a way to read it afresh.
func (s imageSlots) fill(skeleton []byte) (int64, func() (io.ReadCloser, error), error) {
	pieces := bytes.Split(skeleton, []byte(s.token))
	if len(pieces) != len(s.images)+1 {
		return 0, nil, failure(Misconfigured, "body_replaces_image", "the describer's extra body fields replace the message that holds the image: remove them")
	}
	length := len(skeleton)
	for _, image := range s.images {
		length += base64.StdEncoding.EncodedLen(len(image.Data)) - len(s.token)
	}
	return int64(length), func() (io.ReadCloser, error) {
		readers := []io.Reader{bytes.NewReader(pieces[0])}
		for i, image := range s.images {
			readers = append(readers, &base64Reader{rest: image.Data}, bytes.NewReader(pieces[i+1]))
		}
		return io.NopCloser(io.MultiReader(readers...)), nil
	}, nil
}

// base64Reader encodes as it is read; the standard library only has a writer.
type base64Reader struct {
	rest    []byte
	encoded []byte
	buffer  [16 << 10]byte
}

func (r *base64Reader) Read(p []byte) (int, error) {
	if len(r.encoded) == 0 {
		if len(r.rest) == 0 {
			return 0, io.EOF
		}
		n := min(len(r.rest), len(r.buffer)/4*3)
		r.encoded, r.rest = base64.StdEncoding.AppendEncode(r.buffer[:0], r.rest[:n]), r.rest[n:]
	}
	n := copy(p, r.encoded)
	r.encoded = r.encoded[n:]
	return n, nil
}

// object is a JSON object under construction.
type object = map[string]any

// encodePatched encodes a request with merge patches (RFC 7386) applied.
func encodePatched(request any, patches ...any) ([]byte, error) {
	encoded, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	for _, patch := range patches {
		fields, err := json.Marshal(patch)
		if err == nil {
			encoded, err = jsonpatch.MergePatch(encoded, fields)
		}
		if err != nil {
			return nil, message.Errorf("body_not_json", "the describer's extra body fields are not JSON: %w", err)
		}
	}
	return encoded, nil
}

// extraFields returns the patches that a describer's requests get.
func extraFields(config Config, learnt Learnt) []any {
	var patches []any
	if !setsThinking(config.Body) && !learnt.NoThinkingSwitch {
		patches = append(patches, json.RawMessage(catalog.ThinkingSwitch(config.API, config.BaseURL, config.Model)))
	}
	if config.Body != nil {
		patches = append(patches, config.Body)
	}
	return patches
}

// setsThinking reports whether the user has chosen. Services refuse two
// switches at once, so ours must then stay out.
func setsThinking(body object) bool {
	if generation, ok := body["generationConfig"].(object); ok {
		body = generation
	}
	return slices.ContainsFunc([]string{"thinking", "enable_thinking", "reasoning", "reasoning_effort", "output_config", "thinkingConfig"},
		func(name string) bool { _, set := body[name]; return set })
}

// isJSON must pass before gjson reads outside text: it bounds the nesting.
func isJSON(body []byte) bool { return json.Valid(body) }
