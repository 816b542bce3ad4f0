package yamledit

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/dsh-vision/dsh-vision/internal/yamledit/yamltest"
)

var (
	someKeys    = []string{"one", "two", "base url", "模型名", "a: b", "1"}
	someScalars = []any{nil, true, 7, "word", "two words", "http://x/#y", "it's \"q\"", "", "a\nb\n", "true", "- [x], {y}", "截图工具"}
)

func randomValue(random *rand.Rand, depth int) any {
	switch kind := random.IntN(4); {
	case depth == 0 || kind == 0:
		return someScalars[random.IntN(len(someScalars))]
	case kind == 1:
		list := []any{}
		for range random.IntN(4) {
			list = append(list, randomValue(random, depth-1))
		}
		return list
	default:
		mapping := map[string]any{}
		for range random.IntN(4) {
			mapping[someKeys[random.IntN(len(someKeys))]] = randomValue(random, depth-1)
		}
		return mapping
	}
}

// randomEdit picks an edit below path, and makes it on plain Go values.
func randomEdit(random *rand.Rand, value any, path Path) (any, change) {
	fresh := randomValue(random, 2)
	var edit change
	switch value := value.(type) {
	case map[string]any:
		value = maps.Clone(value)
		key := someKeys[random.IntN(len(someKeys))]
		if keys := slices.Sorted(maps.Keys(value)); len(keys) > 0 && random.IntN(4) > 0 {
			key = keys[random.IntN(len(keys))]
		}
		switch random.IntN(6) {
		case 0:
			delete(value, key)
			edit = del(path.To(key)...)
		case 1:
			value[key], edit = fresh, set(fresh, path.To(key)...)
		default:
			value[key], edit = randomEdit(random, value[key], path.To(key))
		}
		return value, edit
	case []any:
		value = slices.Clone(value)
		i := random.IntN(len(value) + 1)
		switch {
		case i == len(value):
			return append(value, fresh), add(fresh, path...)
		case random.IntN(3) == 0:
			return slices.Delete(value, i, i+1), del(path.To(i)...)
		}
		value[i], edit = randomEdit(random, value[i], path.To(i))
		return value, edit
	}
	return fresh, set(fresh, path...)
}

// FuzzEdits makes the same edits on a file and on Go values, which share no
// code. No edit may be refused, and the file must go on meaning those values.
func FuzzEdits(f *testing.F) {
	for seed := range uint64(300) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 0))
		var want any = map[string]any{"one": randomValue(random, 3), "two": randomValue(random, 3)}
		original := string(yamltest.Write(random, want))
		doc := parse(t, original)
		for range 6 {
			before := string(doc.Bytes())
			var edit change
			want, edit = randomEdit(random, want, nil)
			if err := edit(doc); err != nil {
				t.Fatalf("%v in:\n%s\nwanted %#v", err, before, want)
			}
			var got any
			if err := yaml.Unmarshal(doc.Bytes(), &got); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("%s\nbefore:\n%s\nafter:\n%s", diff, before, doc.Bytes())
			}
		}
		after := string(doc.Bytes())
		for _, mark := range []string{bom, "# 设置", "# end"} {
			if strings.Contains(original, mark) && !strings.Contains(after, mark) {
				t.Errorf("%q was lost from:\n%s\nin:\n%s", mark, original, after)
			}
		}
		if strings.Contains(original, "\r\n") && strings.Contains(after, "\r") && strings.Count(after, "\n") != strings.Count(after, "\r\n") {
			t.Errorf("line endings are mixed in %q", after)
		}
	})
}

// FuzzAnyText checks that on any file an edit either works or changes nothing.
func FuzzAnyText(f *testing.F) {
	for _, text := range []string{"a: [b: 1, c]", "?", "{a, b: }", "? a\n: {b: 1}", "a: !!map &x\n  b: |+\n   x\n\n", "a: \"x\u2028y\"\rb: 1", "&k a: {*k : 1}"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		original, err := Parse([]byte(text))
		if err != nil {
			return
		}
		walk(original.root, nil, func(path Path, _ *yaml.Node) {
			for _, edit := range []change{set("v", path...), set("v", path.To("k")...), add("v", path...), del(path...)} {
				doc := *original
				if err := edit(&doc); err != nil && doc.text != text {
					t.Errorf("a refused edit made %q of %q", doc.text, text)
				}
				parse(t, doc.text)
			}
		})
	})
}
