//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

const checkoutPage = `<!doctype html><meta charset="utf-8">
<style>
  body { font: 15px sans-serif; margin: 30px; background: light-dark(#f6f8fa, #0d1117); color: light-dark(#1f2328, #e6edf3); color-scheme: %s }
  section { display: none } section:target, body:not(:has(:target)) #cart { display: block }
  button { font: inherit; padding: 8px 16px; margin: 16px 8px 0 0; border: 0; border-radius: 6px; color: #fff; background: #1f6feb }
  input[type=text] { display: block; margin: 6px 0 18px; padding: 8px; width: 260px }
</style>
<section id="cart"><h2>Your cart</h2><p>Two mugs and a teapot. You can <a href="#wrong">keep shopping</a> or <a href="#address">go to checkout</a> now.</p></section>
<section id="address"><h2>Delivery</h2>
  Full name<input type="text" id="name">Postcode<input type="text" id="postcode">
  <input type="checkbox" id="gift"> Wrap as a gift<br>
  <button onclick="location.hash = 'wrong'">Cancel</button><button onclick="location.hash = 'pay'">Continue</button>
</section>
<section id="pay"><h2>请确认</h2><button onclick="location.hash = 'wrong'">返回修改</button><button onclick="location.hash = 'done'">提交订单</button></section>
<section id="done">Thank you</section><section id="wrong">Wrong way</section>`

// The agent knows the page only by what see_image says, and acts only with the mouse and the keys.
func TestATextOnlyAgentClicksThroughAPageByLocate(t *testing.T) {
	for density, theme := range map[float64]string{1: "light", 2: "dark"} {
		t.Run(theme, func(t *testing.T) {
			site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, checkoutPage, theme) }))
			defer site.Close()
			ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
			defer cancel()
			browser, stop := chromedp.NewExecAllocator(ctx, append(testenv.ChromiumOptions(), chromedp.ExecPath(testenv.Tool(t, "chromium")))...)
			defer stop()
			tab, closeTab := chromedp.NewContext(browser)
			defer closeTab()
			check := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}

			home := t.TempDir()
			testenv.Write(t, filepath.Join(home, "dsh-vision", "settings.yaml"),
				fmt.Sprintf("describers: []\nlisten: %s\nroutes: {default: {upstream: %q}}\nallowedImageDirs: [%q]", testenv.FreeAddress(), testenv.Nowhere, home))
			product := func(args ...string) *exec.Cmd {
				command := exec.Command(binary, args...)
				command.Env = testenv.Environ(home)
				return command
			}
			session, err := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).Connect(ctx, &mcp.CommandTransport{Command: product("mcp")}, nil)
			check(err)
			defer func() { _ = session.Close(); check(product("stop").Run()) }()

			check(chromedp.Do(tab, chromedp.EmulateViewport(900, 600, chromedp.EmulateScale(density)), chromedp.Navigate(site.URL)))
			for _, step := range []struct{ target, keys string }{
				{"go to checkout", ""}, {"the Postcode field", "200120"}, {"the Full name field", "Lin Wei"},
				{"Wrap as a gift checkbox", ""}, {"Continue button", ""}, {"提交订单", ""},
			} {
				shot, err := chromedp.Run(tab, chromedp.CaptureScreenshot())
				check(err)
				path := filepath.Join(home, "shot.png")
				testenv.Write(t, path, string(shot))
				result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "see_image", Arguments: map[string]string{"file_path": path, "task": "locate", "question": step.target}})
				check(err)
				told := result.Content[0].(*mcp.TextContent).Text
				centre := regexp.MustCompile(`centre (\d+),(\d+)`).FindStringSubmatch(told)
				if centre == nil {
					t.Fatal(told)
				}
				x, _ := strconv.ParseFloat(centre[1], 64)
				y, _ := strconv.ParseFloat(centre[2], 64)
				check(chromedp.Do(tab, chromedp.MouseClickXY(x/density, y/density), chromedp.KeyEvent(step.keys)))
			}
			state, err := chromedp.Run(tab, chromedp.Evaluate[string](`[location.hash, document.all.name.value, postcode.value, gift.checked].join()`))
			if check(err); state != "#done,Lin Wei,200120,true" {
				t.Errorf("the page ended as %s", state)
			}
		})
	}
}
