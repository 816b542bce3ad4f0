package dsh

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/dsh-vision/dsh-vision/internal/yamledit"
	dshfiles "github.com/dsh-vision/dsh-vision/settings/dsh"
)

// change is one value that setup set. Its path starts at a section and names a
// list's item by its id, so it still holds after the user has reordered the
// list, or DSH has moved the section to another file.
type change struct {
	Path []string `json:"path"`
	// Before is the old value as YAML, or "" if there was none.
	Before string `json:"before,omitempty"`
	// After, if set, is the value without which the change is not taken back.
	After string `json:"after,omitempty"`
	// Made counts the mappings above the value that were made for it.
	Made int `json:"made,omitempty"`
}

// section is an adapter's part of a file or, with no adapter, a whole file.
type section struct {
	doc     *yamledit.Doc
	file    string
	adapter dshfiles.Adapter
}

// base returns where the section is, and whether it is there.
func (s section) base() (yamledit.Path, bool) {
	if s.adapter == "" {
		return nil, true
	}
	path := dshfiles.Section(s.doc, s.adapter)
	return path, path != nil
}

func (s section) locate(steps []string) (yamledit.Path, bool) {
	path, ok := s.base()
	for _, step := range steps {
		if items := yamledit.Items(s.doc.Get(path...)); items != nil {
			i := slices.IndexFunc(items, func(item *yaml.Node) bool { return yamledit.Text(item, "id") == step })
			path, ok = path.To(i), ok && i >= 0
		} else {
			path = path.To(step)
		}
	}
	return path, ok
}

func (s section) get(steps ...string) *yaml.Node {
	if path, ok := s.locate(steps); ok {
		return s.doc.Get(path...)
	}
	return nil
}

// set makes a change, and returns what it takes to undo it.
func (s section) set(steps []string, value any) (change, error) {
	node, err := yamledit.Node(value)
	if err != nil {
		return change{}, err
	}
	c := change{Path: steps, Before: encode(s.get(steps...)), After: encode(node)}
	for c.Made < len(steps) && s.get(steps[:len(steps)-1-c.Made]...) == nil {
		c.Made++
	}
	if path, ok := s.locate(steps); ok {
		return c, s.doc.Set(path, node)
	}
	var nested any = node
	for _, step := range slices.Backward(steps) {
		nested = map[string]any{step: nested}
	}
	if dshfiles.IsPatchFile(s.file) {
		return c, s.doc.Append(nil, struct{ ID, Config any }{s.adapter, nested})
	}
	return c, s.doc.Set(yamledit.Path{string(s.adapter)}, nested)
}

// revert takes changes back, newest first, where they are still to be found.
func (s section) revert(changes ...change) error {
	for _, c := range slices.Backward(changes) {
		current := s.get(c.Path...)
		if current == nil || c.After != "" && !yamledit.Equal(current, decode(c.After)) {
			continue
		}
		path, _ := s.locate(c.Path)
		var err error
		if c.Before != "" {
			err = s.doc.Set(path, decode(c.Before))
		} else {
			err = s.delete(path, c.Made)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// delete removes a value, and up to made mappings that held nothing else.
func (s section) delete(path yamledit.Path, made int) error {
	for ; made > 0 && len(path) > 1 && len(s.doc.Get(path[:len(path)-1]...).Content) == 2; made-- {
		path = path[:len(path)-1]
	}
	if len(path) == 2 && path[1] == "config" && onlyConfigures(s.doc.Get(path[0])) {
		path = path[:1]
	}
	return s.doc.Delete(path)
}

// onlyConfigures reports whether a row of a patch file says nothing but "config".
func onlyConfigures(row *yaml.Node) bool {
	for key := range yamledit.Fields(row) {
		if key != "id" && key != "name" && key != "config" {
			return false
		}
	}
	return true
}

func encode(node *yaml.Node) string {
	if node == nil {
		return ""
	}
	detached, _ := yamledit.Node(node)
	text, _ := yaml.Marshal(detached) // it was parsed or encoded already
	return string(text)
}

func decode(text string) *yaml.Node {
	var document yaml.Node
	if yaml.Unmarshal([]byte(text), &document) != nil || len(document.Content) == 0 {
		return nil
	}
	return document.Content[0]
}
