//go:build e2e

package e2e

import (
	"fmt"
	"image"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

const cards = "#activity-view .stack > article"

func (u *consoleUser) listsFirst(file []byte) {
	u.Helper()
	u.until("document.querySelector(%q)?.ariaLabel === %q", cards, describe.NewImage(file).ID())
}

// confirm presses a button without aiming at it, since work that comes and goes moves the list.
func (u *consoleUser) confirm(button string) {
	u.Helper()
	u.until("(button => button?.checkVisibility() && !button.ariaBusy && (button.focus(), button.click(), true))(document.querySelector(%q))", button)
	u.click("dialog .primary")
}

func TestConsoleRemembersFindsAndForgets(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, language string) {
		vision := fake.NewVision(t, "openai")
		u := newConsoleUser(t, language, "describers:\n"+consoleDescriber("eye", vision))
		secret := testenv.PNG(100, 48)
		vision.Always(fake.Described("数据库密码 is Hunter2Secret"))
		u.proxy(secret)
		vision.Always(fake.Answer{})
		var many [][]byte
		for i := range uint64(60) {
			many = append(many, testenv.PNG(i, 48))
		}
		u.proxy(many...)

		u.stop()
		vision.Always(fake.Described("the port is 5432"))
		if output, err := u.command("analyze", "--instructions", "Which port?", describe.NewImage(secret).ID()).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		u.serve()
		u.open("activity")
		u.listsFirst(secret)
		for _, first := range []int{40, 20, 0} {
			u.count(cards, 20)
			u.click("#older")
			u.listsFirst(many[first])
		}
		u.until("document.getElementById('older').disabled")

		u.proxy(many[3])
		for _, words := range []string{"hunter2", "密码", "PORT 5432"} {
			u.enter("#search", "absent")
			u.sees(".empty", u.in("No image has these words", "没有包含这些词"))
			u.enter("#search", words)
			u.listsFirst(secret)
			u.count(cards, 1)
		}
		u.sees(".answers pre", "the port is 5432")
		u.confirm(".forget")
		u.count(cards, 0)
		u.until("document.activeElement.id === 'search'")
		if file := testenv.FileHolding(t, filepath.Join(u.home, "dsh-vision"), "Hunter2Secret", "the port is 5432"); file != "" {
			t.Errorf("%s still holds what was forgotten", file)
		}

		u.enter("#search", " ")
		u.listsFirst(many[3])
		u.confirm("#forget-all")
		u.sees(".empty", u.in("No images yet", "还没有图片"))
	})
}

func TestConsoleShowsAndCancelsWork(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, language string) {
		vision := fake.NewVision(t, "openai")
		vision.Always(fake.Answer{Hang: true})
		u := newConsoleUser(t, language, "describers:\n"+consoleDescriber("eye", vision))
		shot, told := testenv.PNG(1, 48), make(chan string, 1)
		go func() {
			_, text := u.proxy(shot)
			told <- text
		}()
		u.sees("nav .badge", "1")
		u.open("activity")
		u.sees(".work li", u.in("eye is reading it", "eye 正在识别"))
		u.until(`/[1-9]\d* (s|秒)/.test(document.querySelector(".work .clock").innerText)`)
		u.count(cards, 0)

		u.click(".work .cancel")
		if text := <-told; !strings.Contains(text, "the user cancelled its reading") {
			t.Errorf("the model was told %q", text)
		}
		<-vision.Requests()[0].Context.Done()
		u.count(".work li", 0)
		u.sees(cards, u.in("the user cancelled the reading", "已取消识别"))
		vision.Always(fake.Described("at last"))
		u.modelIsTold(shot, "at last")
		u.sees(cards, "at last")
	})
}

func TestConsoleReportsAFailureToDescribeAgain(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, language string) {
		testenv.Tool(t, "tesseract")
		vision := fake.NewVision(t, "openai")
		vision.Always(fake.Answer{Status: http.StatusUnauthorized, Message: "no such account"})
		u := newConsoleUser(t, language, "describers:\n"+consoleDescriber("eye", vision))
		u.modelIsTold(testenv.PNG(1, 48), "(OCR)")
		u.open("activity")
		u.confirm(".again")
		u.sees(".problem", u.in("describer eye failed: HTTP 401: no such account", "识图模型 eye 失败：HTTP 401：no such account"))
		u.until("document.getElementById('toast').innerText === ''")

		vision.Always(fake.Described("a second look"))
		u.confirm(".again")
		u.sees(cards+" pre", "a second look")
		u.count(cards+" .finding", 0)
	})
}

func TestConsoleShowsADifferencesAreasAndADocumentsPages(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, language string) {
		vision := fake.NewVision(t, "openai")
		u := newConsoleUser(t, language, "describers:\n"+consoleDescriber("eye", vision))
		before, after := orderScreens()
		u.proxy(before.PNG())
		u.proxy(before.PNG(), after.PNG())
		u.open("activity")
		u.listsFirst(after.PNG())
		u.sees(cards+":first-child .badge", u.in("Changes only", "仅变化部分"))
		u.marks(cards+":first-child", after.Rect.Size(), orderBadge)

		u.hand("paste", "after.png", after.PNG())
		u.click("#run")
		u.marks(firstCard, after.Rect.Size(), orderBadge)

		photo := func(size int) string { return fmt.Sprintf("%d 0 0 700 50 50 cm /Photo Do", size) }
		path := filepath.Join(t.TempDir(), "scan.pdf")
		pdf := testenv.PDF(photo(500), photo(400))
		if err := os.WriteFile(path, pdf, 0o600); err != nil {
			t.Fatal(err)
		}
		vision.Always(fake.Described("a scanned page"))
		if output, err := u.command("analyze", path).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		u.open("activity")
		u.listsFirst(pdf)
		u.count(cards, 3)
		u.click(".pages summary")
		u.count(".pages article", 2)
		u.sees(".pages article pre", "a scanned page")
	})
}

var (
	orderButton = image.Rect(400, 40, 540, 80)
	orderBadge  = image.Rect(100, 300, 160, 330)
)

// orderScreens returns a screen with a button, before and after a badge has appeared.
func orderScreens() (before, after testenv.Screen) {
	before = testenv.NewScreen(640, 400, 0xffffff)
	before.Write(30, 66, 20, 0x1f2328, "Order 1041")
	before.Fill(orderButton, 0x1f6feb)
	before.Write(438, 67, 20, 0xffffff, "Refund")
	after = before.Clone()
	after.Fill(orderBadge, 0xcf222e)
	return before, after
}
