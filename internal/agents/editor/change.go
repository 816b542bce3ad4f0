package editor

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/internal/agents"
)

// change is one value that setup set.
type change struct {
	Field
	// Before is the old value as it was written, or "" if there was none.
	Before string `json:"before,omitempty"`
	// Made counts the tables above the value that were made for it.
	Made int `json:"made,omitempty"`
	// Route is set for an address, which is taken back while it leads to that route.
	Route string `json:"route,omitempty"`
	// After is set for a declaration, which is taken back while it has that value.
	After any `json:"after,omitempty"`
}

// set makes a change, and returns what it takes to undo it.
func (f *Files) set(field Field, value any) change {
	doc := f.file(field.File)
	old, path := locate(doc.value, field.Path)
	c := change{Field: field, Before: doc.Source(path)}
	for depth := len(path) - 1; depth > 0 && !f.Get(Field{field.File, field.Path[:depth]}).Exists(); depth-- {
		c.Made++
	}
	if !holds(old, value) {
		f.changed(field.File, doc.Set(path, value))
	}
	return c
}

// revert takes a change back, with the tables made for it that hold nothing else.
func (f *Files) revert(c change) {
	doc := f.file(c.File)
	_, path := locate(doc.value, c.Path)
	if c.Before != "" {
		f.changed(c.File, doc.SetSource(path, c.Before))
		return
	}
	f.changed(c.File, doc.Delete(path))
	for depth := len(path) - 1; depth >= len(path)-c.Made && f.Get(Field{c.File, c.Path[:depth]}).Raw == "{}"; depth-- {
		f.changed(c.File, doc.Delete(path[:depth]))
	}
}

// holds reports whether a value in a file means the same as one of Go's.
func holds(written gjson.Result, value any) bool {
	text, _ := json.Marshal(value) // strings, and lists and tables of them
	return written.Exists() && reflect.DeepEqual(written.Value(), gjson.ParseBytes(text).Value())
}

// edits lists the writes that give each file its new meaning. A file that setup
// found missing or blank goes back to that, once it says nothing.
func (f *Files) edits(blank map[string]*string) []agents.Edit {
	var edits []agents.Edit
	for _, path := range slices.Sorted(maps.Keys(f.open)) {
		doc := f.open[path]
		if doc.was.Raw == doc.value.Raw {
			continue // undoing and redoing can move a line; that is no reason to write
		}
		text := slices.Concat(doc.bom, doc.Bytes())
		if original, wasBlank := blank[path]; wasBlank && isBlank(bytes.Trim(doc.Bytes(), "{}\r\n")) {
			if text = nil; original != nil {
				text = append([]byte{}, *original...)
			}
		}
		edits = append(edits, agents.Edit{File: path, Before: doc.disk, After: text, Diff: valueDiff(path, doc.was, doc.value)})
	}
	return edits
}

// valueDiff shows the values that change. A diff of lines would show any key that
// shares a line with one of them.
func valueDiff(path string, before, after gjson.Result) string {
	old, changed := map[string]string{}, map[string]string{}
	flatten(before, "", old)
	flatten(after, "", changed)
	all := maps.Clone(old)
	maps.Copy(all, changed)
	var diff strings.Builder
	diff.WriteString("--- " + path + "\n+++ " + path + "\n")
	show := func(sign, name, value string) {
		if value != "" && secretName.MatchString(name) {
			value = "(hidden)"
		}
		if value != "" {
			diff.WriteString(sign + name + " = " + value + "\n")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if old[name] != changed[name] {
			show("-", name, old[name])
			show("+", name, changed[name])
		}
	}
	return diff.String()
}

// secretName matches what the user may have added to the tool's environment.
var secretName = regexp.MustCompile(`(?i)(key|token|secret|password)[^.]*$`)

// flatten names each value below a table by its path. A list of plain values is one value.
func flatten(value gjson.Result, name string, into map[string]string) {
	if !value.IsObject() && !value.Get("0").IsObject() {
		into[name] = value.Raw
		return
	}
	value.ForEach(func(key, inner gjson.Result) bool {
		flatten(inner, strings.TrimPrefix(name+"."+key.String(), "."), into)
		return true
	})
}
