package layout

import (
	"image"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// column sets lines of 10-pixel characters from a point down.
func column(x, y, leading int, lines ...string) (spans []Span) {
	for i, line := range lines {
		top := y + i*leading
		spans = append(spans, Span{Text: line, Box: image.Rect(x, top, x+10*len(line), top+12)})
	}
	return spans
}

func monospace(spans []Span) []Span {
	for i := range spans {
		spans[i].Pitch, spans[i].Left = 10, float64(spans[i].Box.Min.X)
	}
	return spans
}

func TestReadingOrder(t *testing.T) {
	const left, right = "the left column goes on and on", "and the right one comes after"
	for name, c := range map[string]struct {
		spans []Span
		want  string
	}{
		"a side bar with no border": {
			slices.Concat(column(0, 0, 31, "one", "two", "three", "four"), column(200, 10, 20, "a", "b", "c", "d", "e")),
			"one\ntwo\nthree\nfour\n\na\nb\nc\nd\ne",
		},
		"a table": {
			slices.Concat(column(0, 0, 20, "name", "api", "web"), column(200, 0, 20, "port", "80", "443")),
			"name  port\napi  80\nweb  443",
		},
		"columns of prose": {
			slices.Concat(column(0, 0, 20, left, left, left), column(400, 0, 20, right, right, right)),
			strings.Repeat(left+"\n", 3) + strings.Repeat("\n"+right, 3),
		},
		"a chat": {
			slices.Concat(column(0, 0, 80, "hi", "fine", "bye"), column(300, 40, 80, "how?", "good", "ciao")),
			"hi\nhow?\nfine\ngood\nbye\nciao",
		},
		"line numbers off the code's grid": {
			monospace(slices.Concat(column(3, 0, 20, "10", "11", "12"), column(50, 0, 40, "if ready {", "}"), column(70, 20, 0, "start()"))),
			"10   if ready {\n11     start()\n12   }",
		},
	} {
		if got := Text(c.spans); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, c.want)
		}
	}
}

func TestEverySpanIsWrittenOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var spans []Span
		for range random.IntN(6) {
			x, y := random.IntN(600), random.IntN(400)
			block := column(x, y, 14+random.IntN(20), slices.Repeat([]string{"word"}, random.IntN(8))...)
			for i := range block {
				block[i].Pane.Box = image.Rect(x-5, y-5, x+100, y+200)
			}
			spans = append(spans, block...)
		}
		if got := strings.Count(Text(spans), "word"); got != len(spans) {
			t.Fatalf("%d spans gave %d words", len(spans), got)
		}
	}
}

func TestJoinWords(t *testing.T) {
	for words, want := range map[string]string{"连 接 失 败": "连接失败", "运行 npm install ， 然后": "运行 npm install，然后", "연결 실패": "연결 실패"} {
		if got := JoinWords(strings.Fields(words)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestMend(t *testing.T) {
	for read, want := range map[string]string{
		"“it’s”": `"it's"`, "commit cO6a959": "commit c06a959", "the APl key": "the API key", "high DPl": "high DPI",
		"jobld, userlds": "jobId, userIds", "() =⇒ {": "() => {", "All of O2 faded": "All of O2 faded",
		"build the world, field by field": "build the world, field by field", "Underworld Sheffield lld": "Underworld Sheffield lld",
	} {
		if got := Mend(read); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func symbols(spans []Span) []Span {
	for i := range spans {
		spans[i].Kind = Symbol
	}
	return spans
}

func TestTables(t *testing.T) {
	names := column(0, 0, 40, "name", "api", "web", "db")
	for name, c := range map[string]struct {
		spans []Span
		want  string
	}{
		"empty cells": {
			slices.Concat(names, column(100, 0, 40, "port", "", "443", "a|b"), column(200, 0, 40, "load", "7", "", "9")),
			"| name | port | load |\n| api |  | 7 |\n| web | 443 |  |\n| db | a\\|b | 9 |",
		},
		"a heading that wraps": {
			slices.Concat(names, column(100, -9, 18, "open", "ports"), column(100, 40, 40, "1", "2", "3"), column(200, 0, 40, "load", "7", "8", "9")),
			"name  open ports  load\napi  1  7\nweb  2  8\ndb  3  9",
		},
		"ticks": {
			slices.Concat(names, column(100, 0, 0, "health"), symbols(column(100, 40, 40, "✓", "✗", "✓")), column(200, 0, 40, "load", "7", "8", "9")),
			"name  health  load\napi  ✓  7\nweb  ✗  8\ndb  ✓  9",
		},
		"a cross that closes a window": {slices.Concat(names, symbols(column(300, 0, 0, "✗"))), "name\napi\nweb\ndb"},
	} {
		if got := Text(c.spans); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, c.want)
		}
	}
}
