package main

import "testing"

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
