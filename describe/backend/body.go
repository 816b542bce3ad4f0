package backend

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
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
		return 0, nil, failure(Misconfigured, "the describer's extra body fields replace the message that holds the image: remove them")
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
func encodePatched(request any, patches ...object) ([]byte, error) {
	encoded, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	var fields object
	if err := json.Unmarshal(encoded, &fields); err != nil {
		return nil, err
	}
	for _, patch := range patches {
		fields = merged(fields, patch)
	}
	if encoded, err = json.Marshal(fields); err != nil {
		return nil, fmt.Errorf("the describer's extra body fields are not JSON: %w", err)
	}
	return encoded, nil
}

func merged(base, patch object) object {
	result := object{}
	maps.Copy(result, base)
	for name, value := range patch {
		switch value := value.(type) {
		case nil:
			delete(result, name)
		case object:
			inner, _ := result[name].(object)
			result[name] = merged(inner, value)
		default:
			result[name] = value
		}
	}
	return result
}

// isJSON must pass before gjson reads outside text: it bounds the nesting.
func isJSON(body []byte) bool { return json.Valid(body) }
