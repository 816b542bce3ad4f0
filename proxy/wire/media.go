package wire

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
)

// Media is one image or PDF in a request. It is given by URL, by FileID, or
// else by Inline.
type Media struct {
	// Models holds the model that it is meant for; more than one only if the
	// body repeats the key.
	Models []string
	// Document is true where the protocol expects a document and not an image.
	Document bool
	// MayBeOther is true where a URL could as well hold a file of any other kind.
	MayBeOther bool

	Inline Payload
	URL    string
	FileID string

	message int   // in Request.messages
	block   value // absent unless the text takes a block's place
	fileID  value
	text    string
	// asText is nil for media that has no place of its own.
	asText   func(text string) []Edit
	asInline func(mime, encoded string) Edit
	// finish, on the last media of a group, returns the edits that need all their texts.
	finish func() []Edit
}

// AsText returns the edits that put text in the media's place. Call it in the
// order of Request.Media: where several share one place, the last brings all their texts.
func (m *Media) AsText(text string) []Edit {
	m.text = text
	var edits []Edit
	if m.finish != nil {
		edits = m.finish()
	}
	if m.asText != nil {
		edits = append(edits, m.asText(text)...)
	}
	return edits
}

// AsInline returns the edits that put an image in the place of its FileID.
func (m *Media) AsInline(mime string, data []byte) []Edit {
	if m.asInline == nil {
		return nil
	}
	return []Edit{m.asInline(mime, base64.StdEncoding.EncodeToString(data))}
}

// AsFile returns the edits that change the media's FileID.
func (m *Media) AsFile(id string) []Edit {
	return []Edit{replace(m.fileID, encode(id))}
}

// locate fills in the source from a field that holds an address or the bytes,
// or else from one that holds a file id.
func (m *Media) locate(content, fileID value) *Media {
	switch head := content.head(); {
	case isAddress(head):
		m.URL = content.text()
	case head != "":
		m.Inline = content.raw()
	case fileID.text() != "":
		m.FileID, m.fileID = fileID.text(), fileID
	}
	return m
}

func isAddress(text string) bool {
	text = strings.ToLower(text[:min(len(text), len("https://"))])
	return strings.HasPrefix(text, "http://") || text == "https://"
}

// isVisual tells images and PDFs from the audio, video and text files that
// share their shapes. Either a label or the first bytes are enough.
func isVisual(head string, labels ...string) bool {
	if prefix, rest, ok := strings.Cut(head, ","); ok {
		labels, head = append(labels, strings.TrimPrefix(strings.ToLower(prefix), "data:")), rest
	}
	start, _ := decodeBase64(nil, []byte(head[:min(len(head), 24)]))
	for _, mime := range append(labels, http.DetectContentType(start)) {
		mime = strings.ToLower(mime)
		if mime == "image" || strings.HasPrefix(mime, "image/") || strings.HasPrefix(mime, "application/pdf") {
			return true
		}
	}
	return false
}

// Payload is base64 or a data URL, either bare or as a JSON string with its quotes
// and escapes. Equal payloads hold equal files, so one that is known need not be decoded.
type Payload []byte

// ErrPayload means that a payload holds no file.
var ErrPayload = errors.New("it is neither base64 data nor an http(s) address")

// Decode appends the file to buffer.
func (p Payload) Decode(buffer []byte) ([]byte, error) {
	if len(p) < 2 {
		return nil, ErrPayload
	}
	text := []byte(p)
	if p[0] == '"' {
		text = p[1 : len(p)-1]
	}
	if bytes.IndexByte(text, '\\') >= 0 {
		var unescaped string
		if json.Unmarshal(p, &unescaped) != nil {
			return nil, ErrPayload
		}
		text = []byte(unescaped)
	}
	if len(text) > 5 && bytes.EqualFold(text[:5], []byte("data:")) {
		var label []byte
		label, text, _ = bytes.Cut(text, []byte(","))
		if !bytes.HasSuffix(bytes.ToLower(label), []byte(";base64")) {
			plain, err := url.PathUnescape(string(text))
			if err != nil {
				return nil, ErrPayload
			}
			return append(buffer, plain...), nil
		}
	}
	return decodeBase64(buffer, text)
}

// decodeBase64 takes both alphabets, since Gemini's clients send the URL-safe one.
func decodeBase64(buffer, text []byte) ([]byte, error) {
	text = bytes.TrimRight(text, "= \r\n")
	for _, alphabet := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		if decoded, err := alphabet.AppendDecode(buffer, text); err == nil {
			return decoded, nil
		}
	}
	return nil, ErrPayload
}

func dataURL(mime, encoded string) string {
	return "data:" + mime + ";base64," + encoded
}
