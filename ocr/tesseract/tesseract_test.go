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

func TestMend(t *testing.T) {
	for read, want := range map[string]string{"“it’s”": `"it's"`, "commit cO6a959": "commit c06a959", "the APl key": "the API key", "All of O2 faded": "All of O2 faded"} {
		if got := mender()(read); got != want {
			t.Errorf("got %q, want %q", got, want)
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
