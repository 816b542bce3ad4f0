package settings

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/dustin/go-humanize"
	"go.yaml.in/yaml/v3"

	"github.com/dsh-vision/dsh-vision/internal/message"
)

// Error is a fault in one setting.
type Error struct {
	Origin  Origin
	Path    string
	Problem message.Message
}

func (e *Error) Error() string { return e.Coded().Text }

// Coded returns the problem, after its place.
func (e *Error) Coded() message.Message {
	return message.Join(e.Origin, ": ", cmp.Or(e.Path, "settings"), ": ", e.Problem)
}

// decoder lays one layer over the settings: mappings merge by key and lists
// replace. It exists because yaml's own decoder neither remembers where a
// value came from nor names the key in its errors, which quote the value: that
// could be a key pasted in the wrong place.
type decoder struct {
	settings *Settings
	origin   Origin
}

func (d decoder) at(line int) Origin {
	return Origin{d.origin.Layer, d.origin.Name, line}
}

func (d decoder) decode(node *yaml.Node, target reflect.Value, path string) error {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if isNull(node) {
		return nil
	}
	d.settings.Origins[path] = d.at(node.Line)
	switch target.Kind() {
	case reflect.Struct, reflect.Map:
		return d.decodeMapping(node, target, path)
	case reflect.Slice:
		return d.decodeList(node, target, path)
	}
	if want := decodeScalar(node, target); want != "" {
		return &Error{d.at(node.Line), path, message.Of("must be " + want)}
	}
	return nil
}

func (d decoder) decodeList(node *yaml.Node, target reflect.Value, path string) error {
	items := node.Content
	if node.Kind != yaml.SequenceNode {
		items = []*yaml.Node{node} // people write a list of one without its brackets
	}
	maps.DeleteFunc(d.settings.Origins, func(known string, _ Origin) bool { return strings.HasPrefix(known, path+"[") })
	target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
	for i, item := range items {
		if err := d.decode(item, target.Index(i), index(path, i)); err != nil {
			return err
		}
	}
	return nil
}

func (d decoder) decodeMapping(node *yaml.Node, target reflect.Value, path string) error {
	if node.Kind != yaml.MappingNode {
		return &Error{d.at(node.Line), path, message.New("not_pairs", `must be "key: value" pairs, with a plain colon and a space after it`)}
	}
	var members map[string]yaml.Node // decoding resolves "<<" and refuses repeated keys
	if err := node.Decode(&members); err != nil {
		return syntaxError(d.origin.Name, err)
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		value := members[key]
		if target.Kind() == reflect.Map {
			if err := d.decodeEntry(&value, target, key, path); err != nil {
				return err
			}
			continue
		}
		known := maps.Collect(fields(target.Type()))
		field, ok := known[key]
		switch {
		case ok:
			if err := d.decode(&value, target.FieldByIndex(field.Index), join(path, key)); err != nil {
				return err
			}
		case strings.HasPrefix(key, "x-"): // a place for anchors, as in Compose files
		case d.origin.Layer == FromDSH: // a plugin of the same name may own it
			d.settings.Ignored = append(d.settings.Ignored, fmt.Sprintf("%s: %s", d.at(keyLine(node, key)), join(path, key)))
		default:
			return &Error{d.at(keyLine(node, key)), join(path, key), message.Of(unknownKey(key, slices.Sorted(maps.Keys(known))))}
		}
	}
	return nil
}

func (d decoder) decodeEntry(node *yaml.Node, target reflect.Value, key, path string) error {
	if target.IsNil() {
		target.Set(reflect.MakeMap(target.Type()))
	}
	entry := reflect.New(target.Type().Elem()).Elem()
	if weaker := target.MapIndex(reflect.ValueOf(key)); weaker.IsValid() {
		entry.Set(weaker)
	}
	if err := d.decode(node, entry, join(path, key)); err != nil {
		return err
	}
	target.SetMapIndex(reflect.ValueOf(key), entry)
	return nil
}

// decodeScalar sets target, or says what the value should have been.
func decodeScalar(node *yaml.Node, target reflect.Value) (want string) {
	switch value := target.Addr().Interface().(type) {
	case *Size:
		size, err := humanize.ParseBytes(node.Value)
		if err != nil || size == 0 || size > math.MaxInt64 {
			return "a size, such as 32MiB"
		}
		*value = Size(size)
	case *time.Duration:
		if node.Decode(value) != nil || *value <= 0 {
			return "a duration with its unit, such as 90s or 720h"
		}
	case *int, *int64:
		if _, err := fmt.Sscanln(node.Value, value); err != nil || target.Int() <= 0 {
			return "a whole number above zero, without separators"
		}
	case *bool:
		if node.Decode(value) != nil {
			return "true or false"
		}
	case *string:
		if node.Decode(value) != nil {
			return "a single value"
		}
		*value = strings.TrimSpace(*value)
	default:
		if node.Decode(value) != nil {
			return "a value that JSON can hold"
		}
	}
	return ""
}

func unknownKey(key string, known []string) string {
	if slices.Contains([]string{"apikey", "api_key", "key", "token", "password"}, strings.ToLower(key)) {
		return "keys are never written in settings; put it in a variable and give that variable's name (apiKeyEnv, tokenEnv)"
	}
	return fmt.Sprintf("unknown key; did you mean %q?", nearest(key, known))
}

func nearest(word string, known []string) string {
	distance := func(other string) int {
		return levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(other))
	}
	return slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
}

// fields yields a struct's fields by their keys in the file.
func fields(section reflect.Type) iter.Seq2[string, reflect.StructField] {
	return func(yield func(string, reflect.StructField) bool) {
		for field := range section.Fields() {
			key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
			if key != "-" && key != "" && !yield(key, field) {
				return
			}
		}
	}
}

func keyLine(mapping *yaml.Node, key string) int {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == key {
			return pair[0].Line
		}
	}
	return mapping.Line
}

func isNull(node *yaml.Node) bool {
	return node.IsZero() || node.ShortTag() == "!!null"
}

func join(path, key string) string {
	return strings.TrimPrefix(path+"."+key, ".")
}

func index(path string, i int) string {
	return fmt.Sprintf("%s[%d]", path, i)
}
