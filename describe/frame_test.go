package describe

import "testing"

func TestSummaries(t *testing.T) {
	for content, want := range map[string]string{
		"Summary: a dialog\nText: x": "a dialog", "## Summary\n\na dialog": "a dialog", "**摘要：** 一个对话框": "一个对话框",
		"Summary statistics of a run": "Summary statistics of a run", "": "(no summary)",
	} {
		if got := SummaryOf(content); got != want {
			t.Errorf("%q: got %q", content, got)
		}
	}
}
