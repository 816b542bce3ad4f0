// Package yamltest writes values as YAML in the many ways that people do, for
// property tests of code that edits such files.
package yamltest

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// Write spells a value of maps, slices and scalars in a style drawn from random.
func Write(random *rand.Rand, value any) []byte {
	w := writer{Rand: random, step: 2 + 2*random.IntN(2), anchors: map[string]string{}}
	text := w.pick("", "# 设置\n", "---\n") + strings.TrimLeft(w.value(value, 0, false), " \n") + w.pick("\n", "\n\n# end\n", "")
	if w.block && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return []byte(w.pick("", "", "\ufeff") + strings.ReplaceAll(text, "\n", w.pick("\n", "\n", "\r\n")))
}

type writer struct {
	*rand.Rand
	step    int
	anchors map[string]string // by the JSON of the value
	block   bool              // a block scalar was written
}

var plain = regexp.MustCompile(`^\pL[\pL\d ./_-]+[\pL\d]$`)

func (w *writer) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w *writer) comment() string { return w.pick("", "", "", " # a: [b, 'c", "  ") }

// value returns what follows a colon or a dash.
func (w *writer) value(value any, indent int, flow bool) string {
	identity, _ := json.Marshal(value)
	if name, ok := w.anchors[string(identity)]; ok && w.IntN(4) > 0 {
		return " *" + name
	}
	text := w.content(value, indent, flow)
	if indent > 0 && w.IntN(5) == 0 {
		name := fmt.Sprint("a", w.Uint32())
		w.anchors[string(identity)] = name
		return " &" + name + text
	}
	return text
}

func (w *writer) content(value any, indent int, flow bool) string {
	var heads []string
	var children []any
	brackets := "[]"
	switch value := value.(type) {
	case map[string]any:
		brackets = "{}"
		for _, key := range slices.Sorted(maps.Keys(value)) {
			heads, children = append(heads, w.scalar(key)+":"), append(children, value[key])
		}
	case []any:
		heads, children = make([]string, len(value)), value
	default:
		if text, ok := value.(string); ok && !flow && plain.MatchString(text) && w.IntN(8) == 0 {
			w.block = true
			return w.pick(" |-", " >- # folded") + "\n" + strings.Repeat(" ", indent+1) + text + "\n"
		}
		if value == nil && !flow && w.IntN(2) == 0 {
			return ""
		}
		return " " + w.scalar(value)
	}
	flow = flow || len(children) == 0 || w.IntN(4) == 0
	margin := "\n" + strings.Repeat(" ", indent)
	entries := make([]string, len(children))
	for i, child := range children {
		if heads[i] == "" && !flow {
			heads[i] = "-"
		}
		entries[i] = heads[i] + w.value(child, indent+w.step, flow)
	}
	if flow {
		gap := w.pick(" ", " ", margin+" ", " # ]"+margin+" ")
		text := strings.Join(entries, ","+gap)
		if len(entries) > 0 {
			text += w.pick("", "", ",", gap)
		}
		return " " + brackets[:1] + text + brackets[1:]
	}
	var text strings.Builder
	for i, entry := range entries {
		if _, isList := value.([]any); isList {
			if first, rest, ok := strings.Cut(entry, margin+strings.Repeat(" ", w.step)); ok && first == "-" && w.IntN(4) > 0 {
				entry = "-" + strings.Repeat(" ", w.step-1) + rest // the usual "- key: value"
			}
		}
		if i > 0 {
			text.WriteString(w.pick("", "", "", "\n", "\n# - note: {"))
		}
		text.WriteString(margin + entry)
		if !strings.Contains(entry, "\n") {
			text.WriteString(w.comment())
		}
	}
	return text.String()
}

func (w *writer) scalar(value any) string {
	text, isText := value.(string)
	switch choice := w.IntN(6); {
	case isText && plain.MatchString(text) && choice > 1 && !slices.Contains([]string{"true", "false", "null"}, text):
		return text
	case isText && !strings.Contains(text, "\n") && choice%2 == 0:
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	default:
		encoded, _ := json.Marshal(value)
		return string(encoded)
	}
}
