package wire

import (
	"bytes"
	"slices"
	"strings"
)

// searchAttachments handles the "images" beside a message's content: Ollama's
// are bare base64, and OpenRouter's are blocks. The list has no text form, so it
// goes, and the texts end the content. It reports whether it found any.
func (r *Request) searchAttachments(message value, at place) bool {
	var found []*Media
	anyImage := false
	for entry := range message.all("images", items) {
		m := shapeOf(entry).media()
		anyImage = anyImage || m != nil || isAddress(entry.head()) || isVisual(entry.head())
		if m == nil {
			m = new(Media).locate(entry, value{})
		}
		m.MayBeOther, m.Document = false, false
		found = append(found, m)
		if len(found) > maxMedia {
			break
		}
	}
	if !anyImage {
		return false
	}
	for _, m := range found {
		r.add(m)
	}
	found[len(found)-1].finish = func() []Edit { return attach(message, at.textType, joinTexts(found)) }
	return true
}

// attach returns the edits that end a message's content with text, and remove its images.
func attach(message value, textType, text string) []Edit {
	part := textPart{textType, text}
	key, alone := "content", any(text)
	if textType == "" {
		key, alone = "parts", []textPart{part}
	}
	var content value
	for found := range message.all(key) { // even null
		content = found
	}

	var edits []Edit
	switch {
	case !content.exists():
		edits = append(edits, insert(message.end()-1, slices.Concat([]byte(`,"`+key+`":`), encode(alone))))
	case content.isString() && content.head() != "":
		edits = append(edits, insert(content.end()-1, escape("\n"+text)))
	case content.isObject():
		edits = follow(content, content, part)
	case content.isArray() && strings.TrimSpace(content.json[1:]) != "]":
		edits = append(edits, insert(content.end()-1, append([]byte{','}, encode(part)...)))
	default:
		edits = append(edits, replace(content, encode(alone)))
	}

	// Each member goes with the comma before it, or with the one after if no kept member comes before.
	body, anyKept := message.outline.body, false
	for key, member := range message.spans() {
		switch {
		case !sameKey(key.short(), "images"):
			anyKept = true
		case anyKept:
			edits = append(edits, Edit{start: bytes.LastIndexByte(body[:key.start()], ','), end: member.end()})
		case bytes.IndexByte(body[member.end():message.end()], ',') >= 0:
			edits = append(edits, Edit{start: key.start(), end: member.end() + bytes.IndexByte(body[member.end():], ',') + 1})
		default: // the message had nothing but images
			edits[0].with = edits[0].with[1:]
			edits = append(edits, Edit{start: key.start(), end: member.end()})
		}
	}
	return edits
}

func joinTexts(media []*Media) string {
	texts := make([]string, len(media))
	for i, m := range media {
		texts[i] = m.text
	}
	return strings.Join(texts, "\n")
}

// joinAsString has a list of parts become one string once it is only text.
// DeepSeek and other strict providers refuse a list in a tool message.
func joinAsString(message, list value, media []*Media) {
	if list.isString() || media[len(media)-1].finish != nil {
		return
	}
	media[len(media)-1].finish = func() []Edit {
		replaced := map[int]string{}
		for _, m := range media {
			if m.block.exists() && m.text != "" {
				replaced[m.block.start()] = headed(shapeOf(m.block), m.text)
			}
		}
		// The parts' own strings stay where they are, and what lies between them is replaced.
		var edits []Edit
		var cacheControl value
		between, separator := Edit{start: list.start(), with: []byte{'"'}}, ""
		for part := range list.all(items) {
			between.with = append(between.with, separator...)
			separator = `\n`
			text, isReplaced := replaced[part.start()]
			s := shapeOf(part)
			switch {
			case isReplaced && hasOnly(part, mediaKeys):
				between.with = append(between.with, escape(text)...)
			case s.is(textKind) && s.text.isString() && hasOnly(part, []string{"type", "text"}):
				between.end = s.text.start() + 1
				edits = append(edits, between)
				between = Edit{start: s.text.end() - 1}
			default: // a string could not hold it
				return nil
			}
			if mark := part.get("cache_control"); mark.exists() {
				cacheControl = mark
			}
		}
		between.end = list.end()
		between.with = append(between.with, '"')
		if cacheControl.exists() && !message.get("cache_control").exists() {
			between.with = slices.Concat(between.with, []byte(`,"cache_control":`), cacheControl.raw())
		}
		return append(edits, between)
	}
}

// hasOnly reports whether a part has nothing but some keys and cache_control.
func hasOnly(part value, keys []string) bool {
	for key, member := range part.members() {
		if member.json != "null" && !among(key, keys) && !sameKey(key, "cache_control") {
			return false
		}
	}
	return true
}
