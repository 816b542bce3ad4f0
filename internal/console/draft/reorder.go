package draft

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/internal/yamledit"
)

// reorder puts item order[i] of a top-level list in place i. An item moves as
// the lines that it is written on, with the comments just above them.
func reorder(doc *yamledit.Doc, key string, order []int) error {
	if slices.IsSorted(order) {
		return nil
	}
	items := yamledit.Items(doc.Get(key))
	sorted := make([]*yaml.Node, len(order))
	for i, from := range order {
		sorted[i] = items[from]
	}
	want := *doc
	if err := want.Set(yamledit.Path{key}, listOf(sorted)); err != nil {
		return err
	}
	if moved, err := yamledit.Parse(moveLines(string(doc.Bytes()), items, order)); err == nil && yamledit.Equal(moved.Get(), want.Get()) {
		*doc = *moved
		return nil
	}
	return rewrite(doc, key, sorted) // in brackets, or with an alias that would come before its anchor
}

// rewrite writes a list anew, unless that would lose a comment.
func rewrite(doc *yamledit.Doc, key string, items []*yaml.Node) error {
	next := *doc
	if err := next.Set(yamledit.Path{key}, listOf(items)); err != nil {
		return err
	}
	if !keepsComments(doc, &next) {
		return message.Errorf("comments_would_be_lost", `the comments in %s would be lost; begin each of its entries with "- " on a line of its own, or make this change by hand`, key)
	}
	*doc = next
	return nil
}

func listOf(items []*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Content: items}
}

func keepsComments(before, after *yamledit.Doc) bool {
	return bytes.Count(after.Bytes(), []byte("#")) >= bytes.Count(before.Bytes(), []byte("#"))
}

// moveLines returns nil if the items do not each begin with a dash.
func moveLines(text string, items []*yaml.Node, order []int) []byte {
	lineEnd := regexp.MustCompile(`\r\n?|\n`)
	lines := lineEnd.Split(text, -1)
	spans, floor := make([]span, len(items)), 0
	for i, item := range items {
		var ok bool
		if spans[i], ok = spanOf(lines, min(item.Line, len(lines))-1, floor); !ok {
			return nil
		}
		floor = spans[i].to
	}
	var moved []string
	done := 0
	for i, place := range spans {
		item := spans[order[i]]
		moved, done = slices.Concat(moved, lines[done:place.from], lines[item.from:item.to]), place.to
	}
	// The line ends stay where they are, since the last line may have none.
	moved = append(moved, lines[done:]...)
	for i, end := range lineEnd.FindAllString(text, -1) {
		moved[i] += end
	}
	return []byte(strings.Join(moved, ""))
}

type span struct{ from, to int }

// spanOf finds the lines of the item whose value begins on a line. It looks no
// higher than floor.
func spanOf(lines []string, line, floor int) (span, bool) {
	begins := func(at int, mark string) bool { return strings.HasPrefix(strings.TrimSpace(lines[at]), mark) }
	indent := func(at int) int { return len(lines[at]) - len(strings.TrimLeft(lines[at], " ")) }
	dash := line
	for dash >= floor && !begins(dash, "-") {
		dash--
	}
	if dash < floor {
		return span{}, false
	}
	found := span{dash, dash + 1}
	for found.from > floor && begins(found.from-1, "#") {
		found.from--
	}
	for at := dash + 1; at < len(lines); at++ {
		switch {
		case strings.TrimSpace(lines[at]) == "":
		case indent(at) > indent(dash):
			found.to = at + 1
		case !begins(at, "#"):
			return found, true
		}
	}
	return found, true
}
