package fake

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	_ "image/gif" // the formats that services take
	_ "image/jpeg"
	_ "image/png"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	_ "golang.org/x/image/webp" // as above
)

// fault is a service's reason to refuse a request.
type fault struct {
	status  int
	message string
}

func invalid(format string, args ...any) *fault {
	return &fault{http.StatusBadRequest, fmt.Sprintf(format, args...)}
}

// needBearer repeats a wrong key in its message, as some services do.
func needBearer(r *http.Request, key string) *fault {
	if sent := r.Header.Get("Authorization"); key != "" && sent != "Bearer "+key {
		return &fault{http.StatusUnauthorized, "Incorrect API key provided: " + strings.TrimPrefix(sent, "Bearer ")}
	}
	return nil
}

func needJSON(r *http.Request, body []byte) *fault {
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") || !json.Valid(body) {
		return invalid("The body is not valid JSON, or is not declared as JSON.")
	}
	return nil
}

// onlyFields refuses an object with a field outside a space-separated list.
func onlyFields(value gjson.Result, known string) *fault {
	for name := range value.Map() {
		if !slices.Contains(strings.Fields(known), name) {
			return invalid("Unrecognized request argument supplied: %s", name)
		}
	}
	return nil
}

// userTurn refuses a conversation that is not one user message, answered whole.
func userTurn(body, turns gjson.Result) *fault {
	if body.Get("stream").Bool() {
		return invalid("This fake does not stream.")
	}
	if turns.Get("#").Int() != 1 || turns.Get("0.role").Str != "user" {
		return invalid("Expected one message, with the role user.")
	}
	return nil
}

// each applies a rule to the parts of a message, up to the first fault.
func each(parts gjson.Result, rule func(part gjson.Result) *fault) *fault {
	if len(parts.Array()) == 0 {
		return invalid("The message has no content.")
	}
	for _, part := range parts.Array() {
		if refused := rule(part); refused != nil {
			return refused
		}
	}
	return nil
}

func (c *Call) addText(text gjson.Result) *fault {
	if text.Str == "" {
		return invalid("Text content must be a non-empty string.")
	}
	c.Prompt += text.Str
	return nil
}

func (c *Call) addDataURL(address string) *fault {
	header, data, found := strings.Cut(address, ";base64,")
	mime, isData := strings.CutPrefix(header, "data:")
	if !found || !isData || mime == "" {
		return invalid("Expected a base64-encoded data URL with a MIME type.")
	}
	return c.addImage(mime, data, "jpeg png gif webp")
}

// addImage takes an image in one of some formats. An empty MIME type is sniffed.
func (c *Call) addImage(mime, encoded, formats string) *fault {
	data, err := base64.StdEncoding.Strict().DecodeString(encoded)
	if err != nil {
		return invalid("Invalid base64 data.")
	}
	decoded, format, err := image.Decode(bytes.NewReader(data))
	switch {
	case err != nil:
		return invalid("Could not process image: %v", err)
	case !strings.Contains(formats, format):
		return invalid("You uploaded an unsupported image. Use one of: %s.", formats)
	case mime != "" && mime != "image/"+format:
		return invalid("Image does not match the provided media type %s", mime)
	}
	size := decoded.Bounds().Size()
	c.Images = append(c.Images, Image{MIME: "image/" + format, Data: data, Width: size.X, Height: size.Y})
	return nil
}
