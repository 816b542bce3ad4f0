//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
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
	home     string
	provider *fake.Provider
	server   *testenv.Process
	tab      context.Context
}

func newConsoleUser(t *testing.T, language, settings string, env ...string) *consoleUser {
	options := append(testenv.ChromiumOptions(), chromedp.ExecPath(testenv.Tool(t, "chromium")), chromedp.WindowSize(1200, 900), chromedp.Flag("accept-lang", language))
	u := &consoleUser{T: t, home: t.TempDir(), provider: fake.NewProvider(t)}
	testenv.Write(t, u.settingsFile(), settings)
	u.server = serve(t, u.home, u.provider.URL, env...)

	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	browser, stop := chromedp.NewExecAllocator(ctx, options...)
	tab, closeTab := chromedp.NewContext(browser)
	t.Cleanup(func() { closeTab(); stop(); cancel() })
	u.tab = tab
	u.do(chromedp.Navigate(u.server.URL))
	return u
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
	for deadline := time.Now().Add(30 * time.Second); !consoleValue[bool](u, "Boolean("+format+")", args...); time.Sleep(20 * time.Millisecond) {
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
	u.until("document.querySelector('nav a')")
	u.until(`(() => {
		const data = new DataTransfer();
		data.items.add(new File([Uint8Array.from(atob(%q), c => c.charCodeAt(0))], %q, {type: "image/png"}));
		const options = {clipboardData: data, dataTransfer: data, bubbles: true, cancelable: true};
		document.body.dispatchEvent(%q === "paste" ? new ClipboardEvent("paste", options) : new DragEvent("drop", options));
		return true;
	})()`, base64.StdEncoding.EncodeToString(file), name, event)
}

// proxy sends an image through the proxy, and returns the status and what the model last got.
func (u *consoleUser) proxy(image []byte) (status int, told string) {
	u.Helper()
	body := fmt.Appendf(nil, `{"model":"text-only","messages":[{"role":"user","content":[{"type":"image_url","image_url":{"url":"data:image/png;base64,%s"}}]}]}`,
		base64.StdEncoding.EncodeToString(image))
	request, _ := http.NewRequestWithContext(u.Context(), http.MethodPost, u.server.URL+"/chat/completions", bytes.NewReader(body))
	request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer sk-agent"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		u.Fatal(err)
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
