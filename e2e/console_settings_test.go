//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

func (u *consoleUser) doubleClick(selector string) {
	u.Helper()
	left, top, width, height := u.place(selector)
	for count := 1; count <= 2; count++ {
		u.do(chromedp.MouseClickXY(left+width/2, top+height/2, chromedp.ClickCount(count)))
	}
}

func (u *consoleUser) lists(names ...string) {
	u.Helper()
	u.until(`[...document.querySelectorAll(".describers strong")].map(name => name.innerText).join() === %q`, strings.Join(names, ","))
}

// add fills in the dialog for a service that has no preset, and leaves it open.
func (u *consoleUser) add(name string, vision *fake.Vision) {
	u.Helper()
	u.click("#add")
	u.choose("#service", u.in("Another service…", "其他服务…"))
	u.enter("#name", name)
	u.enter("#base-url", vision.URL)
	u.enter("#model", vision.Model)
	u.enter("#key", vision.Key)
}

func (u *consoleUser) submit() {
	u.Helper()
	u.click("dialog .primary")
	u.count("dialog", 0)
}

func TestConsoleKeepsAListThatIsSwitchedOff(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, language string) {
		testenv.Tool(t, "tesseract")
		vision := fake.NewVision(t, "openai")
		u := newConsoleUser(t, language, "describers:\n  # at home\n  - {name: spare, api: ollama, headers: {X-Team: blue}}\n")
		u.open("settings")
		u.add("mine", vision)
		u.submit()
		u.click("#up-mine")
		u.save()
		written := u.saved()
		for i, source := range []string{"ocr", "discover"} {
			u.click("#source-" + source)
			u.sees(".finding", u.in("Your list is kept", "你的列表及其密钥会保留"))
			u.save()
			u.until("document.activeElement.id === %q", "source-"+source)
			u.sees(".off", "mine, spare")
			u.modelIsTold(testenv.PNG(uint64(i), 48), "(OCR)")
			u.click("#source-list")
			u.lists("mine", "spare")
			u.save()
			u.modelIsTold(testenv.PNG(uint64(10+i), 48), `by="mine"`)
			if u.saved() != written {
				t.Errorf("after %s the file is:\n%s\nIt was:\n%s", source, u.saved(), written)
			}
		}
	})
}

func TestConsoleTakesADoubleClickForOne(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, language string) {
		u := newConsoleUser(t, language, "describers: [{name: a, api: ollama}, {name: b, api: ollama}, {name: c, api: ollama}]\n")
		u.open("settings")
		u.doubleClick("#down-a")
		u.lists("b", "a", "c")
		u.doubleClick("#remove-b")
		u.lists("a", "c")
	})
}

func TestConsoleSpecifiesTheFirstDescriberThatIsAdded(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, language string) {
		u := newConsoleUser(t, language, "")
		u.open("settings")
		u.click("#mode-specified")
		u.add("mine", fake.NewVision(t, "openai"))
		u.submit()
		u.save()
		u.modelIsTold(testenv.PNG(1, 48), `by="mine"`)
	})
}

func TestConsoleKeepsADraftWhenTheFileChanges(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, language string) {
		vision, elsewhere := fake.NewVision(t, "openai"), fake.NewVision(t, "openai")
		file := func(address *fake.Vision, more string) string {
			return fmt.Sprintf("describers:\n  - {name: mine, baseURL: %q, model: %s}\n%s", address.URL, address.Model, more)
		}
		u := newConsoleUser(t, language, file(vision, ""))
		u.open("settings")
		u.lists("mine")
		testenv.Write(t, u.settingsFile(), file(vision, "language: Deutsch\n"))
		u.until("document.getElementById('description-language').value === 'Deutsch'")

		u.choose("#depth", u.in("Deep", "深入"))
		u.click("#edit-mine")
		u.enter("#key", vision.Key)
		testenv.Write(t, u.settingsFile(), file(elsewhere, "  - {name: added, api: ollama}\nlanguage: Español # by hand\n"))
		u.lists("mine", "added")
		u.submit()
		u.sees(".save", u.in("Your changes are kept", "你的更改已保留"))
		u.save()
		u.modelIsTold(testenv.PNG(1, 48), `by="mine"`)
		if saved := u.saved(); !strings.Contains(saved, "Español # by hand") || !strings.Contains(saved, "depth: deep") || !strings.Contains(saved, "added") || elsewhere.Calls() > 0 {
			t.Errorf("the address that the key was not typed for had %d calls, and the file is:\n%s", elsewhere.Calls(), saved)
		}
	})
}

func TestConsoleDropsThePresetOfAnAddressThatIsOvertyped(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, language string) {
		vision := fake.NewVision(t, "openai")
		vision.Respond(func(call fake.Call) fake.Answer {
			if call.N == 1 {
				return fake.Answer{Text: chain.SampleText}
			}
			return fake.Answer{}
		})
		u := newConsoleUser(t, language, "")
		u.open("settings")
		u.click("#add")
		u.enter("#base-url", strings.TrimPrefix(vision.URL, "http://"))
		u.enter("#model", vision.Model)
		u.enter("#key", vision.Key)
		for _, button := range []string{".test-vision", ".primary"} {
			u.enter("#name", "mine")
			u.count(".invalid:not(:empty)", 0)
			u.click("dialog " + button)
			u.sees("label:has(#base-url) .invalid", u.in("must be an address that begins with https://", "必须是以 https://"))
		}

		u.enter("#base-url", vision.URL)
		u.click("dialog .test-vision")
		u.sees("dialog .finding.ok", u.in("Read the test image", "已读出测试图片"))
		u.enter("#name", "gateway")
		u.count("dialog .finding", 0)
		u.submit()
		u.save()
		u.modelIsTold(testenv.PNG(1, 48), `by="gateway"`)
		if body := string(vision.Requests()[1].Body); strings.Contains(u.saved(), "preset") || strings.Contains(body, "thinking") {
			t.Errorf("the preset has stayed:\n%s", u.saved())
		}
	})
}

func TestConsoleSaysWhoKeepsASharedKey(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, language string) {
		const entry = "  - {name: %s, baseURL: $PROVIDER, model: m, apiKeyEnv: SHARED_KEY}\n"
		u := newConsoleUser(t, language, fmt.Sprintf("describers:\n"+entry+entry, "first", "second"), "SHARED_KEY=sk-old")
		u.open("settings")
		u.click("#edit-first")
		u.enter("#key", "sk-new")
		said := u.in("keep the old one until you enter it there too: second", "仍使用旧密钥，需要分别输入：second")
		u.sees("dialog", said)
		u.submit()
		u.sees(".describers li:first-child", said)
	})
}

func TestConsoleClosesADialogOnBack(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, language string) {
		u := newConsoleUser(t, language, "")
		u.open("settings")
		u.click("#add")
		u.count("dialog", 1)
		u.until("history.back() ?? true")
		u.count("dialog", 0)
		u.sees("#status-view", u.in("Where the next image goes", "下一张图片的去向"))
	})
}
