// Package yamledit changes a YAML file by path and leaves every other byte as
// the user wrote it: comments, quoting, flow style, line endings and a BOM.
//
// An edit is a splice of the text. It is kept only if the result parses to
// exactly the intended value, so a layout that the package does not understand
// gives an error, never a damaged file.
package yamledit

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// Path leads from the top of a document to a value: a string is a key of a
// mapping, and an int is an index of a list.
type Path []any

// To returns the path extended by steps.
func (p Path) To(steps ...any) Path { return slices.Concat(p, steps) }

func (p Path) String() string {
	steps := make([]string, len(p))
	for i, step := range p {
		steps[i] = fmt.Sprint(step)
	}
	return strings.Join(steps, ".")
}

// Doc is the text of a YAML file and its meaning. A copy of a Doc is
// independent of the original, and the zero value is an empty file.
type Doc struct {
	text string
	root *yaml.Node // nil when the file holds no value
}

// Parse reads a file of at most one document.
func Parse(text []byte) (*Doc, error) {
	if !utf8.Valid(text) {
		return nil, errors.New("the file is not UTF-8; save it as UTF-8")
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var document, second yaml.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return &Doc{text: string(text)}, nil
	} else if err != nil {
		return nil, fmt.Errorf("%w (look for a tab, a no-break space or text that is not YAML)", err)
	}
	if err := decoder.Decode(&second); err == nil {
		return nil, fmt.Errorf("line %d: a second YAML document begins; keep only one", second.Line)
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	// Only decoding finds repeated keys, and aliases that expand without end.
	if err := document.Decode(new(any)); err != nil {
		return nil, err
	}
	doc := &Doc{text: string(text), root: document.Content[0]}
	if isBlank(doc.root) {
		doc.root = nil
	}
	return doc, nil
}

// Bytes returns the file's text.
func (d *Doc) Bytes() []byte { return []byte(d.text) }

// Get returns the value at a path, or nil if there is none.
func (d *Doc) Get(path ...any) *yaml.Node { return Get(d.root, path...) }
