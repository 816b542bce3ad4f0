package editor

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/internal/jsonedit"
	"github.com/dsh-vision/dsh-vision/internal/tomledit"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

// Field is a place in a file. A step into a list is "key=value", and names the
// item that has that value, so it still holds when the list is reordered.
type Field struct {
	File string   `json:"file"`
	Path []string `json:"path"`
}

// To returns a field below f.
func (f Field) To(steps ...string) Field { return Field{f.File, slices.Concat(f.Path, steps)} }

func (f Field) equal(other Field) bool {
	return f.File == other.File && slices.Equal(f.Path, other.Path)
}

// document is a file that can be edited in place.
type document interface {
	Value() (map[string]any, error)
	Source(path []string) string
	SetSource(path []string, source string) error
	Set(path []string, value any) error
	Delete(path []string) error
	Bytes() []byte
}

// file is a document, and what it held when it was read.
type file struct {
	document
	disk       []byte // nil: there is no such file
	bom        []byte
	was, value gjson.Result
}

// Files is an agent's files, read when first needed and edited in memory. One
// that cannot be read counts as empty, and Err says why.
type Files struct {
	// inShell is set when the variables and the current folder are the user's.
	inShell bool
	open    map[string]*file
	err     error
}

func newFiles(inShell bool) *Files { return &Files{inShell: inShell, open: map[string]*file{}} }

// InShell reports whether the user's own command is asking, and not a server.
func (f *Files) InShell() bool { return f.inShell }

// Getenv returns a variable of the user's shell. A server has none.
func (f *Files) Getenv(name string) string {
	if !f.inShell {
		return ""
	}
	return strings.TrimSpace(os.Getenv(name))
}

// InProject returns those of some files in the current folder that exist.
func (f *Files) InProject(names ...string) (found Layers) {
	for _, name := range names {
		if path, err := filepath.Abs(name); f.inShell && err == nil && f.Exists(path) {
			found = append(found, Field{File: path})
		}
	}
	return found
}

// Exists reports whether a file is on the disk.
func (f *Files) Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Err returns the first failure to read or edit a file.
func (f *Files) Err() error { return f.err }

func (f *Files) fail(path string, err error) {
	if err != nil && f.err == nil {
		f.err = fmt.Errorf("%s: %w; nothing was changed, so correct the file and try again", path, err)
	}
}

func (f *Files) file(path string) *file {
	if opened := f.open[path]; opened != nil {
		return opened
	}
	text, errRead := dsh.ReadFile(path)
	content := bytes.TrimPrefix(text, []byte("\ufeff"))
	doc, err := parse(path, content)
	if err = cmp.Or(errRead, err); err != nil {
		f.fail(path, err)
		doc, _ = parse(path, nil)
	}
	opened := &file{document: doc, disk: text, bom: text[:len(text)-len(content)]}
	f.open[path] = opened
	f.changed(path, nil)
	opened.was = opened.value
	return opened
}

func parse(path string, text []byte) (document, error) {
	if !utf8.Valid(text) {
		return nil, errors.New("the file is not UTF-8; save it as UTF-8")
	}
	if filepath.Ext(path) == ".toml" {
		return tomledit.Parse(text)
	}
	if isBlank(text) {
		text = []byte("{}\n")
	}
	return jsonedit.Parse(text)
}

func isBlank(text []byte) bool { return len(bytes.Trim(text, "\ufeff \t\r\n")) == 0 }

// changed takes the result of an edit, and reads the file's meaning anew.
func (f *Files) changed(path string, errEdit error) {
	opened := f.open[path]
	value, errValue := opened.Value()
	text, errText := json.Marshal(value)
	opened.value = gjson.ParseBytes(text)
	f.fail(path, cmp.Or(errEdit, errValue, errText))
}

// RequireStandard fails for a JSON file with comments or trailing commas.
func (f *Files) RequireStandard(path, why string) {
	if doc, ok := f.file(path).document.(*jsonedit.Doc); ok && !doc.IsStandard() {
		f.fail(path, errors.New(why))
	}
}

// Get returns the value of a field, as JSON.
func (f *Files) Get(field Field) gjson.Result {
	value, _ := locate(f.file(field.File).value, field.Path)
	return value
}

// onDisk is Get before any edit.
func (f *Files) onDisk(field Field) gjson.Result {
	value, _ := locate(f.file(field.File).was, field.Path)
	return value
}

// locate returns the value at a path, and the path with an index for each step into a list.
func locate(value gjson.Result, path []string) (gjson.Result, []string) {
	path = slices.Clone(path)
	for i, step := range path {
		if key, wanted, _ := strings.Cut(step, "="); value.IsArray() {
			path[i] = strconv.Itoa(slices.IndexFunc(value.Array(), func(item gjson.Result) bool { return item.Get(key).Str == wanted }))
		}
		value = value.Get(gjson.Escape(path[i]))
	}
	return value, path
}

// Layers is the places that an agent reads settings from, weakest first.
type Layers []Field

// Find returns the strongest field at a path that is set, with its value. If
// there is none, the field is the zero value.
func (l Layers) Find(files *Files, path ...string) (Field, gjson.Result) {
	for _, layer := range slices.Backward(l) {
		if value := files.Get(layer.To(path...)); value.Exists() {
			return layer.To(path...), value
		}
	}
	return Field{}, gjson.Result{}
}

// Text returns the string in force at a path, or "".
func (l Layers) Text(files *Files, path ...string) string {
	_, value := l.Find(files, path...)
	return strings.TrimSpace(value.String())
}

// Keys lists the keys that any layer has in the table at a path, in order.
func (l Layers) Keys(files *Files, path ...string) []string {
	var keys []string
	for _, layer := range l {
		keys = slices.AppendSeq(keys, maps.Keys(files.Get(layer.To(path...)).Map()))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Strings returns a list of strings.
func Strings(list gjson.Result) []string {
	var texts []string
	for _, item := range list.Array() {
		texts = append(texts, item.String())
	}
	return texts
}
