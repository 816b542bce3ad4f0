package proxy

import (
	"io"
	"strings"
	"testing"
)

func TestAnImageIsNoticedHoweverItsBodyIsCut(t *testing.T) {
	padding := strings.Repeat("a", 70)
	for body, want := range map[string]int{
		`{"prompt":"` + padding + `","images":["iVBORw0KGgo` + padding + `","/9j/"]}`: 1,
		`{"input":"` + padding + `accept = \"image/png\"","image":"debian"}`:          0,
	} {
		for size := 1; size <= len(body); size++ {
			warnings := 0
			watcher := &imageWatcher{ReadCloser: io.NopCloser(strings.NewReader(body)), found: func() { warnings++ }}
			var passed strings.Builder
			_, err := io.CopyBuffer(&passed, watcher, make([]byte, size))
			if err != nil || passed.String() != body || warnings != want {
				t.Fatalf("in reads of %d: %d warnings and %v for %s", size, warnings, err, passed.String())
			}
		}
	}
}
