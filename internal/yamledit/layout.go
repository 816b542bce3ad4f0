package yamledit

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

const bom = "\ufeff"

var (
	// lineBreak is what the YAML library counts as the end of a line.
	lineBreak = regexp.MustCompile(`\r\n|[\r\n\x{85}\x{2028}\x{2029}]`)
	// filler is what may stand between two tokens.
	filler = regexp.MustCompile(`^(?:\s|#[^\r\n]*)*`)
	// property is an anchor or a tag.
	property = regexp.MustCompile(`^(?:&[\w-]+|!\S*)`)
	quoted   = regexp.MustCompile(`^(?s:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')`)
)

// layout finds values in a document's text. The YAML library says only on
// which line and column a value starts, so the ends are worked out here.
type layout struct {
	text    string
	lines   []int // the offset of each line
	newline string
}

// entry is a key with its value, or a list item with its dash.
type entry struct {
	start int
	slot  int // just after the colon or the dash, where the value may begin
	end   int
}

func newLayout(text string) layout {
	l := layout{text: text, lines: []int{len(text) - len(strings.TrimPrefix(text, bom))}, newline: "\n"}
	for _, match := range lineBreak.FindAllStringIndex(text, -1) {
		l.lines = append(l.lines, match[1])
	}
	if first := lineBreak.FindString(text); strings.HasPrefix(first, "\r") {
		l.newline = first
	}
	return l
}

func (l layout) start(node *yaml.Node) int {
	at := l.lines[min(node.Line, len(l.lines))-1]
	for range node.Column - 1 {
		_, size := utf8.DecodeRuneInString(l.text[at:])
		at += size
	}
	return at
}

// properties returns where a value's anchor and tag end.
func (l layout) properties(node *yaml.Node) int {
	at := l.start(node)
	for _, present := range []bool{node.Anchor != "", node.Style&yaml.TaggedStyle != 0} {
		if present {
			at = l.skip(at)
			at += len(property.FindString(l.text[at:]))
		}
	}
	return at
}

func (l layout) end(node *yaml.Node) int {
	if node.Kind == yaml.AliasNode {
		return l.start(node) + len("*") + len(node.Value)
	}
	at := l.properties(node)
	if node.Kind == yaml.ScalarNode {
		return l.scalarEnd(node, at)
	}
	if entries := l.entries(node); len(entries) > 0 {
		at = entries[len(entries)-1].end
	} else {
		at = l.after(at, "[{")
	}
	if isFlow(node) && strings.IndexAny(l.text[l.skip(l.properties(node)):], "[{") == 0 {
		return l.after(l.after(at, ","), "]}")
	}
	return at
}

func (l layout) scalarEnd(node *yaml.Node, at int) int {
	if node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		at = l.skip(at)
		return at + len(quoted.FindString(l.text[at:]))
	}
	if isBlockScalar(node) {
		at = l.lineEnd(l.skip(at))
	} else if node.Value != "" {
		at = l.skip(at)
	}
	// Without quotes there are no escapes: the text holds the value's words.
	for word := range strings.FieldsSeq(node.Value) {
		at = min(at+strings.Index(l.text[at:], word)+len(word), len(l.text))
	}
	// A block scalar may own the blank lines that follow it.
	trailing := node.Value[len(strings.TrimRightFunc(node.Value, unicode.IsSpace)):]
	for range strings.Count(trailing, "\n") - 1 {
		at = l.lineEnd(l.nextLine(at))
	}
	return at
}

// entries locates each entry of a mapping or a list.
func (l layout) entries(parent *yaml.Node) []entry {
	var entries []entry
	at := l.properties(parent)
	for nodes := range slices.Chunk(parent.Content, width(parent)) {
		var e entry
		switch {
		case parent.Kind == yaml.MappingNode:
			e = entry{start: l.start(nodes[0]), slot: l.after(l.end(nodes[0]), ":")}
		case isFlow(parent):
			e = entry{start: l.start(nodes[0]), slot: l.start(nodes[0])}
		default:
			e = entry{start: l.skip(at), slot: l.after(at, "-")}
		}
		e.end = e.slot
		if value := nodes[len(nodes)-1]; !isBlank(value) {
			e.end = l.end(value)
		}
		entries, at = append(entries, e), e.end
	}
	return entries
}

// width is the number of nodes in one entry of a collection.
func width(parent *yaml.Node) int {
	if parent.Kind == yaml.MappingNode {
		return 2
	}
	return 1
}

// skip returns the offset of the next token.
func (l layout) skip(at int) int { return at + len(filler.FindString(l.text[at:])) }

// after steps over the next token if it is one of marks.
func (l layout) after(at int, marks string) int {
	if next := l.skip(at); next < len(l.text) && strings.IndexByte(marks, l.text[next]) >= 0 {
		return next + 1
	}
	return at
}

func (l layout) lineStart(at int) int {
	return max(strings.LastIndexAny(l.text[:at], "\r\n")+1, l.lines[0])
}

func (l layout) lineEnd(at int) int {
	if i := strings.IndexAny(l.text[at:], "\r\n"); i >= 0 {
		return at + i
	}
	return len(l.text)
}

func (l layout) nextLine(at int) int {
	at = l.lineEnd(at)
	return at + len(lineBreak.FindString(l.text[at:]))
}

func (l layout) column(at int) int { return at - l.lineStart(at) }

func (l layout) beginsLine(at int) bool {
	return strings.TrimSpace(l.text[l.lineStart(at):at]) == ""
}
