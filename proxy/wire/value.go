package wire

import (
	"iter"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Path steps that are not keys.
const (
	// items steps into each element of a list. An object stands for a list of
	// one, which Gemini's API accepts.
	items = "#"
	// anyKey steps into each member of an object.
	anyKey = "*"
)

// value is a JSON value in an outline. The zero value is an absent one.
type value struct {
	json    string // part of the outline's text
	outline *outline
}

// all yields every value at a path. Providers disagree on which of two equal
// keys wins and on how keys are spelled, so it follows every reading.
func (v value) all(path ...string) iter.Seq[value] {
	return func(yield func(value) bool) { v.walk(path, yield) }
}

func (v value) walk(path []string, yield func(value) bool) bool {
	if len(path) == 0 {
		return yield(v)
	}
	step, rest := path[0], path[1:]
	if step == items && v.isObject() {
		return v.walk(rest, yield)
	}
	more := true
	if v.isObject() || step == items && v.isArray() {
		gjson.Result{Type: gjson.JSON, Raw: v.json}.ForEachRaw(func(key, child string) bool {
			if step == items || step == anyKey || sameKey(key, step) {
				more = !v.outline.abandoned && value{child, v.outline}.walk(rest, yield)
			}
			return more
		})
	}
	return more
}

// members yields an object's members, and nothing for any other value.
func (v value) members() iter.Seq2[string, value] {
	return func(yield func(string, value) bool) {
		if v.isObject() {
			gjson.Result{Type: gjson.JSON, Raw: v.json}.ForEachRaw(func(key, child string) bool {
				return yield(key, value{child, v.outline})
			})
		}
	}
}

// spans is members, with each key as a value that knows where it stands.
func (v value) spans() iter.Seq2[value, value] {
	return func(yield func(value, value) bool) {
		gjson.Parse(v.json).ForEach(func(key, member gjson.Result) bool {
			return yield(value{key.Raw, v.outline}, value{member.Raw, v.outline})
		})
	}
}

func among(key string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return sameKey(key, name) })
}

// sameKey compares keys as Go servers and Gemini do between them: without
// regard to case or underscores. The name must be in lower case.
func sameKey(key, name string) bool {
	for {
		switch {
		case key != "" && key[0] == '_':
			key = key[1:]
		case name != "" && name[0] == '_':
			name = name[1:]
		case key == "" || name == "":
			return key == name
		case key[0] != name[0] && key[0] != name[0]-'a'+'A':
			return false
		default:
			key, name = key[1:], name[1:]
		}
	}
}

// get returns the last value at a path that is not null.
func (v value) get(path ...string) (last value) {
	for found := range v.all(path...) {
		if found.json != "null" {
			last = found
		}
	}
	return last
}

// has reports whether a member is one of some short strings.
func (v value) has(key string, choices ...string) bool {
	for member := range v.all(key) {
		if slices.Contains(choices, member.short()) {
			return true
		}
	}
	return false
}

// first returns the member for the first of some keys that has one.
func (v value) first(keys ...string) value {
	for _, key := range keys {
		if member := v.get(key); member.exists() {
			return member
		}
	}
	return value{}
}

func (v value) texts(path ...string) (texts []string) {
	for found := range v.all(path...) {
		texts = append(texts, found.text())
	}
	return texts
}

func (v value) exists() bool   { return v.outline != nil }
func (v value) isString() bool { return strings.HasPrefix(v.json, `"`) }
func (v value) isObject() bool { return strings.HasPrefix(v.json, "{") }
func (v value) isArray() bool  { return strings.HasPrefix(v.json, "[") }
func (v value) start() int     { return v.outline.inBody(v.outline.offsetOf(v.json)) }
func (v value) end() int       { return v.outline.inBody(v.outline.offsetOf(v.json) + len(v.json)) }
func (v value) raw() []byte    { return v.outline.body[v.start():v.end()] }

// short returns a string's contents if they are in the outline, and otherwise "".
func (v value) short() string {
	if v.isString() && strings.IndexByte(v.json, '\\') < 0 {
		return v.json[1 : len(v.json)-1]
	}
	return gjson.Parse(v.json).Str
}

// text returns a string's contents, and "" for any other value.
func (v value) text() string {
	if v.json != `""` {
		return v.short()
	}
	return gjson.ParseBytes(v.raw()).Str
}

// head returns at least the first 64 characters of text, cheaply.
func (v value) head() string {
	if v.json != `""` {
		return v.short()
	}
	raw := v.raw()
	return gjson.Parse(string(raw[:min(len(raw)-1, 2*longString+8)]) + `"`).Str
}
