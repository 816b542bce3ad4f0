package main

import (
	"slices"
	"testing"
)

func TestErrorRate(t *testing.T) {
	const truth = "first line here\nabcde\n"
	for output, want := range map[string]float64{"abcde\n  first  line here": 0, "first lime here abcde": 5, "first line here": 25, "first line here abcde @ @": 10, "": 100} {
		if got := errorRate(truth, output); got != want {
			t.Errorf("%q: got %v, want %v", output, got, want)
		}
	}
}

func TestExactTokens(t *testing.T) {
	if found, total := exactTokens("open src/a.go at 10 and 10", "open src/a.go at 10 and 1O"); found != 2 || total != 3 {
		t.Errorf("got %d of %d", found, total)
	}
}

func TestMissedKeys(t *testing.T) {
	keys := []string{"exit code", "连接失败", "404", "port 80", "Retry"}
	if got := missedKeys(keys, "exit\n  code 连 接 失 败 1404 port 80. retry"); !slices.Equal(got, []string{"404", "Retry"}) {
		t.Errorf("got %q", got)
	}
}
