package message

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAnErrorKeepsTheCodesOfThoseThatItWraps(t *testing.T) {
	lost := Errorf("file_lost", "%s is lost: %w", "a.png", fs.ErrNotExist)
	coded := Message{"a.png is lost: file does not exist", "file_lost", []Message{{Text: "a.png"}, {Text: "file does not exist"}}}
	for _, c := range []struct {
		err  error
		want []Message
	}{
		{fmt.Errorf("open (%w)", lost), []Message{{Text: "open ("}, coded, {Text: ")"}}},
		{errors.Join(fs.ErrClosed, lost, lost), []Message{{Text: "file already closed\n"}, coded, {Text: "\n"}, coded}},
		{errors.Join(lost), coded.Values},
		{fmt.Errorf("open: %w", fs.ErrNotExist), nil},
	} {
		got := Of(c.err)
		if diff := cmp.Diff(c.want, got.Values); diff != "" || got.Text != c.err.Error() || !errors.Is(c.err, fs.ErrNotExist) {
			t.Errorf("%q became %q:\n%s", c.err, got, diff)
		}
	}
}

func TestMapReachesEveryValue(t *testing.T) {
	inner := New("key_refused", "%s was refused", "sk-secret")
	hidden := New("call_failed", "failed: %s", inner).Map(strings.NewReplacer("sk-secret", "[key]").Replace)
	if all := fmt.Sprintf("%#v", hidden); strings.Contains(all, "sk-secret") || hidden.Text != "failed: [key] was refused" {
		t.Errorf("got %s", all)
	}
}
