package yamledit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const indentStep = 2

// splice replaces text[from:to].
type splice struct {
	from, to int
	with     string
}

// apply makes splices that are given in the order of the text.
func (l layout) apply(splices ...splice) string {
	text := l.text
	for _, s := range slices.Backward(splices) {
		s.to = min(s.to, len(text))
		s.from = min(s.from, s.to)
		text = text[:s.from] + s.with + text[s.to:]
	}
	return text
}

// replaceRoot writes value in place of the whole document.
func (l layout) replaceRoot(root, value *yaml.Node) string {
	text := strings.TrimPrefix(l.block(value, 0), l.newline)
	if root != nil {
		return l.apply(splice{l.start(root), l.end(root), text})
	}
	if l.column(len(l.text)) > 0 {
		text = l.newline + text
	}
	return l.text + text + l.newline
}

// replace writes value in place of parent.Content[i].
func (l layout) replace(parent *yaml.Node, i int, value *yaml.Node) string {
	old, e := parent.Content[i], l.entries(parent)[i/width(parent)]
	asBlock := isBlock(parent) && parent.Kind == yaml.MappingNode && isBlock(value) && !isFlow(old)
	if !asBlock && !isBlank(old) && !isBlock(old) {
		return l.apply(splice{l.start(old), e.end, inline(value, isFlow(parent))})
	}
	cut := splice{from: e.slot, to: e.end}
	if !isBlank(old) && l.start(old) > l.lineEnd(e.slot) {
		cut = l.cutLines(l.start(old), e.end)
	}
	if asBlock {
		at := l.lineEnd(cut.to)
		return l.apply(cut, splice{at, at, l.block(value, l.column(e.start)+indentStep)})
	}
	return l.apply(splice{e.slot, e.slot, " " + inline(value, isFlow(parent))}, cut)
}

// extend adds the entries of extra, a collection of parent's kind, to parent.
func (l layout) extend(parent, extra *yaml.Node) string {
	entries := l.entries(parent)
	if isBlock(parent) {
		at := l.lineEnd(entries[len(entries)-1].end)
		return l.apply(splice{at, at, l.block(extra, l.column(entries[0].start))})
	}
	text := inline(extra, true)
	text = text[1 : len(text)-1]
	if len(entries) == 0 {
		at := l.after(l.properties(parent), "[{")
		return l.apply(splice{at, at, text})
	}
	at := entries[len(entries)-1].end
	if l.text[at-1] == ':' {
		text = " , " + text // "key:," would be read as one word
	} else {
		text = ", " + text
	}
	return l.apply(splice{at, at, text})
}

// remove takes the nth entry out of a collection that is flow or has others.
func (l layout) remove(parent *yaml.Node, n int) string {
	entries := l.entries(parent)
	e := entries[n]
	if isBlock(parent) && l.beginsLine(e.start) {
		return l.apply(l.cutLines(e.start, e.end))
	}
	if isFlow(parent) && n > 0 && n == len(entries)-1 {
		comma := l.after(entries[n-1].end, ",")
		if strings.TrimSpace(l.text[comma:e.start]) == "" {
			e.start = comma
		}
		return l.apply(splice{from: comma - 1, to: comma}, splice{from: e.start, to: l.after(e.end, ",")})
	}
	if isFlow(parent) {
		e.end = l.after(e.end, ",")
	}
	if next := l.skip(e.end); !strings.Contains(l.text[e.end:next], "#") {
		e.end = next
	}
	return l.apply(splice{from: e.start, to: e.end})
}

// cutLines removes whole lines together with the line break before them, which
// makes it the inverse of adding lines at the end of one.
func (l layout) cutLines(from, to int) splice {
	from = l.lineStart(from)
	if from == l.lines[0] {
		return splice{from: from, to: l.nextLine(to)}
	}
	if strings.HasSuffix(l.text[:from], "\r\n") {
		from--
	}
	return splice{from: from - 1, to: l.lineEnd(to)}
}

// block renders value as lines, each after a line break.
func (l layout) block(value *yaml.Node, indent int) string {
	return strings.ReplaceAll("\n"+render(value), "\n", l.newline+strings.Repeat(" ", indent))
}

// inline renders value on one line. Inside brackets more must be quoted.
func inline(value *yaml.Node, bracketed bool) string {
	if value.Kind == yaml.ScalarNode && !bracketed {
		return render(value)
	}
	text := render(&yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle, Content: []*yaml.Node{value}})
	return strings.TrimSuffix(strings.TrimPrefix(text, "["), "]")
}

func render(value *yaml.Node) string {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(indentStep)
	_ = encoder.Encode(value) // a failure leaves text that the edit's check rejects
	return strings.TrimSuffix(text.String(), "\n")
}
