package yamledit

import (
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
)

// Set puts value, a Go value or a *yaml.Node, at path, and makes the mappings
// on the way that are missing. Like every edit, it changes nothing on an error.
func (d *Doc) Set(path Path, value any) error {
	node, err := Node(value)
	if err != nil {
		return err
	}
	return d.edit(path, func(draft *Doc) error { return draft.set(path, node) })
}

// Append adds value to the list at path, and makes the list if it is missing.
func (d *Doc) Append(path Path, value any) error {
	node, err := Node(value)
	if err != nil {
		return err
	}
	list := &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{node}}
	return d.edit(path, func(draft *Doc) error {
		if draft.Get(path...) == nil {
			return draft.set(path, list)
		}
		return draft.extend(path, list)
	})
}

// Delete removes the key or the list item at path, if it is there.
func (d *Doc) Delete(path Path) error {
	if !d.has(path) || len(path) == 0 {
		return nil
	}
	return d.edit(path, func(draft *Doc) error {
		if err := draft.unshare(path, true); err != nil {
			return err
		}
		above, step := path[:len(path)-1], path[len(path)-1]
		parent := draft.Get(above...)
		i := index(parent, step)
		rest := detach(parent)
		rest.Content = slices.Delete(rest.Content, i+1-width(parent), i+1)
		if isBlock(parent) && len(rest.Content) == 0 {
			return draft.set(above, rest)
		}
		return draft.commit(newLayout(draft.text).remove(parent, i/width(parent)), above, rest)
	})
}

// Rename gives the key at path a new name, which must be a plain word that its mapping lacks.
func (d *Doc) Rename(path Path, name string) error {
	return d.edit(path, func(draft *Doc) error {
		above := path[:len(path)-1]
		parent := draft.Get(above...)
		i := index(parent, path[len(path)-1])
		if i < 0 || draft.has(above.To(name)) {
			return fmt.Errorf("it is missing, or %q is there already", name)
		}
		key, renamed, l := parent.Content[i-1], detach(parent), newLayout(draft.text)
		renamed.Content[i-1].Value = name
		return draft.commit(l.apply(splice{l.properties(key), l.end(key), name}), above, renamed)
	})
}

func (d *Doc) edit(path Path, change func(draft *Doc) error) error {
	draft := *d
	if err := change(&draft); err != nil {
		return fmt.Errorf("cannot change %q: %w", path.String(), err)
	}
	*d = draft
	return nil
}

// has reports whether path is present, even with a null value.
func (d *Doc) has(path Path) bool {
	return len(path) == 0 || index(d.Get(path[:len(path)-1]...), path[len(path)-1]) >= 0
}

func (d *Doc) set(path Path, value *yaml.Node) error {
	if d.has(path) {
		if Equal(d.Get(path...), value) {
			return nil
		}
		if err := d.unshare(path, true); err != nil {
			return err
		}
		return d.replace(path, value)
	}
	above := path[:len(path)-1]
	key, ok := path[len(path)-1].(string)
	if !ok {
		return errors.New("the list has no such item")
	}
	name, err := Node(key)
	if err != nil {
		return err
	}
	field := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{name, value}}
	if d.Get(above...) != nil {
		return d.extend(above, field)
	}
	if len(above) > 0 && d.inherits(above) {
		return errors.New(`a part of it comes from a "<<" merge; write that part out in full`)
	}
	return d.set(above, field)
}

// inherits reports whether a reader that knows "<<" finds a value at path,
// which a new key would hide whole.
func (d *Doc) inherits(path Path) bool {
	var merged map[any]any
	parent := d.Get(path[:len(path)-1]...)
	return parent != nil && parent.Decode(&merged) == nil && merged[path[len(path)-1]] != nil
}

func (d *Doc) replace(path Path, value *yaml.Node) error {
	l := newLayout(d.text)
	if len(path) == 0 {
		return d.commit(l.replaceRoot(d.root, value), path, value)
	}
	parent := d.Get(path[:len(path)-1]...)
	return d.commit(l.replace(parent, index(parent, path[len(path)-1]), value), path, value)
}

// extend adds the entries of extra to the collection at path.
func (d *Doc) extend(path Path, extra *yaml.Node) error {
	if parent := d.Get(path...); parent.Kind != extra.Kind {
		return fmt.Errorf("line %d holds %s where %s is needed", parent.Line, kindName(parent), kindName(extra))
	}
	if len(path) == 0 && len(d.root.Content) == 0 {
		return d.replace(path, extra) // "[]" and "{}" are how an empty file is spelled, not a style
	}
	if err := d.unshare(path, false); err != nil {
		return err
	}
	parent := d.Get(path...)
	whole := detach(parent)
	whole.Content = append(whole.Content, extra.Content...)
	return d.commit(newLayout(d.text).extend(parent, extra), path, whole)
}

// unshare writes out the aliases through which an edit at path would reach
// other values. With dropping, the value at path is about to go, and with it
// the anchors inside it.
func (d *Doc) unshare(path Path, dropping bool) error {
	for {
		alias := d.sharedAlias(path, dropping)
		if alias == nil {
			return nil
		}
		if err := d.replace(alias, detach(d.Get(alias...))); err != nil {
			return err
		}
	}
}

func (d *Doc) sharedAlias(path Path, dropping bool) (found Path) {
	node := d.root
	changing := map[*yaml.Node]bool{node: true}
	for depth, step := range path {
		node = node.Content[index(node, step)]
		if node.Kind == yaml.AliasNode && (!dropping || depth < len(path)-1) {
			return path[:depth+1]
		}
		changing[node] = true
	}
	if dropping {
		walk(node, nil, func(_ Path, inner *yaml.Node) { changing[inner] = true })
	}
	walk(d.root, nil, func(at Path, other *yaml.Node) {
		if other.Kind == yaml.AliasNode && changing[other.Alias] {
			found = at
		}
	})
	return found
}

// walk visits node and the values below it, without following aliases.
func walk(node *yaml.Node, at Path, visit func(Path, *yaml.Node)) {
	if node == nil {
		return
	}
	visit(at, node)
	for i, child := range node.Content {
		if node.Kind == yaml.SequenceNode {
			walk(child, at.To(i), visit)
		} else if i%2 == 1 {
			walk(child, at.To(resolve(node.Content[i-1]).Value), visit)
		}
	}
}

// commit takes text as the document if it differs in meaning only by having
// value at path.
func (d *Doc) commit(text string, path Path, value *yaml.Node) error {
	want := detach(d.root)
	*locate(want, path) = *value
	got, err := Parse([]byte(text))
	if err != nil || !Equal(got.root, want) {
		return errors.New("the YAML around it is too unusual to edit safely; make this change by hand")
	}
	*d = *got
	return nil
}

func locate(node *yaml.Node, path Path) *yaml.Node {
	for _, step := range path {
		node = node.Content[index(node, step)]
	}
	return node
}

func kindName(node *yaml.Node) string {
	switch node.Kind {
	case yaml.MappingNode:
		return "a mapping"
	case yaml.SequenceNode:
		return "a list"
	default:
		return "a single value"
	}
}
