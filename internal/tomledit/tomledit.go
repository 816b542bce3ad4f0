// Package tomledit changes a TOML file by path and leaves every other byte as
// the user wrote it. Deleting a table that Set added gives back the text as it was.
package tomledit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

const space = " \t\r\n"

// Doc is the text of a TOML file and its meaning.
type Doc struct {
	text    string
	value   map[string]any
	entries []entry
}

// entry is a table's header, or a key with its value, at text[start:end].
type entry struct {
	path       []string
	start, end int
	// value is where the value begins. It is zero for a header.
	value int
	// inline is set for a key inside { and }.
	inline bool
}

// Parse reads a file.
func Parse(file []byte) (*Doc, error) {
	d := &Doc{}
	return d, d.load(string(file))
}

func (d *Doc) load(text string) error {
	value := map[string]any{}
	if err := toml.Unmarshal([]byte(text), &value); err != nil {
		if placed, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := placed.Position()
			return fmt.Errorf("line %d, column %d: %w", line, column, err)
		}
		return err
	}
	d.text, d.value, d.entries = text, value, nil
	var parser unstable.Parser
	var table []string
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			d.addKey(table, node, false)
			continue
		}
		path, start, end := keyOf(node)
		table = path
		d.entries = append(d.entries, entry{path: path, start: len(strings.TrimRight(text[:start], "[ \t")), end: end + strings.Index(text[end:], "]") + 1})
	}
	return parser.Error()
}

func (d *Doc) addKey(table []string, node *unstable.Node, inline bool) {
	key, start, end := keyOf(node)
	path, value := slices.Concat(table, key), len(d.text)-len(strings.TrimLeft(d.text[end:], "= \t"))
	d.entries = append(d.entries, entry{path, start, int(node.Raw.Offset + node.Raw.Length), value, inline})
	if node.Value().Kind == unstable.InlineTable {
		for inner := node.Value().Children(); inner.Next(); {
			d.addKey(path, inner.Node(), true)
		}
	}
}

// keyOf returns the parts of a dotted key, and where it is written.
func keyOf(node *unstable.Node) (parts []string, start, end int) {
	for key := node.Key(); key.Next(); {
		raw := key.Node().Raw
		if parts == nil {
			start = int(raw.Offset)
		}
		parts, end = append(parts, string(key.Node().Data)), int(raw.Offset+raw.Length)
	}
	return parts, start, end
}

// Bytes returns the file's text.
func (d *Doc) Bytes() []byte { return []byte(d.text) }

// Value returns what the file means.
func (d *Doc) Value() (map[string]any, error) { return d.value, nil }

func (d *Doc) find(path []string) (entry, bool) {
	i := slices.IndexFunc(d.entries, func(e entry) bool { return slices.Equal(e.path, path) })
	if i < 0 {
		return entry{}, false
	}
	return d.entries[i], true
}

// Source returns a key's value as it is written, or "" if there is no such key.
func (d *Doc) Source(path []string) string {
	if e, _ := d.find(path); e.value > 0 {
		return d.text[e.value:e.end]
	}
	return ""
}

// SetSource replaces a key's value with text that Source gave.
func (d *Doc) SetSource(path []string, source string) error {
	e, _ := d.find(path)
	if e.value == 0 {
		return fmt.Errorf("%s is missing", strings.Join(path, "."))
	}
	return d.load(d.text[:e.value] + source + d.text[e.end:])
}

// Set replaces a key's value, adds a key to a table, or adds a table at the end.
func (d *Doc) Set(path []string, value any) error {
	if d.Source(path) != "" {
		return d.SetSource(path, render(value))
	}
	pair := renderKey(path[len(path)-1:]) + " = " + render(value)
	parent, found := d.find(path[:len(path)-1])
	table, isTable := value.(map[string]any)
	switch {
	case parent.value > 0 && d.text[parent.value] == '{':
		at := parent.value + 1
		return d.load(d.text[:at] + " " + pair + "," + d.text[at:])
	case isTable:
		return d.load(d.withTable(path, table))
	case found && parent.value == 0:
		at := d.lineEnd(parent.end)
		return d.load(d.text[:at] + d.newline() + pair + d.text[at:])
	}
	return fmt.Errorf("the file has no table to hold %s; add it by hand", strings.Join(path, "."))
}

func (d *Doc) withTable(path []string, table map[string]any) string {
	text := strings.Join(append([]string{"[" + renderKey(path) + "]"}, renderPairs(table)...), d.newline())
	at := len(strings.TrimRight(d.text, space))
	if at == 0 {
		return text + d.newline() + d.text
	}
	at = d.lineEnd(at)
	return d.text[:at] + d.newline() + d.newline() + text + d.text[at:]
}

// Delete removes a key, or a table with all that is below it.
func (d *Doc) Delete(path []string) error {
	// From the end, so that the earlier offsets hold.
	text := d.text
	for _, e := range slices.Backward(d.entries) {
		switch below := len(e.path) >= len(path) && slices.Equal(e.path[:len(path)], path); {
		case !below, e.inline && len(e.path) > len(path):
		case e.inline:
			text = strings.TrimSuffix(text[:e.start], " ") + strings.TrimPrefix(text[e.end:], ",")
		default:
			text = d.withoutLines(text, e)
		}
	}
	return d.load(text)
}

// withoutLines cuts an entry's lines from text, with the blank line before a header.
func (d *Doc) withoutLines(text string, e entry) string {
	before, after := strings.TrimRight(text[:e.start], " \t"), text[d.lineEnd(e.end):]
	if before == "" {
		return strings.TrimPrefix(after, d.newline())
	}
	before = trimLineBreak(before)
	if e.value == 0 {
		before = trimLineBreak(before)
	}
	return before + after
}

func trimLineBreak(text string) string {
	return strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
}

func (d *Doc) lineEnd(offset int) int {
	if i := strings.IndexAny(d.text[offset:], "\r\n"); i >= 0 {
		return offset + i
	}
	return len(d.text)
}

func (d *Doc) newline() string {
	if strings.Contains(d.text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}
