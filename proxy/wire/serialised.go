package wire

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// shortestImage is just under the base64 of the smallest PNG, and over that of a SHA-512.
const shortestImage = 90

// envelopeKeys are where MCP, the AI SDK, LangChain and Gemini put a tool's content.
// JSON under any other key is the tool's data, such as a notebook or a fixture.
var envelopeKeys = strings.Fields("content contents structured_content value output result response parts artifact images attachments kwargs")

// serialisedOpenings begin JSON, JSON that was serialised twice, Python's str() of MCP content, or a data URL.
var serialisedOpenings = []string{"{", "[", `\"`, `\u0022`, "(", "type='", "meta=", "content=[", "ImageContent(", "CallToolResult(", "data:image"}

// searchSerialised searches a tool result's string for content that a client has serialised.
func (r *Request) searchSerialised(text value, at place) {
	if text.json != `""` && len(text.json) < shortestImage {
		return
	}
	raw := withoutLeadingSpace(text.raw()[1:])
	isLong := indexBase64(raw, longDataURL) >= 0
	if !isLong && !opensContent(raw) || !mayHoldImage(raw) {
		return
	}
	reads := r.readingOf(at.result)
	if reads == readsTextFile {
		return
	}
	inner := unquote(text)
	isWhole := opensContent(raw) && r.searchStretch(inner, 0, len(inner.body), at)
	if !isWhole && isLong && reads == readsNoFile {
		r.searchLines(inner, at)
	}
}

func withoutLeadingSpace(raw []byte) []byte {
	for {
		raw = bytes.TrimLeft(raw, " ")
		if len(raw) < 2 || raw[0] != '\\' || strings.IndexByte("nrt", raw[1]) < 0 {
			return raw
		}
		raw = raw[2:]
	}
}

// searchLines searches content that has lines of its own. Some clients put a
// heading before it, and nanobot serialises each block apart.
func (r *Request) searchLines(inner *outline, at place) {
	start, end := 0, 0
	for line := range bytes.Lines(inner.body) {
		closesIndented := len(bytes.TrimSpace(line)) == 1 && (line[0] == '}' || line[0] == ']')
		if opensContent(line) {
			start = end
		}
		end += len(line)
		mayEnd := opensContent(line) || closesIndented
		if mayEnd && end-start > longDataURL && r.searchStretch(inner, start, end, at) || closesIndented {
			start = end
		}
	}
}

func opensContent(text []byte) bool {
	for _, opening := range serialisedOpenings {
		if len(text) > len(opening) && text[0] == opening[0] && string(text[:len(opening)]) == opening {
			return true
		}
	}
	return false
}

// searchStretch reports whether the whole of a stretch of text is serialised, and if so searches it.
func (r *Request) searchStretch(text *outline, start, end int, at place) bool {
	stretch := &outline{body: text.body[start:end], within: text.within, from: start}
	if root, err := stretch.parse(r.maxDepth); err == nil {
		at.free = true
		r.search(root, at)
		return true
	}
	trimmed := bytes.TrimSpace(stretch.body)
	if !bytes.HasPrefix(trimmed, []byte("data:image")) {
		return r.searchPythonRepr(stretch)
	}
	_, data, ok := bytes.Cut(trimmed, []byte(base64Mark))
	if !ok || len(trimmed) <= longDataURL || base64Length(data) < len(data) {
		return false
	}
	indent := bytes.IndexByte(stretch.body, 'd')
	r.addSpan(stretch, indent, indent+len(trimmed))
	return true
}

// mayHoldImage spares nearly all JSON a second parsing. It looks for a string
// that is base64, and that begins as an image does or has the word near it.
func mayHoldImage(raw []byte) bool {
	const near = 300
	for at := 0; ; {
		gap := indexBase64(raw[at:], shortestImage)
		if gap < 0 {
			return false
		}
		start := at + gap
		at = start + shortestImage
		// Go and .NET write some quotes and brackets as escapes, which pass for base64.
		head, afterQuote := bytes.CutPrefix(bytes.TrimLeft(raw[start:at], `\`), []byte("u0022"))
		if afterQuote || start > 0 && strings.IndexByte(`"',`, raw[start-1]) >= 0 {
			if isVisual(strings.ReplaceAll(string(head), `\`, "")) || mentionsImage(raw[max(0, start-near):start]) {
				return true
			}
			for at < len(raw) && (isBase64[raw[at]] || raw[at] == '\\') {
				at++
			}
			if mentionsImage(raw[at:min(len(raw), at+near)]) {
				return true
			}
		}
	}
}

func mentionsImage(text []byte) bool { return bytes.Contains(text, []byte("image")) }

// searchToolJSON searches an object in a tool's own JSON. Only a block that
// carries its bytes is an image here: an address is as useful as text.
func (r *Request) searchToolJSON(s shape, at place) {
	m := s.media()
	switch {
	case m != nil && carriesFile(m.Inline) && isLabelled(s):
		drop := slices.Concat([]string{"type", "text", "title", "context"}, labelKeys)
		for key, member := range s.block.members() {
			if among(key, sourceKeys) && (!member.isString() || carriesFile(member.raw())) {
				drop = append(drop, strings.ToLower(key))
			}
		}
		m.asText = func(text string) []Edit {
			return []Edit{rebuild(s.block, textPart{"text", headed(s, text)}, drop...)}
		}
		r.add(m)
	case !s.is(textKind): // what a tool gives as text is never content
		r.searchEnvelope(s.block, at)
	}
}

func carriesFile(payload Payload) bool {
	head := payload[:min(len(payload), 3*shortestImage)]
	return indexBase64(head, shortestImage) >= 0 && !isAddress(string(head[1:]))
}

// isLabelled tells a block from data that merely has a field called "image".
func isLabelled(s shape) bool {
	for key, member := range s.block.members() {
		if among(key, labelKeys) || member.isObject() && among(key, []string{"image", "image_url", "document"}) {
			return true
		}
	}
	return s.kind != 0 || s.hasInline
}

func (r *Request) searchEnvelope(envelope value, at place) {
	at.free = true
	for key, member := range envelope.members() {
		if among(key, envelopeKeys) {
			r.search(member, at)
		}
	}
}

var (
	reprType  = regexp.MustCompile(`\btype='|'type': '`)
	reprField = regexp.MustCompile(`(\b(data|blob)=|'(data|blob|base64)': )$`)
)

// searchPythonRepr searches str() of MCP content, which nanobot and other Python agents send.
func (r *Request) searchPythonRepr(text *outline) bool {
	if !reprType.Match(text.body[:min(len(text.body), 200)]) {
		return false
	}
	start := 0
	for piece := range bytes.SplitSeq(text.body, []byte("'")) {
		isField := start > 0 && len(piece) >= shortestImage && reprField.Match(text.body[max(0, start-16):start-1])
		if isField && start+len(piece) < len(text.body) && isVisual(string(piece[:shortestImage])) {
			r.addSpan(text, start, start+len(piece))
		}
		start += len(piece) + 1
	}
	return true
}
