package tesseract

import (
	"slices"
	"testing"
)

func TestInstallCommand(t *testing.T) {
	for _, c := range []struct {
		system, manager string
		languages       []string
		want            string
	}{
		{"linux", "apt", nil, "sudo apt install tesseract-ocr tesseract-ocr-eng tesseract-ocr-chi-sim"},
		{"linux", "dnf", []string{"chi_sim"}, "sudo dnf install tesseract-langpack-chi_sim"},
		{"darwin", "brew", nil, "brew install tesseract tesseract-lang"},
	} {
		if got := installCommand(c.system, func(program string) bool { return program == c.manager }, c.languages); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestStretches(t *testing.T) {
	var got []string
	for _, s := range stretches("错误: E1042 (写入 a.zip。请重试") {
		got = append(got, string(s.text))
	}
	if want := []string{"错误:", "E1042", "(写入", "a.zip", "。请重试"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
