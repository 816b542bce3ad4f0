package jsonedit

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func mustParse(t *testing.T, text string) *Doc {
	t.Helper()
	doc, err := Parse([]byte(text))
	if err != nil {
		t.Fatalf("%v:\n%s", err, text)
	}
	return doc
}

func TestSetWritesAsTheFileDoes(t *testing.T) {
	for before, want := range map[string]string{
		"{}\n":                         "{\n  \"a\": {\"b\": [\"<x>\"]}\n}\n",
		`{"z":1}`:                      `{"z":1, "a": {"b":["<x>"]}}`,
		"{\r\n\t\"z\": 1 // mine\r\n}": "{\r\n\t\"z\": 1, // mine\r\n\t\"a\": {\"b\": [\"<x>\"]}\r\n}",
		"{\n    \"a\": {\n        \"z\": 1,\n    },\n} // end": "{\n    \"a\": {\n        \"z\": 1,\n        \"b\": [\"<x>\"],\n    },\n} // end",
		`{"a": {"b": 1}, "a": {"b": /* old */ 2}}`:             `{"a": {"b": 1}, "a": {"b": /* old */ ["<x>"]}}`,
	} {
		doc := mustParse(t, before)
		if err := doc.Set([]string{"a", "b"}, []string{"<x>"}); err != nil || string(doc.Bytes()) != want {
			t.Errorf("%q became %q (%v), want %q", before, doc.Bytes(), err, want)
		}
	}
}

func TestDeleteKeepsTheCommentsAround(t *testing.T) {
	for before, want := range map[string]string{
		"{\n  // above\n  \"a\": 1, // beside\n  \"z\": 2\n}": "{\n  // above\n // beside\n  \"z\": 2\n}",
		"{\"z\": 2, // beside\n \"a\": 1}":                    "{\"z\": 2 // beside\n}",
		"{\n  \"a\": 1\n}":                                    "{}",
	} {
		doc := mustParse(t, before)
		if err := doc.Delete([]string{"a"}); err != nil || string(doc.Bytes()) != want {
			t.Errorf("%q became %q (%v), want %q", before, doc.Bytes(), err, want)
		}
	}
}

func TestWhatCannotBeEdited(t *testing.T) {
	for text, want := range map[string]string{"{\n\"a\" 1}": "line 2", "[]": "must hold an object"} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", text, err)
		}
	}
	doc := mustParse(t, `{"a": null}`)
	if err := doc.Set([]string{"a", "b"}, 1); err == nil || string(doc.Bytes()) != `{"a": null}` {
		t.Errorf("got %v and %s", err, doc.Bytes())
	}
}

// randomObject writes an object whose keys are k0, k1…, with any spacing and comments.
func randomObject(random *rand.Rand, depth int) string {
	gap := func() string {
		return []string{"", "", " ", "\n", "\n  ", "\n\n\t", " // a } \"comment\",\n", "/* , */"}[random.IntN(8)]
	}
	var members []string
	for i := range random.IntN(4) {
		value := []string{`"http://x"`, "[1, {}]", "null"}[random.IntN(3)]
		if i == 0 && depth > 0 {
			value = randomObject(random, depth-1)
		}
		members = append(members, fmt.Sprintf(`%s"k%d"%s:%s%s%s`, gap(), i, gap(), gap(), value, gap()))
	}
	if len(members) > 0 && random.IntN(3) == 0 {
		members = append(members, "")
	}
	return "{" + strings.Join(members, ",") + gap() + "}"
}

func FuzzSetThenDelete(f *testing.F) {
	for seed := range uint64(500) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 0))
		before := strings.ReplaceAll(randomObject(random, 2), "\n", []string{"\n", "\r\n"}[random.IntN(2)])
		doc := mustParse(t, before)
		want, _ := doc.Value()
		parent, path := want, []string{}
		for parent["k0"] != nil && random.IntN(3) > 0 && len(path) < 2 {
			parent, path = parent["k0"].(map[string]any), append(path, "k0")
		}
		keys := []string{"first", "second"}
		for _, key := range keys {
			parent[key] = map[string]any{"list": []any{"// \"text\""}}
			if err := doc.Set(append(path, key), parent[key]); err != nil {
				t.Fatalf("%v:\n%s", err, before)
			}
		}
		if got, _ := doc.Value(); !cmp.Equal(want, got) {
			t.Fatalf("%q became %q", before, doc.Bytes())
		}
		for _, key := range []string{"second", "first"} {
			if err := doc.Delete(append(path, key)); err != nil {
				t.Fatalf("%v:\n%s", err, doc.Bytes())
			}
		}
		if string(doc.Bytes()) != before {
			t.Errorf("%q came back as %q", before, doc.Bytes())
		}
	})
}
