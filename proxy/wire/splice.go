package wire

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"
)

// Edit replaces one span of a body.
type Edit struct {
	start, end int
	with       []byte
}

// Splice returns the edited body in pieces, so that what is kept is never copied.
func Splice(body []byte, edits []Edit) [][]byte {
	slices.SortStableFunc(edits, func(a, b Edit) int { return a.start - b.start })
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
	return Edit{v.start(), v.end(), with}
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
	gjson.Parse(block.json).ForEach(func(key, member gjson.Result) bool {
		if !slices.ContainsFunc(drop, func(name string) bool { return sameKey(key.Str, name) }) {
			from, to := value{key.Raw, block.outline}.start(), value{member.Raw, block.outline}.end()
			built = append(append(built, ','), block.outline.body[from:to]...)
		}
		return true
	})
	return replace(block, append(built, '}'))
}

// textPart is the text block of every protocol. Gemini's has no type.
type textPart struct {
	Type string `json:"type,omitempty"`
	Text string `json:"text"`
}

// inPlace is the usual way to replace media: its block becomes a text block.
func inPlace(block value, textType string, drop ...string) func(string) []Edit {
	return func(text string) []Edit {
		return []Edit{rebuild(block, textPart{textType, text}, drop...)}
	}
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
