//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

func TestConsoleChangesTheModeAndTheOrder(t *testing.T) {
	first, second, third := fake.NewVision(t, "openai"), fake.NewVision(t, "openai"), fake.NewVision(t, "openai")
	u := newConsoleUser(t, "en", "# mine\ndescribers:\n"+consoleDescriber("first", first)+consoleDescriber("second", second)+"  # the spare\n"+consoleDescriber("third", third),
		"DSH_VISION_DEPTH=quick")
	u.modelIsTold(testenv.PNG(1, 64), `by="first"`)

	u.open("settings")
	u.sees(".badge", "Fixed by DSH_VISION_DEPTH")
	u.click("#up-third")
	u.do(chromedp.KeyEvent(kb.Enter)) // the focus has moved with it
	u.save()
	u.modelIsTold(testenv.PNG(2, 64), `by="third"`)

	u.click("#mode-specified")
	u.choose("#specified", "second")
	u.save()
	u.modelIsTold(testenv.PNG(3, 64), `by="second"`)
	if !strings.HasPrefix(u.saved(), "# mine\ndescribers:\n  # the spare\n  - name: third\n") {
		t.Errorf("the comments did not stay in their places:\n%s", u.saved())
	}

	second.Always(fake.Answer{Status: http.StatusUnauthorized, Message: "no such account"})
	if status, _ := u.proxy(testenv.PNG(4, 64)); status != http.StatusBadRequest || first.Calls() != 1 {
		t.Errorf("specified mode fell back: status %d, %d calls to the first", status, first.Calls())
	}
	u.open("activity")
	u.sees("article:first-child .finding", "no such account")
	u.sees("article:first-child .remedy", "Name its key")
}

func TestConsoleAddsAndTestsADescriber(t *testing.T) {
	vision, elsewhere := fake.NewVision(t, "openai"), fake.NewVision(t, "openai")
	vision.Always(fake.Answer{Text: chain.SampleText})
	u := newConsoleUser(t, "en", "")
	u.sees(".steps", "Choose a vision model")

	u.open("settings")
	u.click("#add")
	u.choose("#service", "Another service…")
	u.enter("#name", "mine")
	u.enter("#base-url", vision.URL)
	u.enter("#model", vision.Model)
	u.enter("#key", "sk-a-wrong-key")
	u.click("dialog .test-connection")
	u.sees("dialog .finding.fault", "401")
	u.enter("#key", vision.Key)
	u.click("dialog .test-connection")
	u.sees("dialog .finding.ok", "Answered a text")
	u.click("dialog .test-vision")
	u.sees("dialog .finding.ok", "Read the test image")
	if calls := vision.Requests(); len(calls) != 3 || len(calls[1].Images) != 0 || len(calls[2].Images) != 1 {
		t.Fatalf("the tests made %d calls; want two without an image and one with", len(calls))
	}
	u.click("dialog .primary")
	u.sees(".finding.warning", "use only this list")
	u.save()
	u.modelIsTold(testenv.PNG(1, 64), `by="mine"`)

	u.click("#edit-mine")
	u.sees("dialog", "dsh-vision's credentials")
	if strings.Contains(u.saved()+consoleValue[string](u, "document.body.outerHTML + document.getElementById('key').value"), vision.Key) {
		t.Error("the key is in the settings or on the page")
	}
	u.enter("#base-url", elsewhere.URL)
	u.sees("dialog", "A saved key never goes to a new address")
	u.click("dialog .test-connection")
	u.until("document.activeElement.id === 'key'")
	u.enter("#key", "sk-for-elsewhere")
	u.click("dialog .test-connection")
	u.sees("dialog .finding", "401")
	if calls := elsewhere.Requests(); len(calls) != 1 || calls[0].Header.Get("Authorization") != "Bearer sk-for-elsewhere" {
		t.Errorf("the new address got %d calls; want one, with its own key", len(calls))
	}
}

func TestConsoleOffersWhatItFindsAndItsPresets(t *testing.T) {
	ollama, ofDSH, gateway := fake.NewVision(t, "ollama"), fake.NewVision(t, "openai"), fake.NewVision(t, "openai")
	u := newConsoleUser(t, "en", "", "OLLAMA_HOST="+ollama.URL, "WORK_KEY="+ofDSH.Key, "DEEPSEEK_BASE_URL="+testenv.Nowhere)
	testenv.Write(t, filepath.Join(u.home, "settings.yaml"), fmt.Sprintf(
		"llm-pi-ai:\n  providers:\n    work: {api: openai-completions, baseURL: %q, apiKeyEnv: WORK_KEY, models: [{id: %s, input: [text, image]}]}\n", ofDSH.URL, ofDSH.Model))
	u.sees("ol.findings li:nth-child(1)", "work/"+ofDSH.Model)
	u.sees("ol.findings li:nth-child(2)", "ollama/"+ollama.Model)

	u.open("settings")
	u.click("#mode-specified")
	u.choose("#specified", "work/"+ofDSH.Model)
	u.save()
	u.modelIsTold(testenv.PNG(1, 64), `by="work/`)
	if strings.Contains(u.saved(), "describers") {
		t.Errorf("choosing a model of DSH's ended discovery:\n%s", u.saved())
	}

	u.choose("#specified", "ollama/"+ollama.Model)
	u.click("dialog .primary")
	u.sees(".finding.warning", "use only this list")
	u.save()
	u.modelIsTold(testenv.PNG(2, 64), `by="ollama/`)

	u.click("#add")
	u.choose("#service", "Zhipu GLM")
	u.enter("#base-url", gateway.URL)
	u.enter("#model", gateway.Model)
	u.enter("#key", gateway.Key)
	u.click("dialog .primary")
	u.sees(".describers", "Not saved")
	u.click(`[id^="remove-ollama"]`)
	u.click("#save")
	u.sees(".save", "there would be no describer named ollama/")
	u.click("#mode-auto")
	u.save()
	u.modelIsTold(testenv.PNG(3, 64), `by="glm"`)
}

func TestConsoleRefusesOtherSitesAndProxies(t *testing.T) {
	server := serve(t, t.TempDir(), testenv.Nowhere)
	for name, value := range map[string]string{"Origin": "http://localhost:1", "Sec-Fetch-Site": "cross-site", "X-Forwarded-For": "127.0.0.1"} {
		for _, call := range [][2]string{{"GET", ""}, {"GET", "api/activity"}, {"PATCH", "api/settings"}} {
			request, _ := http.NewRequestWithContext(t.Context(), call[0], server.URL+"/_vision/"+call[1], nil)
			request.Header.Set(name, value)
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				t.Fatal(err)
			}
			if response.Body.Close(); response.StatusCode != http.StatusForbidden {
				t.Errorf("%v with %s got %d", call, name, response.StatusCode)
			}
		}
	}
}

func TestConsoleScansAPastedImageAndARegion(t *testing.T) {
	vision := fake.NewVision(t, "openai")
	u := newConsoleUser(t, "en", "describers:\n"+consoleDescriber("eye", vision))
	release := make(chan struct{})
	vision.Respond(func(call fake.Call) fake.Answer {
		select {
		case <-release:
		case <-call.Context.Done():
		}
		return fake.Answer{}
	})
	u.hand("paste", "noise.png", testenv.PNG(1, 400))
	u.click("#run")
	u.sees(".result", "Scanning…")
	close(release)
	u.sees(".result pre", "fake description 1 ")

	u.drag(firstCard, 0.25, 0.25, 0.75, 0.5)
	u.until("!document.querySelector('.box').hidden")
	u.enter("#question", "Which colour wins?"+kb.Enter)
	u.sees(".result pre", "fake description 2 ")
	call := vision.Requests()[1]
	if part := call.Images[0]; part.Width < 197 || part.Width > 203 || part.Height < 97 || part.Height > 103 || !strings.Contains(call.Prompt, "Which colour wins?") {
		t.Errorf("the describer got %dx%d and %q; want about 200x100 and the question", part.Width, part.Height, call.Prompt)
	}

	u.hand("drop", "notes.png", []byte("not a picture at all"))
	u.click("#run")
	u.sees("article:last-child .result", "the file is not an image")
}

func TestConsoleShowsWhatTheModelWasToldAsText(t *testing.T) {
	const markup = `<script>window.ran = true</script><img id="planted" src="x" onerror="window.ran = true">`
	vision := fake.NewVision(t, "openai")
	vision.Always(fake.Answer{Text: "Summary: a page's source\nText: " + markup})
	u := newConsoleUser(t, "en", "describers:\n"+consoleDescriber("eye", vision))
	u.open("activity")
	u.sees(".empty", "No images yet")

	image := testenv.PNG(1, 120)
	_, told := u.proxy(image)
	u.sees("article pre", markup)
	u.until("document.querySelector('article .picture img').naturalWidth === 120")
	if shown := consoleValue[string](u, "document.querySelector('article pre').textContent"); !strings.Contains(told, shown) || !strings.HasSuffix(shown, "</image_content>") {
		t.Errorf("the page shows %q, but the model was told %q", shown, told)
	}
	u.hand("drop", markup, image)
	u.click("#run")
	u.sees("#scan-view .name", markup)
	u.sees(".result pre", markup)
	if consoleValue[bool](u, "Boolean(window.ran || document.getElementById('planted'))") {
		t.Error("a description or a file name became markup")
	}

	vision.Always(fake.Described("a second look"))
	u.open("activity")
	u.click(".again")
	u.sees("dialog", "prefix cache is lost once")
	u.click("dialog .primary")
	u.sees("#activity-view pre", "a second look")
	u.modelIsTold(image, "a second look")

	u.click(".forget")
	u.click("dialog .primary")
	u.sees(".empty", "No images yet")
	vision.Always(fake.Described("a third look"))
	u.modelIsTold(image, "a third look")
}

func TestConsoleSpeaksChineseAndFitsAPhone(t *testing.T) {
	vision := fake.NewVision(t, "openai")
	u := newConsoleUser(t, "zh-CN", "describers:\n"+consoleDescriber("eye", vision)+consoleDescriber("locked", vision)+"    apiKeyEnv: ABSENT_KEY\n")
	u.do(chromedp.EmulateViewport(360, 740))
	u.sees(".finding", "失败：密钥 ABSENT_KEY 未设置")
	u.sees(".remedy", "请在控制台中输入")
	if vision.Calls() != 0 {
		t.Errorf("opening the page made %d calls", vision.Calls())
	}
	u.click("#examine")
	u.sees(".finding", "有应答，但没有读出测试图片")

	u.proxy(testenv.PNG(1, 900))
	u.hand("paste", strings.Repeat("long", 40)+".png", testenv.PNG(2, 900))
	for view, words := range map[string]string{"status": "图片的去向", "activity": "重新描述", "scan": "区域", "settings": "只用我的列表"} {
		u.open(view)
		u.sees("main", words)
		if over := consoleValue[int](u, "document.documentElement.scrollWidth - innerWidth"); over > 0 {
			t.Errorf("%s is %d pixels too wide", view, over)
		}
	}

	// An open page must not hold up a stop.
	u.stop()
	u.open("activity")
	u.sees("#offline", "服务没有响应")
}
