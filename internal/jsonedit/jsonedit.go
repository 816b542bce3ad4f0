// Package jsonedit changes a JSON file by path and leaves every other byte as
// the user wrote it: comments, trailing commas, indentation and line endings.
// Deleting a member that Set added gives back the text as it was.
package jsonedit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/pretty"
)

const space = " \t\r\n"

// Doc is the text of a JSON object. In a path, a step into a list is an index.
type Doc struct {
	text string
	root hujson.Value
}

// Parse reads a file that holds one object.
func Parse(file []byte) (*Doc, error) {
	d := &Doc{}
	return d, d.load(string(file))
}

func (d *Doc) load(text string) error {
	root, err := parse(text)
	if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if root.Value.Kind() != '{' {
		return errors.New("the file must hold an object, in { and }")
	}
	d.text, d.root = text, root
	return nil
}

// parse also takes a comment that ends the file with no line break, as editors do.
func parse(text string) (hujson.Value, error) { return hujson.Parse([]byte(text + "\n")) }

// Bytes returns the file's text.
func (d *Doc) Bytes() []byte { return []byte(d.text) }

// IsStandard reports whether the file is free of comments and trailing commas.
func (d *Doc) IsStandard() bool { return d.root.IsStandard() }

// Value returns what the file means. Of repeated keys the last counts.
func (d *Doc) Value() (value map[string]any, err error) {
	standard := d.root.Clone()
	standard.Standardize()
	err = json.Unmarshal(standard.Pack(), &value)
	return value, err
}

// Source returns the value at a path as it is written, or "" if there is none.
func (d *Doc) Source(path []string) string {
	if value, rest := d.find(path); len(rest) == 0 {
		return d.text[value.StartOffset:value.EndOffset]
	}
	return ""
}

// SetSource replaces the value at a path with text that Source gave.
func (d *Doc) SetSource(path []string, source string) error {
	value, rest := d.find(path)
	if len(rest) > 0 {
		return fmt.Errorf("%s is missing", strings.Join(path, "."))
	}
	return d.load(d.text[:value.StartOffset] + source + d.text[value.EndOffset:])
}

// Set puts a value at a path, and makes the objects on the way that are missing.
func (d *Doc) Set(path []string, value any) error {
	parent, rest := d.find(path)
	if len(rest) == 0 {
		return d.SetSource(path, d.render(value, d.indentAt(parent.StartOffset), d.isMultiline(parent)))
	}
	if parent.Value.Kind() != '{' {
		return fmt.Errorf("%s must be an object, in { and }", strings.Join(path[:len(path)-len(rest)], "."))
	}
	for _, key := range slices.Backward(rest[1:]) {
		value = map[string]any{key: value}
	}
	return d.load(d.withMember(parent, rest[0], value))
}

// Delete removes the member at a path, if it is there.
func (d *Doc) Delete(path []string) error {
	parent, rest := d.find(path[:len(path)-1])
	if object, ok := parent.Value.(*hujson.Object); ok && len(rest) == 0 {
		if i := indexOf(object, path[len(path)-1]); i >= 0 {
			return d.load(d.withoutMember(object, i))
		}
	}
	return nil
}

// find follows a path as far as it leads, and returns the steps that remain.
func (d *Doc) find(path []string) (*hujson.Value, []string) {
	value := &d.root
	for depth, step := range path {
		var next *hujson.Value
		switch parent := value.Value.(type) {
		case *hujson.Object:
			if i := indexOf(parent, step); i >= 0 {
				next = &parent.Members[i].Value
			}
		case *hujson.Array:
			if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(parent.Elements) {
				next = &parent.Elements[i]
			}
		}
		if next == nil {
			return value, path[depth:]
		}
		value = next
	}
	return value, nil
}

func indexOf(object *hujson.Object, key string) int {
	for i, member := range slices.Backward(object.Members) {
		if member.Name.Value.(hujson.Literal).String() == key {
			return i
		}
	}
	return -1
}

// withMember returns the text with a last member added to an object.
func (d *Doc) withMember(parent *hujson.Value, key string, value any) string {
	member := func(indent string, multiline bool) string {
		lead := " "
		if multiline {
			lead = d.newline() + indent
		}
		return lead + d.render(key, "", false) + ": " + d.render(value, indent, multiline)
	}
	members := parent.Value.(*hujson.Object).Members
	if len(members) == 0 {
		at, indent := parent.StartOffset+1, d.indentAt(parent.StartOffset)
		return d.text[:at] + member(indent+d.indentStep(), true) + d.newline() + indent + d.text[at:]
	}
	// It goes after any comment on the last member, so that this keeps its line.
	last := members[len(members)-1]
	at := len(strings.TrimRight(d.text[:parent.EndOffset-1], space))
	added := member(d.indentAt(last.Name.StartOffset), d.isMultiline(parent))
	if hasTrailingComma := last.Value.AfterExtra != nil; hasTrailingComma {
		return d.text[:at] + added + "," + d.text[at:]
	}
	return d.text[:last.Value.EndOffset] + "," + d.text[last.Value.EndOffset:at] + added + d.text[at:]
}

// withoutMember is the inverse of withMember. Comments around the member stay.
func (d *Doc) withoutMember(object *hujson.Object, i int) string {
	member := object.Members[i]
	before, after := strings.TrimRight(d.text[:member.Name.StartOffset], space), d.text[member.Value.EndOffset:]
	switch {
	case i < len(object.Members)-1 || member.Value.AfterExtra != nil:
		comma := len(member.Value.AfterExtra)
		after = after[:comma] + after[comma+1:]
	case i > 0:
		previous := object.Members[i-1].Value
		comma := previous.EndOffset + len(previous.AfterExtra)
		before = before[:comma] + before[comma+1:]
	case strings.HasSuffix(before, "{"):
		after = strings.TrimPrefix(after, d.newline()+d.indentAt(len(before)))
	}
	if endsInLineComment(member.Name.BeforeExtra) && !lineEnd.MatchString(after) {
		before += d.newline() // or what follows would join the comment
	}
	return before + after
}

// endsInLineComment lets the parser decide, which refuses such a comment without its line break.
func endsInLineComment(extra hujson.Extra) bool {
	_, err := hujson.Parse(append([]byte("0"), bytes.TrimRight(extra, space)...))
	return err != nil
}

var (
	lineEnd  = regexp.MustCompile(`^[ \t]*\r?\n`)
	indented = regexp.MustCompile(`(?m)^([ \t]+)"`)
)

func (d *Doc) isMultiline(value *hujson.Value) bool {
	return strings.Contains(d.text[value.StartOffset:value.EndOffset], "\n")
}

func (d *Doc) newline() string {
	if strings.Contains(d.text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// indentAt returns the indentation of the line that holds an offset.
func (d *Doc) indentAt(offset int) string {
	line := d.text[strings.LastIndex(d.text[:offset], "\n")+1:]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (d *Doc) indentStep() string {
	if found := indented.FindStringSubmatch(d.text); found != nil {
		return found[1]
	}
	return "  "
}

// render writes a value that begins on a line with the given indentation.
func (d *Doc) render(value any, indent string, multiline bool) string {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // a failure leaves text that load rejects
	text := bytes.TrimSpace(encoded.Bytes())
	if multiline {
		text = bytes.TrimSpace(pretty.PrettyOptions(text, &pretty.Options{Width: 40, Indent: d.indentStep()}))
	}
	return strings.ReplaceAll(string(text), "\n", d.newline()+indent)
}
