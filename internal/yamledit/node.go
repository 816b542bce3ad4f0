package yamledit

import (
	"iter"
	"slices"

	"go.yaml.in/yaml/v3"
)

// Get returns the value at a path below node, following aliases. It returns
// nil if the value is absent or null. As in YAML 1.2, "<<" is an ordinary key.
func Get(node *yaml.Node, path ...any) *yaml.Node {
	node = resolve(node)
	for _, step := range path {
		i := index(node, step)
		if i < 0 {
			return nil
		}
		node = resolve(node.Content[i])
	}
	if node == nil || isNull(node) {
		return nil
	}
	return node
}

// Text returns the scalar at a path below node, or "" if there is none.
func Text(node *yaml.Node, path ...any) string {
	if node = Get(node, path...); node == nil {
		return ""
	}
	return node.Value
}

// Items returns the items of the list at a path below node.
func Items(node *yaml.Node, path ...any) []*yaml.Node {
	if node = Get(node, path...); node == nil || node.Kind != yaml.SequenceNode {
		return nil
	}
	return node.Content
}

// Fields yields the keys and values of the mapping at a path, in file order.
func Fields(node *yaml.Node, path ...any) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		mapping := Get(node, path...)
		if mapping == nil || mapping.Kind != yaml.MappingNode {
			return
		}
		for pair := range slices.Chunk(mapping.Content, 2) {
			if !yield(resolve(pair[0]).Value, resolve(pair[1])) {
				return
			}
		}
	}
}

// Equal reports whether two values mean the same, whatever their style and the
// order of their keys.
func Equal(a, b *yaml.Node) bool {
	a, b = Get(a), Get(b)
	if a == nil || b == nil {
		return a == b
	}
	if a.ShortTag() != b.ShortTag() || a.Value != b.Value || len(a.Content) != len(b.Content) {
		return false
	}
	if a.Kind != yaml.MappingNode {
		return slices.EqualFunc(a.Content, b.Content, Equal)
	}
	for key, value := range Fields(a) {
		if i := index(b, key); i < 0 || !Equal(value, b.Content[i]) {
			return false
		}
	}
	return true
}

// Node turns a Go value or a node into a node that stands on its own, with no
// aliases, anchors or comments.
func Node(value any) (*yaml.Node, error) {
	node, ok := value.(*yaml.Node)
	if !ok {
		node = new(yaml.Node)
		if err := node.Encode(value); err != nil {
			return nil, err
		}
	}
	return detach(node), nil
}

// detach copies a value, in a style that can be indented or put on one line.
func detach(node *yaml.Node) *yaml.Node {
	if node = Get(node); node == nil {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Value: "null"}
	}
	copied := &yaml.Node{Kind: node.Kind, Tag: node.Tag, Value: node.Value, Style: node.Style}
	if isBlockScalar(node) || lineBreak.MatchString(node.Value) {
		copied.Style = node.Style&yaml.TaggedStyle | yaml.DoubleQuotedStyle
	}
	for i, child := range node.Content {
		inner := detach(child)
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			inner.Value = resolve(child).Value // paths spell a null key as the file does
		}
		copied.Content = append(copied.Content, inner)
	}
	return copied
}

// index returns where in parent.Content the value for step is, or -1.
func index(parent *yaml.Node, step any) int {
	if parent == nil {
		return -1
	}
	switch step := step.(type) {
	case int:
		if parent.Kind == yaml.SequenceNode && step >= 0 && step < len(parent.Content) {
			return step
		}
	case string:
		for i := 0; parent.Kind == yaml.MappingNode && i < len(parent.Content); i += 2 {
			if resolve(parent.Content[i]).Value == step {
				return i + 1
			}
		}
	}
	return -1
}

func resolve(node *yaml.Node) *yaml.Node {
	if node != nil && node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null"
}

// isBlank reports whether node is a null that takes up no text, as in "key:".
func isBlank(node *yaml.Node) bool {
	return isNull(node) && node.Value == "" && node.Anchor == "" && node.Style == 0
}

func isFlow(node *yaml.Node) bool { return node.Style&yaml.FlowStyle != 0 }

// isBlock reports whether node is a collection with an entry on each line.
func isBlock(node *yaml.Node) bool { return len(node.Content) > 0 && !isFlow(node) }

func isBlockScalar(node *yaml.Node) bool {
	return node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0
}
