//go:build e2e

package e2e

import (
	"context"
	"encoding/base64"
	"fmt"
	"image"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

// consoleUser has the console of a running server open in Chromium.
type consoleUser struct {
	*testing.T
	language string
	home     string
	env      []string
	provider *fake.Provider
	server   *testenv.Process
	tab      context.Context
}

// inBothLanguages runs a test of the page in English and in Chinese.
func inBothLanguages(t *testing.T, test func(t *testing.T, language string)) {
	t.Parallel()
	for _, language := range []string{"en", "zh-CN"} {
		t.Run(language, func(t *testing.T) { test(t, language) })
	}
}

// newConsoleUser takes settings with $PROVIDER for the address of a provider at which only "seer" sees.
func newConsoleUser(t *testing.T, language, settings string, env ...string) *consoleUser {
	u := &consoleUser{T: t, language: language, home: t.TempDir(), provider: fake.NewProvider(t, "seer")}
	testenv.Write(t, u.settingsFile(), strings.ReplaceAll(settings, "$PROVIDER", u.provider.URL))
	u.env = append([]string{"DSH_VISION_LISTEN=" + testenv.FreeAddress(), "DSH_VISION_UPSTREAM=" + u.provider.URL}, env...)
	u.serve()
	u.browse(u.server.URL)
	return u
}

func (u *consoleUser) command(args ...string) *exec.Cmd {
	cmd := exec.Command(binary, args...)
	cmd.Env = append(testenv.Environ(u.home), u.env...)
	return cmd
}

func (u *consoleUser) serve() { u.server = testenv.Serve(u, u.command("serve")) }

func (u *consoleUser) stop() {
	u.Helper()
	if err := u.server.Signal(os.Interrupt); err != nil {
		u.Fatal(err)
	}
	testenv.Eventually(u, "the server has ended", u.server.Ended)
}

// browse opens a page, on which any script's error fails the test.
func (u *consoleUser) browse(url string) {
	options := append(testenv.ChromiumOptions(), chromedp.ExecPath(testenv.Tool(u, "chromium")), chromedp.WindowSize(1200, 900), chromedp.Flag("accept-lang", u.language))
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	browser, stop := chromedp.NewExecAllocator(ctx, options...)
	tab, closeTab := chromedp.NewContext(browser)
	u.Cleanup(func() { closeTab(); stop(); cancel() })
	u.tab = tab
	u.do(chromedp.Navigate(url))
	u.until(`document.querySelector("nav a") && (window.errors = [],
		["error", "unhandledrejection"].map((type) => addEventListener(type, (event) => errors.push(String(event.error ?? event.reason)))))`)
	u.Cleanup(func() {
		if errors := consoleValue[[]string](u, "errors"); len(errors) > 0 {
			u.Errorf("the page threw %q", errors)
		}
	})
}

// in returns what the page says in its language.
func (u *consoleUser) in(english, chinese string) string {
	if u.language == "en" {
		return english
	}
	return chinese
}

// consoleDescriber is a vision service's entry in a list of describers.
func consoleDescriber(name string, vision *fake.Vision) string {
	vision.Key = ""
	return fmt.Sprintf("  - name: %s\n    baseURL: %s\n    model: %s\n", name, vision.URL, vision.Model)
}

func (u *consoleUser) settingsFile() string {
	return filepath.Join(u.home, "dsh-vision", "settings.yaml")
}

func (u *consoleUser) saved() string {
	text, _ := os.ReadFile(u.settingsFile())
	return string(text)
}

func (u *consoleUser) do(steps ...chromedp.Action[chromedp.Void]) {
	u.Helper()
	if err := chromedp.Do(u.tab, steps...); err != nil {
		u.Fatal(err)
	}
}

func consoleValue[T any](u *consoleUser, format string, args ...any) T {
	u.Helper()
	value, err := chromedp.Run(u.tab, chromedp.Evaluate[T](fmt.Sprintf(format, args...)))
	if err != nil {
		u.Fatal(err)
	}
	return value
}

func (u *consoleUser) until(format string, args ...any) {
	u.Helper()
	for deadline := time.Now().Add(time.Minute); !consoleValue[bool](u, "Boolean("+format+")", args...); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			u.Fatalf("gave up waiting for %s; the page says:\n%s", fmt.Sprintf(format, args...), consoleValue[string](u, "document.body.innerText"))
		}
	}
}

func (u *consoleUser) sees(selector, text string) {
	u.Helper()
	u.until("[...document.querySelectorAll(%q)].some(e => e.checkVisibility() && e.innerText.includes(%q))", selector, text)
}

func (u *consoleUser) click(selector string) {
	u.Helper()
	u.until("document.querySelector(%q)?.checkVisibility()", selector)
	u.do(chromedp.Click(chromedp.CSS(selector)))
}

// place returns where an element is in the window, once it has been scrolled into view.
func (u *consoleUser) place(selector string) (left, top, width, height float64) {
	u.Helper()
	u.until("document.querySelector(%q)?.checkVisibility()", selector)
	box := consoleValue[[]float64](u, `(e => (e.scrollIntoView({block: "center"}), (r => [r.left, r.top, r.width, r.height])(e.getBoundingClientRect())))(document.querySelector(%q))`, selector)
	return box[0], box[1], box[2], box[3]
}

func (u *consoleUser) count(selector string, want int) {
	u.Helper()
	u.until("document.querySelectorAll(%q).length === %d", selector, want)
}

// copied presses a Copy button, and returns what it has put on the clipboard.
func (u *consoleUser) copied(selector string) string {
	u.Helper()
	u.until("(window.copied = null, navigator.clipboard.writeText = async (text) => void (window.copied = text))")
	u.click(selector)
	u.until("window.copied")
	return consoleValue[string](u, "window.copied")
}

// marks waits until the boxes on an image of some size are these, to within a few of its pixels.
func (u *consoleUser) marks(card string, size image.Point, boxes ...image.Rectangle) {
	u.Helper()
	u.count(card+" .marks > div", len(boxes))
	for i, box := range boxes {
		u.until(`((mark, all) => [mark.left - all.left, mark.top - all.top, mark.right - all.left, mark.bottom - all.top]
			.every((edge, i) => Math.abs(edge * %d / all.width - [%d, %d, %d, %d][i]) <= 4))
			(document.querySelectorAll(%q)[%d].getBoundingClientRect(), document.querySelector(%q).getBoundingClientRect())`,
			size.X, box.Min.X, box.Min.Y, box.Max.X, box.Max.Y, card+" .marks > div", i, card+" .surface img")
	}
}

func (u *consoleUser) open(view string) {
	u.Helper()
	u.click(`nav a[href="#` + view + `"]`)
	u.until("document.getElementById('%s-view').checkVisibility()", view)
}

// enter types over what a field holds.
func (u *consoleUser) enter(selector, text string) {
	u.Helper()
	u.click(selector)
	u.until("document.querySelector(%q).select() ?? true", selector)
	u.do(chromedp.KeyEvent(text))
}

// choose picks an option by its words. Headless Chromium draws no list to click in.
func (u *consoleUser) choose(selector, label string) {
	u.Helper()
	u.until(`(select => {
		const option = [...select?.options ?? []].find(option => option.text === %q);
		return option && (option.selected = true) && select.dispatchEvent(new Event("change", {bubbles: true}));
	})(document.querySelector(%q))`, label, selector)
}

func (u *consoleUser) save() {
	u.Helper()
	u.click("#save")
	u.until("document.querySelector('.save').hidden")
}

// hand gives the page a file, by a "paste" or a "drop" event.
func (u *consoleUser) hand(event, name string, file []byte) {
	u.Helper()
	cards := consoleValue[int](u, "document.querySelectorAll('#scan-view article').length")
	u.until(`(() => {
		const data = new DataTransfer();
		data.items.add(new File([Uint8Array.from(atob(%q), c => c.charCodeAt(0))], %q, {type: "image/png"}));
		const options = {clipboardData: data, dataTransfer: data, bubbles: true, cancelable: true};
		document.body.dispatchEvent(%q === "paste" ? new ClipboardEvent("paste", options) : new DragEvent("drop", options));
		return true;
	})()`, base64.StdEncoding.EncodeToString(file), name, event)
	u.count("#scan-view article", cards+1)
	u.until("[...document.querySelectorAll('#scan-view img')].every(image => image.complete)")
}

// proxy sends images through the default route, and returns the status and what the model last got.
func (u *consoleUser) proxy(images ...[]byte) (status int, told string) {
	u.Helper()
	return u.proxyOn("default", images...)
}

func (u *consoleUser) proxyOn(route string, images ...[]byte) (status int, told string) {
	u.Helper()
	var parts []string
	for _, image := range images {
		parts = append(parts, `{"type":"image_url","image_url":{"url":"data:image/png;base64,`+base64.StdEncoding.EncodeToString(image)+`"}}`)
	}
	body := `{"model":"text-only","messages":[{"role":"user","content":[` + strings.Join(parts, ",") + `]}]}`
	request, _ := http.NewRequestWithContext(u.Context(), http.MethodPost, u.server.URL+"/r/"+route+"/chat/completions", strings.NewReader(body))
	request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer sk-agent"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		u.Error(err) // it may be on another goroutine
		return 0, ""
	}
	defer response.Body.Close()
	if requests := u.provider.Requests(); len(requests) > 0 {
		told = requests[len(requests)-1].Text
	}
	return response.StatusCode, told
}

func (u *consoleUser) modelIsTold(image []byte, words string) {
	u.Helper()
	if status, told := u.proxy(image); status != http.StatusOK || !strings.Contains(told, words) {
		u.Fatalf("the proxy answered %d, and the model was told %q; want %q", status, told, words)
	}
}
