package wire

import (
	"slices"
	"strings"
)

// maxContentDepth is well past the deepest position, an image in a serialised
// result's envelope. It keeps the search linear on a body that nests for ever.
const maxContentDepth = 12

// maxWrappers is how deep a batch holds a request, in requests[].params.
const maxWrappers = 2

// place is what the search knows of where some content stands.
type place struct {
	// textType is the type of a text block here. Gemini's has none.
	textType string
	// result is the message or block of the tool result that holds the content, if any.
	result value
	// free is true in a tool's own JSON, which no provider reads as blocks.
	free bool
	// verbatim is true where strings are a file's text.
	verbatim bool
	depth    int
}

// searchBody searches a request's instructions and messages, and the requests that it
// wraps. Each pass over a body crosses its whole history, so there is only one.
func (r *Request) searchBody(body value, models []string, depth int) {
	var contents, instructions, histories, wrapped []value
	var named []string
	for key, member := range body.members() {
		switch {
		case sameKey(key, "model"):
			named = append(named, strings.TrimPrefix(member.text(), r.protocol.modelPrefix))
		case sameKey(key, r.protocol.history):
			histories = append(histories, member)
		case sameKey(key, "instructions"), sameKey(key, "system_instruction"):
			instructions = append(instructions, member)
		case sameKey(key, "system"):
			contents = append(contents, member)
		case sameKey(key, "prompt"):
			contents = slices.AppendSeq(contents, member.all("variables", anyKey))
		case depth < maxWrappers && among(key, r.protocol.wrappers):
			wrapped = append(wrapped, member)
		}
	}
	if models == nil || named != nil && r.protocol.modelPrefix == "" { // a model in the path outranks the body's
		models = named
	}
	r.addressTo(models...)
	if len(r.messages) == 0 || r.messages[len(r.messages)-1].exists() {
		r.messages = append(r.messages, value{})
	}

	// Instructions are the oldest part, wherever their key stands.
	for _, content := range contents {
		r.search(content, place{textType: r.protocol.textType})
	}
	for _, list := range append(instructions, histories...) {
		if list.isString() {
			r.searchProse(list)
		}
		for message := range list.all(items) {
			r.searchMessage(list, message)
		}
	}
	for _, wrapper := range wrapped {
		for request := range wrapper.all(items) {
			r.searchBody(request, models, depth+1)
		}
	}
}

func (r *Request) searchMessage(list, message value) {
	var role string
	var hasType, hasImages bool
	contents := make([]value, 0, 2)
	for key, member := range message.members() {
		switch {
		case sameKey(key, "content"), sameKey(key, "parts"):
			contents = append(contents, member)
		case sameKey(key, "role"):
			role = member.short()
		case sameKey(key, "type"):
			hasType = true
		case sameKey(key, "images"):
			hasImages = true
		}
	}
	if role != "" || hasType || len(contents) > 0 {
		r.messages = append(r.messages, message)
	}

	at := place{textType: r.protocol.textType}
	switch {
	case role == "tool", role == "function":
		at.result = message
	case role == "assistant" && at.textType == "input_text":
		at.textType = "output_text"
	}
	first := len(r.Media)
	for _, content := range contents {
		r.search(content, at)
	}
	switch {
	case hasImages && r.searchAttachments(message, at):
	case r.protocol.plainResults && at.result.exists() && len(contents) == 1 && len(r.Media) > first:
		joinAsString(message, contents[0], r.Media[first:])
	}
	if hasType {
		r.searchItem(list, message)
	}
	if role == "" && len(contents) == 0 {
		r.searchBareBlock(message, at)
	}
}

// searchBareBlock handles a block in the place of a message, which has to become one.
func (r *Request) searchBareBlock(block value, at place) {
	s := shapeOf(block)
	m := s.media()
	if m == nil {
		return
	}
	r.addInPlace(m, s, at)
	asBlock := m.asText
	m.asText = func(text string) []Edit {
		edits := asBlock(text)
		edits[0].with = slices.Concat([]byte(r.protocol.userMessage), edits[0].with, []byte("]}"))
		return edits
	}
}

// search finds the media in some content: a string, a block, or a list of those.
func (r *Request) search(content value, at place) {
	at.depth++
	switch {
	case at.depth > maxContentDepth:
	case content.isString():
		r.searchString(content, at)
	default:
		for entry := range content.all(items) {
			if entry.isObject() {
				r.searchBlock(content, entry, at)
			} else {
				r.search(entry, at)
			}
		}
	}
}

func (r *Request) searchString(text value, at place) {
	switch {
	case at.verbatim:
	case at.result.exists():
		r.searchSerialised(text, at)
	default:
		r.searchProse(text)
	}
}

func (r *Request) searchBlock(list, block value, at place) {
	s := shapeOf(block)
	if at.free {
		r.searchToolJSON(s, at)
		return
	}
	if m := s.media(); m != nil {
		r.addInPlace(m, s, at)
		return
	}
	if s.text.isString() {
		r.searchString(s.text, at)
	}
	if s.is(documentKind) {
		for content := range block.all("source", "content") {
			r.search(content, place{textType: "text", verbatim: true, depth: at.depth})
		}
	}
	if s.is(fetchKind) {
		for document := range block.all("content", "content") {
			r.searchFetched(document, at)
		}
	}
	if s.kind&resultKind != 0 {
		r.searchResult(block, at)
	}
	if s.named&resultKind != 0 {
		for result := range block.all("tool_result") { // Bedrock's
			r.searchResult(result, at)
		}
		r.searchFunctionResponse(list, block, at)
	}
	if s.kind == 0 && at.result.exists() { // the tool's own object, in the place of a block
		r.searchEnvelope(block, at)
	}
}

func (r *Request) searchResult(result value, at place) {
	at.result = result
	for content := range result.all("content") {
		r.search(content, at)
	}
	for output := range result.all("output") { // the AI SDK's
		r.searchEnvelope(output, at)
	}
}

// addInPlace is the usual way to replace media: its block becomes a text block.
func (r *Request) addInPlace(m *Media, s shape, at place) {
	drop := mediaKeys
	if at.textType == "" {
		drop = append(slices.Clip(drop), "cache_control") // Gemini refuses any key that it does not know
	}
	m.block = s.block
	m.asText = func(text string) []Edit {
		return []Edit{rebuild(s.block, textPart{at.textType, headed(s, text)}, drop...)}
	}
	if inline := r.protocol.inline; inline != nil {
		m.asInline = func(mime, encoded string) Edit { return inline(s.block, mime, encoded) }
	}
	r.add(m)
}

func headed(s shape, text string) string {
	return strings.TrimPrefix(s.heading()+"\n"+text, "\n")
}
