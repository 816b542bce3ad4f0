package yamledit

import (
	"strings"
	"testing"
)

func parse(t testing.TB, text string) *Doc {
	t.Helper()
	doc, err := Parse([]byte(text))
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return doc
}

type change func(*Doc) error

func set(value any, path ...any) change { return func(d *Doc) error { return d.Set(path, value) } }
func add(value any, path ...any) change { return func(d *Doc) error { return d.Append(path, value) } }
func del(path ...any) change            { return func(d *Doc) error { return d.Delete(path) } }

func rename(name string, path ...any) change {
	return func(d *Doc) error { return d.Rename(path, name) }
}

func TestEditsKeepTheRestOfTheText(t *testing.T) {
	for _, test := range []struct {
		name, before string
		change       change
		after        string
	}{
		{"empty file", "", set(1, "a", "b"), "a:\n  b: 1\n"},
		{"a renamed key", "名: {'a': &x [1], b: *x} # c\n", rename("z", "名", "a"), "名: {z: &x [1], b: *x} # c\n"},
		{"only a comment", "# note", set(1, "a"), "# note\na: 1\n"},
		{"only a document marker", "---\n", set(1, "a"), "---\na: 1\n"},
		{"scalar", "a:   'x'  # why\nb: 2\n", set("z", "a"), "a:   z  # why\nb: 2\n"},
		{"same value", "a: \"x\"\n", set("x", "a"), "a: \"x\"\n"},
		{"new key follows the indent", "a:\n    b: 1 # one\n\n# next\nc: 2\n", set(2, "a", "d"), "a:\n    b: 1 # one\n    d: 2\n\n# next\nc: 2\n"},
		{"BOM and CRLF", "\ufeffa: 1\r\n", set(2, "b", "c"), "\ufeffa: 1\r\nb:\r\n  c: 2\r\n"},
		{"no final newline", "a: 1", set(2, "b"), "a: 1\nb: 2"},
		{"wide characters", "名: {字: 值, b: 1}\n", set(2, "名", "b"), "名: {字: 值, b: 2}\n"},
		{"through a null", "a: # later\nb: 1\n", set(1, "a", "c"), "a: # later\n  c: 1\nb: 1\n"},
		{"flow mapping", "a: { b: 1, } # c\n", set("x,y", "a", "c"), "a: { b: 1, c: 'x,y', } # c\n"},
		{"JSON", "{\n  \"a\": [1]\n}\n", add(2, "a"), "{\n  \"a\": [1, 2]\n}\n"},
		{"block becomes scalar", "a: # c\n  - 1\n  - 2\nb: 1\n", set(3, "a"), "a: 3 # c\nb: 1\n"},
		{"after a block scalar", "a: |\n  x # y\n\nz: 1\n", del("a"), "\nz: 1\n"},
		{"text with lines", "a: 1\n", set("x\ny", "a"), "a: \"x\\ny\"\n"},
		{"field of an item", "- id: a\n- id: b\n", set(true, 0, "on"), "- id: a\n  \"on\": true\n- id: b\n"},
		{"unindented list", "a:\n- 1\nb: 2\n", add(2, "a"), "a:\n- 1\n- 2\nb: 2\n"},
		{"empty top list", "# rows\n[]\n", add(map[string]int{"a": 1}), "# rows\n- a: 1\n"},
		{"tags stay", "- a: !!js x ?? ''\n", set(1, 0, "b"), "- a: !!js x ?? ''\n  b: 1\n"},
		{"anchors stay", "a: &x {b: 1}\nc: *x\nd: 1\n", set(2, "d"), "a: &x {b: 1}\nc: *x\nd: 2\n"},
		{"through an alias", "a: &x {b: 1}\nc: *x\n", set(2, "c", "b"), "a: &x {b: 1}\nc: {b: 2}\n"},
		{"inside an anchor", "a: &x\n  b: 1\nc: *x\n", set(2, "a", "b"), "a: &x\n  b: 2\nc:\n  b: 1\n"},
		{"delete a line", "a: 1\n# about b\nb: 2 # two\nc: 3\n", del("b"), "a: 1\n# about b\nc: 3\n"},
		{"delete after a dash", "- a: 1\n  b: 2\n", del(0, "a"), "- b: 2\n"},
		{"delete the only key", "a:\n  # kept\n  b: 1\n", del("a", "b"), "a: {}\n  # kept\n"},
		{"delete the only row", "# rows\n- a: 1\n", del(0), "# rows\n[]\n"},
		{"delete first in flow", "[1, 2]", del(0), "[2]"},
		{"delete last in flow", "{ a: 1, b: 2 }", del("b"), "{ a: 1 }"},
		{"delete what is absent", "a: 1\n", del("b", "c"), "a: 1\n"},
	} {
		t.Run(test.name, func(t *testing.T) {
			doc := parse(t, test.before)
			if err := test.change(doc); err != nil {
				t.Fatal(err)
			}
			if got := string(doc.Bytes()); got != test.after {
				t.Errorf("got %q, want %q", got, test.after)
			}
		})
	}
}

func TestARefusedEditChangesNothing(t *testing.T) {
	for _, test := range []struct {
		text   string
		change change
		want   string
	}{
		{"a: 1\n", set(1, "a", "b"), "line 1 holds a single value where a mapping is needed"},
		{"a: {}\n", add(1, "a"), "holds a mapping where a list is needed"},
		{"a: [1]\n", set(1, "a", 3), "no such item"},
		{"x: &x {r: {a: 1}}\ny: {<<: *x}\n", set(2, "y", "r", "b"), "merge"},
		{"? a\n: 1\n", set(1, "b"), "by hand"},
	} {
		doc := parse(t, test.text)
		if err := test.change(doc); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%q: got %v, want %q", test.text, err, test.want)
		}
		if got := string(doc.Bytes()); got != test.text {
			t.Errorf("%q became %q", test.text, got)
		}
	}
}

func TestParseRejects(t *testing.T) {
	for text, want := range map[string]string{
		"a: [1\n":           "line",
		"a: 1\na: 2\n":      "already defined",
		"a: 1\n---\nb: 2\n": "second YAML document",
		"\xff\xfea\x00":     "UTF-8",
		"a: &a [*a]\n":      "contains itself",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
