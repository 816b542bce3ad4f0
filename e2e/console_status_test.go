//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

// claimed is a server in some state, with the vision service "eye" and its provider's model "seer".
type claimed struct {
	*consoleUser
	eye  *fake.Vision
	sent uint64
}

func newClaimed(t *testing.T, language, settings string) *claimed {
	testenv.Tool(t, "tesseract")
	eye := fake.NewVision(t, "openai")
	settings = strings.ReplaceAll(settings, "$EYE", "describers:\n"+consoleDescriber("eye", eye))
	return &claimed{consoleUser: newConsoleUser(t, language, settings, "WORK_KEY=sk-work", "DEEPSEEK_BASE_URL="+testenv.Nowhere), eye: eye}
}

// send sends a new image, and returns who got it first: a describer, "ocr" or "nobody".
func (c *claimed) send(route string) string {
	c.sent++
	eyeCalls, requests := c.eye.Calls(), c.provider.Calls()
	_, told := c.proxyOn(route, testenv.PNG(c.sent, 48))
	switch {
	case slices.ContainsFunc(c.provider.Requests()[requests:], func(r fake.Request) bool { return r.Model == "seer" && r.Images > 0 }):
		return "seer"
	case c.eye.Calls() > eyeCalls:
		return "eye"
	case c.provider.Calls() > requests && strings.Contains(told, "(OCR)"):
		return "ocr"
	}
	return "nobody"
}

// holds wants the page and the status command to say that a route's next image goes to someone, and then sends one.
func (c *claimed) holds(route, level, next string) {
	c.Helper()
	english, chinese := "New images go to "+next+" at", "新图片发给 "+next
	switch next {
	case "ocr":
		english, chinese = "New images are read by OCR, on this machine", "新图片由本机 OCR 读取"
	case "nobody":
		english, chinese = "New images cannot be read", "新图片无法读取"
	}
	c.until(`[...document.querySelectorAll(".routes li.%s")].some(row => row.innerText.includes(%q) && row.querySelector(".claim").innerText.startsWith(%q))`,
		level, c.in("Route ", "路由 ")+route, c.in(english, chinese))
	_, ofRoute, _ := strings.Cut(c.status(), "route "+route)
	if lines := strings.Split(ofRoute, "\n"); len(lines) < 2 || !strings.Contains(lines[1], english) {
		c.Errorf("status does not say %q of the route %s:\n%s", english, route, c.status())
	}
	if got := c.send(route); got != next {
		c.Errorf("the image was said to go to %s, and went to %s", next, got)
	}
}

func (c *claimed) status() string {
	c.Helper()
	output, err := c.command("status").CombinedOutput()
	if err != nil {
		c.Fatalf("status: %v\n%s", err, output)
	}
	return string(output)
}

func (c *claimed) showsFault(cause string) {
	c.Helper()
	c.sees(".last-fault", cause)
	if status := c.status(); !strings.Contains(status, cause) {
		c.Errorf("status lacks %q:\n%s", cause, status)
	}
}

func (c *claimed) examine() {
	c.Helper()
	c.click("#examine")
	c.until("!document.querySelector('#examine').ariaBusy")
}

func (c *claimed) needsFixing() { c.sees(".verdict", c.in("needs fixing", "需要")) }

func (c *claimed) seerAnswers(turn fake.Turn) {
	c.provider.Respond(func(request fake.Request) fake.Turn {
		if request.Model == "seer" {
			return turn
		}
		return fake.Turn{}
	})
}

var (
	denied    = fake.Answer{Status: http.StatusUnauthorized, Message: "no such account"}
	seerWorks = fake.Turn{Text: fake.Described("seen").Text}
)

func TestConsoleSaysWhereTheNextImageGoes(t *testing.T) {
	for name, state := range map[string]struct {
		settings string
		check    func(*claimed)
	}{
		"a describer fails once": {"$EYE", func(c *claimed) {
			c.holds("default", "ok", "eye")
			c.eye.Always(fake.Answer{Status: http.StatusInternalServerError, Message: "a hiccup"})
			c.send("default")
			c.eye.Always(fake.Answer{})
			c.holds("default", "warning", "eye")
			c.holds("default", "ok", "eye")
			c.showsFault("a hiccup")
		}},
		"it is passed over": {"$EYE", func(c *claimed) {
			c.eye.Always(fake.Answer{Status: http.StatusTooManyRequests, Message: "come back later", RetryAfter: time.Hour})
			c.send("default")
			c.holds("default", "warning", "ocr")
			c.showsFault("come back later")
		}},
		"its pause ends": {"$EYE", func(c *claimed) {
			c.eye.Always(denied)
			c.send("default")
			c.eye.Always(fake.Answer{})
			c.showsFault("no such account")
			c.holds("default", "warning", "eye")
		}},
		"it fails only its test": {"$EYE", func(c *claimed) {
			c.examine()
			c.sees(".last-fault", c.in("did not read the test image", "没有读出测试图片"))
			c.holds("default", "warning", "eye")
			c.holds("default", "ok", "eye")
		}},
		"the agent's own key": {"routes: {default: {sees: [seer]}}\n", func(c *claimed) {
			c.seerAnswers(seerWorks)
			c.holds("default", "ok", "seer")
			c.examine()
			c.sees("ol.findings .ok", c.in("With the agent's own key, on the route default: Answering", "使用智能体自己的密钥（路由 default）：应答正常"))
			c.count(".finding.fault", 0)
			c.holds("default", "ok", "seer")

			c.seerAnswers(fake.Turn{Status: http.StatusServiceUnavailable, Message: "overloaded"})
			c.send("default")
			c.showsFault("overloaded")
			c.sees("ol.findings .warning", "overloaded")
		}},
		"a model of DSH's without setup": {"", func(c *claimed) {
			c.eye.Key = ""
			testenv.Write(c, filepath.Join(c.home, "settings.yaml"), fmt.Sprintf(
				"llm-pi-ai:\n  providers:\n    work: {api: openai-completions, baseURL: %q, apiKeyEnv: WORK_KEY, models: [{id: %s, input: [text, image]}]}\n", c.eye.URL, c.eye.Model))
			c.sees(".routes li:last-child", "work/"+c.eye.Model)
			c.sees(".verdict", c.in("depends on its route", "取决于"))
			c.holds("default", "warning", "ocr")
		}},
		"sees on a named route only": {"routes: {named: {upstream: $PROVIDER, sees: [seer]}}\n", func(c *claimed) {
			c.seerAnswers(seerWorks)
			c.sees(".verdict", c.in("depends on its route", "取决于"))
			c.holds("default", "warning", "ocr")
			c.holds("named", "ok", "seer")
		}},
		"specified, and every request fails": {"mode: specified\nmodel: eye\n$EYE", func(c *claimed) {
			c.eye.Always(denied)
			c.send("default")
			c.needsFixing()
			c.holds("default", "fault", "eye")
			c.showsFault("no such account")
		}},
		"a mistyped model": {"mode: specified\nmodel: eey\n$EYE", func(c *claimed) {
			c.needsFixing()
			c.holds("default", "fault", "nobody")
			c.sees(".last-fault", c.in("Choose one of: eye, ocr", "可选：eye, ocr"))
		}},
		"no model and no OCR": {"describers: []\nocr: {engine: tesseract, languages: [none]}\n", func(c *claimed) {
			c.needsFixing()
			c.holds("default", "fault", "nobody")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			inBothLanguages(t, func(t *testing.T, language string) { state.check(newClaimed(t, language, state.settings)) })
		})
	}
}

func TestConsoleDoesNotVouchForAServerThatHasGone(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, language string) {
		c := newClaimed(t, language, "$EYE")
		ready := c.in("Ready for images", "一切就绪")
		c.sees(".verdict", ready)
		c.stop()
		c.sees(".verdict", c.in("The server does not answer", "服务没有响应"))
		c.count(".claim", 0)
		c.serve()
		c.sees(".verdict", ready)
		c.until("document.getElementById('offline').hidden")
	})
}

func TestConsoleStatusOfADSHThatSetupConnected(t *testing.T) {
	dsh := newDSHUser(t)
	vision := dsh.describer("")
	dsh.vision("setup", "--yes")
	conversation := dsh.web().converse("", "deepseek-official", "deepseek-v4-pro")
	dsh.eventually("DSH has started the server", func() bool { return dsh.serverPID() != 0 })
	for i, language := range []string{"en", "zh-CN"} {
		u := &consoleUser{T: t, language: language}
		u.browse("http://" + dsh.listen)
		u.sees(".finding.ok", u.in("Connected, and passed on to ", "已连接，转发至 ")+dsh.provider.URL)
		u.sees(".finding.ok", u.in("Setup is up to date", "配置与 DSH"))
		u.sees(".verdict", u.in("New images go to fake at ", "新图片发给 fake（")+vision.URL)
		u.count(".finding.fault", 0)

		vision.Always(fake.Described("pasted in " + language))
		conversation.say("What is this?", testenv.PNG(uint64(i), 64))
		dsh.wasTold("pasted in " + language)
		u.open("activity")
		u.sees("article:first-child pre", "pasted in "+language)
	}
}
