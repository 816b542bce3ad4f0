package chain

import "testing"

func TestFormsHoweverTheyAreDecorated(t *testing.T) {
	for text, want := range map[string]bool{
		"Summary: a\nText: b":                                true,
		"## Summary\r\na\r\n## Layout\r\nb":                  true,
		"Sure!\n\n**Summary:** a\n\n**Meaning** — b":         true,
		"1. SUMMARY - a\n2. TEXT - b":                        true,
		"【Summary】一个对话框\n【Text】无法保存":                         true,
		"📝 Summary（摘要）：一个对话框\n📄 Text（文字）：无":                  true,
		"<summary>a</summary>\n<text>b</text>":               true,
		"Summary: a dialog. Text: Save failed.":              true,
		"```json\n{\"answer\":\"b\",\"summary\":\"a\"}\n```": true,
		"Summary: a dialog":                                  false,
		"Summary: a dialog\nUncertain: all of it":            false,
		"Summary of your account\nText messages are spent":   false,
		"Text: a\nLayout: b":                                 false,
		"Summary: No image was provided.\nText: none":        false,
		"Votre compte n'a plus de crédits.":                  false,
	} {
		if WellFormed(text) != want {
			t.Errorf("%q: got %t", text, !want)
		}
	}
}

func TestAnEchoOfThePromptIsNoReply(t *testing.T) {
	const prompt = "Rules:\n- Copy text exactly: every path.\n- Write [illegible] for what you cannot read. Never guess, and never add what is not visible."
	for reply, want := range map[string]bool{
		"Write [illegible] for what you cannot read. Never guess, and never add":                                      true,
		"Summary: a note.\nText: Never guess, and never add a dependency without asking the team that owns it first.": false,
		"Copy text exactly": false,
	} {
		if Echoes(reply, prompt) != want {
			t.Errorf("%q: got %t", reply, !want)
		}
	}
}
