package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
)

// Edit replaces one span of a body.
type Edit struct {
	start, end int
	with       []byte
}

// Splice returns the edited body in pieces, so that what is kept is never copied.
func Splice(body []byte, edits []Edit) [][]byte {
	// An insertion comes before a replacement that begins in the same place.
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(a.start-b.start, min(a.end-a.start, 1)-min(b.end-b.start, 1))
	})
	pieces := make([][]byte, 0, 2*len(edits)+1)
	kept := 0
	for _, edit := range edits {
		if edit.start < kept {
			continue // inside a block that is gone already
		}
		pieces = append(pieces, body[kept:edit.start], edit.with)
		kept = edit.end
	}
	return append(pieces, body[kept:])
}

func replace(v value, with []byte) Edit {
	return v.outline.edit(v.start(), v.end(), with)
}

func insert(at int, text []byte) Edit {
	return Edit{at, at, text}
}

// rebuild replaces an object by one that opens with the members of head, and
// keeps, as they were written, its own members that are not dropped. That is
// how cache_control and fields yet to be invented survive.
func rebuild(block value, head any, drop ...string) Edit {
	built := encode(head)
	built = built[:len(built)-1]
	for key, member := range block.spans() {
		if !among(key.short(), drop) {
			built = append(append(built, ','), block.outline.body[key.start():member.end()]...)
		}
	}
	return replace(block, append(built, '}'))
}

// textPart is the text block of every protocol. Gemini's has no type.
type textPart struct {
	Type string `json:"type,omitempty"`
	Text string `json:"text"`
}

// follow returns the edits that add one element to a list, after item.
func follow(list, item value, element any) []Edit {
	added := append([]byte{','}, encode(element)...)
	if list.isArray() {
		return []Edit{insert(item.end(), added)}
	}
	return []Edit{insert(item.start(), []byte{'['}), insert(item.end(), append(added, ']'))}
}

func encode(v any) []byte {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		panic(err) // this package encodes only strings, numbers, maps and plain structs
	}
	return bytes.TrimSuffix(encoded.Bytes(), []byte{'\n'})
}
