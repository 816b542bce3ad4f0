//go:build bench

package proxy

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

const (
	steps, liveSteps          = 30, 6
	screenWidth, screenHeight = 1280, 800
)

// record has Chromium take a screenshot of a page after each of its steps.
func record(t *testing.T, page string) (shots [][]byte) {
	site := http.NewServeMux()
	site.Handle("/", http.FileServer(http.Dir("pages")))
	site.HandleFunc("/manual", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, testenv.Path("docs/describers.md")) })
	server := httptest.NewServer(site)
	defer server.Close()
	browser, stop := chromedp.NewExecAllocator(t.Context(), append(testenv.ChromiumOptions(), chromedp.ExecPath(testenv.Tool(t, "chromium")))...)
	defer stop()
	tab, closeTab := chromedp.NewContext(browser)
	defer closeTab()

	err := chromedp.Do(tab, chromedp.EmulateViewport(screenWidth, screenHeight), chromedp.Navigate(server.URL+"/"+page+".html"))
	for n := 1; n <= steps && err == nil; n++ {
		var shot []byte
		if shot, err = chromedp.Run(tab, chromedp.CaptureScreenshot()); err == nil && n < steps {
			_, err = chromedp.Run(tab, chromedp.Evaluate[bool](fmt.Sprintf("step(%d); true", n)))
		}
		shots = append(shots, shot)
	}
	if err != nil {
		t.Fatal(err)
	}
	return shots
}

// meter is a describer that counts what it is shown. It writes 2,000 characters
// for each screenful of pixels. If LIVE_DESCRIBER has the address of a real one,
// it first waits for that to answer.
type meter struct{ calls, pixels atomic.Int64 }

// shortestLine is the least that it says of a change, when it is asked for a line on each.
const shortestLine = 40

var (
	dataURL = regexp.MustCompile(`base64,([\w+/=]+)`)
	places  = regexp.MustCompile(`has changed in (\d+) places`)
)

func (m *meter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	pixels := 0
	for _, found := range dataURL.FindAllSubmatch(body, -1) {
		config, _, _ := image.DecodeConfig(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(found[1])))
		pixels += config.Width * config.Height
	}
	m.calls.Add(1)
	m.pixels.Add(int64(pixels))
	if live, _ := url.Parse(os.Getenv("LIVE_DESCRIBER")); live.Host != "" {
		r.Body = io.NopCloser(bytes.NewReader(body))
		httputil.NewSingleHostReverseProxy(live).ServeHTTP(httptest.NewRecorder(), r)
	}
	length := 2000 * pixels / (screenWidth * screenHeight)
	text := strings.Repeat("x", length)
	if asked := places.FindSubmatch(body); asked != nil {
		count, _ := strconv.Atoi(string(asked[1]))
		text = ""
		for n := range count {
			text += fmt.Sprintf(`%d. %s\n`, n+1, strings.Repeat("x", max(length/count, shortestLine)))
		}
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"choices":[{"finish_reason":"stop","message":{"content":"Summary: call %d\nText: %s"}}]}`, m.calls.Load(), text)
}

// cost is what a run has taken, in all.
type cost struct {
	calls, pixels, characters int64
	wait                      time.Duration
}

// replay sends a turn for each screenshot, with all those before it in the history.
func replay(t *testing.T, shots [][]byte, differences bool) cost {
	var eyes meter
	describer := httptest.NewServer(&eyes)
	defer describer.Close()
	r := newRig(t, fmt.Sprintf("differences: %t\nmode: specified\nmodel: m\ndescribers: [{baseURL: %q, model: m, maxTokens: 600}]", differences, describer.URL))
	var wait time.Duration
	for n := range shots {
		wait += r.sending(r.ours.URL, chat.history(chat.images(shots[:n+1]...)...))()
	}
	empty := len(chat.history(strings.Split(strings.Repeat(`{"type":"text","text":""} `, len(shots)), " ")[:len(shots)]...).body)
	return cost{eyes.calls.Load(), eyes.pixels.Load(), r.forwarded.Load() - int64(empty), wait}
}

func TestScreenshotLoops(t *testing.T) {
	table("With differences, and without", "Calls", "Megapixels sent", "Characters added", "Wait in all")
	for _, run := range []struct{ name, page string }{{"Filling a form", "form"}, {"A dashboard", "dashboard"}, {"Scrolling by 120 px", "article"}} {
		t.Run(run.page, func(t *testing.T) {
			shots := record(t, run.page)
			if os.Getenv("LIVE_DESCRIBER") != "" {
				shots = shots[:liveSteps]
			}
			on, off := replay(t, shots, true), replay(t, shots, false)
			row(run.name, fmt.Sprintf("%d, %d", on.calls, off.calls),
				fmt.Sprintf("%.1f, %.1f (%d%%)", float64(on.pixels)/1e6, float64(off.pixels)/1e6, 100*on.pixels/off.pixels),
				fmt.Sprintf("%d, %d (%d%%)", on.characters, off.characters, 100*on.characters/off.characters), ms(on.wait)+", "+ms(off.wait))
		})
	}
}
