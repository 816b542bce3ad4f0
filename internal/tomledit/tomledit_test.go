package tomledit

import (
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

func TestAValueIsFoundHoweverItsKeyIsWritten(t *testing.T) {
	path := []string{"p", "a.b", "url"}
	for _, before := range []string{
		"[p.\"a.b\"]\nurl = \"old\" # mine\n",
		"  [ p . 'a.b' ] # mine\r\n\t\"url\"=\"old\"",
		"p.'a.b'.url = \"old\"",
		"[p]\n'a.b' = { name = \"url\", url = \"old\" }\n",
		"text = '''\n[p.'a.b']\nurl = 1\n'''\np = {'a.b'.url = \"old\"}",
	} {
		doc := mustParse(t, before)
		source := doc.Source(path)
		if err := doc.Set(path, "new"); err != nil || string(doc.Bytes()) != strings.Replace(before, `"old"`, "'new'", 1) {
			t.Errorf("%q became %q (%v)", before, doc.Bytes(), err)
		}
		if err := doc.SetSource(path, source); err != nil || string(doc.Bytes()) != before {
			t.Errorf("%q came back as %q (%v)", before, doc.Bytes(), err)
		}
	}
}

func TestDeleteTakesAllOfATableAndNothingElse(t *testing.T) {
	doc := mustParse(t, "a = 1\n\n[s.ours]\nx = [\n 1,\n]\n# about theirs\n[s.theirs]\ny = 2\n\n[s.ours.env]\nz = {k = 3} # ours\n")
	if err := doc.Delete([]string{"s", "ours"}); err != nil || string(doc.Bytes()) != "a = 1\n# about theirs\n[s.theirs]\ny = 2\n" {
		t.Errorf("got %q (%v)", doc.Bytes(), err)
	}
}

func TestAKeyJoinsItsTable(t *testing.T) {
	doc := mustParse(t, "[s] # mine\r\na = 1\r\n")
	if err := doc.Set([]string{"s", "b"}, true); err != nil || string(doc.Bytes()) != "[s] # mine\r\nb = true\r\na = 1\r\n" {
		t.Errorf("got %q (%v)", doc.Bytes(), err)
	}
}

func TestAnErrorNamesItsLine(t *testing.T) {
	for _, text := range []string{"a = 1\nb = \n", "a = 1\na = 2\n"} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), "line 2") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func FuzzSetThenDelete(f *testing.F) {
	for seed := range uint64(300) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
		before := pick("", "\n", "# top\n") + pick("", "a = 1 # one\n") +
			pick("", "s = {}\n", "s = { other = {x = 1} }\n", "s.other.x = 1\n", "[s]\n", "[s.other]\nx = '''\n\n'''\n") +
			pick("", "[[list]]\ny = 2", "[last] ", "# end ") + pick("", "\n", "\n\n  ")
		before = strings.ReplaceAll(before, "\n", pick("\n", "\r\n"))
		doc, path := mustParse(t, before), []string{"s", "ours"}
		table := map[string]any{"command": `C:\it's "here"`, "args": []any{"a\nb"}, "env": map[string]any{"A B": "1"}}
		if err := doc.Set(path, table); err != nil {
			t.Fatalf("%v:\n%s", err, before)
		}
		if got, _ := doc.Value(); !cmp.Equal(table, got["s"].(map[string]any)["ours"]) {
			t.Fatalf("%q became %q", before, doc.Bytes())
		}
		if err := doc.Delete(path); err != nil || string(doc.Bytes()) != before {
			t.Errorf("%q came back as %q (%v)", before, doc.Bytes(), err)
		}
	})
}
