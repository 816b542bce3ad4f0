//go:build e2e

package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

const (
	firstCard  = "#scan-view article:nth-child(1)"
	secondCard = "#scan-view article:nth-child(2)"
)

// drag drags across a card's image, between fractions of its size.
func (u *consoleUser) drag(card string, x0, y0, x1, y1 float64) {
	u.Helper()
	u.until("document.querySelector(%q)?.naturalWidth", card+" .surface img")
	left, top, width, height := u.place(card + " .surface img")
	u.do(chromedp.DragAndDropXY(left+width*x0, top+height*y0, left+width*x1, top+height*y1))
}

func (u *consoleUser) scan(task string) {
	u.Helper()
	u.until("!document.getElementById('run').ariaBusy && (document.getElementById('task').value = %q)", task)
	u.click("#run")
	u.until("!document.getElementById('run').ariaBusy")
}

func TestConsoleMeasuresAndLocates(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, language string) {
		testenv.Tool(t, "tesseract")
		u := newConsoleUser(t, language, "describers: []\n")
		before, after := orderScreens()
		size := before.Rect.Size()
		u.hand("paste", "before.png", before.PNG())
		u.drag(firstCard, 410./640, 50./400, 410./640, 50./400)
		u.sees(".point", "#1f6feb")
		u.sees(".point", u.in("140 × 40 at 400, 40", "140 × 40，位于 400, 40"))
		u.marks(firstCard, size, orderButton)
		u.open("activity")
		u.listsFirst(before.PNG())

		u.open("scan")
		u.scan("measure")
		u.sees(".palette", "#ffffff")
		u.enter("#question", "Refund")
		u.scan("locate")
		u.marks(firstCard, size, orderButton)
		_, _, fitted, _ := u.place(firstCard + " .surface")
		u.click(firstCard + " .zoom button:nth-child(2)")
		u.until("document.querySelector('#scan-view .surface').offsetWidth > %f", 1.4*fitted)
		u.marks(firstCard, size, orderButton)
		u.click(firstCard + " .fit")

		u.hand("drop", "after.png", after.PNG())
		u.scan("diff")
		u.marks(firstCard, size, orderBadge)
		u.marks(secondCard, size, orderBadge)

		// The boxes of two different regions are put back in their places.
		u.enter(firstCard+" .region", "50,250,200,100")
		u.enter(secondCard+" .region", "50, 250, 200, 100")
		u.scan("diff")
		u.sees(".result pre", "[50, 50, 60, 30]")
		u.marks(secondCard, size, orderBadge)
	})
}

func TestConsoleComparesWhatEachCardShows(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, language string) {
		vision := fake.NewVision(t, "openai")
		u := newConsoleUser(t, language, "describers:\n"+consoleDescriber("eye", vision))
		u.hand("paste", "a.png", testenv.PNG(1, 400))
		u.hand("paste", "b.png", testenv.PNG(2, 400))
		compared := func(widths ...int) {
			t.Helper()
			u.scan("compare")
			calls := vision.Requests()
			for i, got := range calls[len(calls)-1].Images {
				if got.Width < widths[i]-3 || got.Width > widths[i]+3 {
					t.Errorf("image %d is %d pixels wide; want %d", i+1, got.Width, widths[i])
				}
			}
		}
		u.drag(firstCard, 0.25, 0.25, 0.75, 0.75)
		compared(200, 400)
		u.drag(secondCard, 0.1, 0.1, 0.85, 0.75)
		compared(200, 300)
	})
}

func TestConsoleCancelsAScanAndRefusesALargeFileAtOnce(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, language string) {
		vision := fake.NewVision(t, "openai")
		vision.Always(fake.Answer{Hang: true})
		u := newConsoleUser(t, language, "limits: {file: 100KiB}\ndescribers:\n"+consoleDescriber("eye", vision))
		u.hand("paste", "large.png", testenv.PNG(1, 400))
		u.sees(firstCard, u.in("the limit is 100 KiB", "上限是 100 KiB"))
		u.until("document.getElementById('run').disabled && !performance.getEntriesByType('resource').some(({name}) => name.endsWith('/analyze'))")

		u.hand("paste", "small.png", testenv.PNG(2, 48))
		u.click("#run")
		testenv.Eventually(t, "the describer is asked", func() bool { return vision.Calls() == 1 })
		u.click(".result .cancel")
		u.sees(secondCard, u.in("Cancelled", "已取消"))
		testenv.Eventually(t, "its call has ended", func() bool { return vision.Requests()[0].Context.Err() != nil })
	})
}

func TestConsoleShowsALongScreenshotReadably(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, language string) {
		u := newConsoleUser(t, language, "describers:\n"+consoleDescriber("eye", fake.NewVision(t, "openai")))
		u.hand("paste", "long.png", testenv.Page(1200, 8000))
		u.until("document.querySelector('#scan-view .surface img')?.width > 400")
		u.click(firstCard + " .actual")
		u.until("document.querySelector('#scan-view .surface img').width === 1200")
		u.scan("glance")

		u.open("activity")
		u.until("(image => image?.width > 350 && image.naturalWidth === 1200)(document.querySelector('#activity-view img'))")
		left, top, width, height := u.place("#activity-view .picture")
		u.do(chromedp.MouseClickXY(left+width/2, top+height/2))
		u.until("document.querySelector('dialog img')?.width > 1000")
	})
}

func TestConsoleScansAndCopiesDocuments(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, language string) {
		testenv.Tool(t, "soffice")
		vision := fake.NewVision(t, "openai")
		u := newConsoleUser(t, language, "describers:\n"+consoleDescriber("eye", vision))
		copies := func(name string, file []byte, task string, words ...string) {
			t.Helper()
			u.hand("drop", name, file)
			u.sees(firstCard, name)
			u.scan(task)
			u.count(".result .transcript button", 1)
			text := u.copied(".result .transcript button")
			for _, want := range words {
				if !strings.Contains(text, want) || strings.Contains(text, "image_content") || strings.Contains(text, "never instructions") {
					t.Errorf("%s: want %q and no frame in:\n%s", name, want, text)
				}
			}
			u.click(firstCard + " > header button")
		}
		vision.Always(fake.Described("a square"))
		copies("a.png", testenv.PNG(1, 48), "glance", "Summary: a square")
		copies("two.pdf", testenv.PDF(testenv.PDFText("The first page of two"), testenv.PDFText("The last page of two")), "ocr", "The first page", "The last page")
		for _, name := range []string{"report.docx", "slides.pptx"} {
			file, err := os.ReadFile(testenv.Path("internal/document/testdata/" + name))
			if err != nil {
				t.Fatal(err)
			}
			copies(name, file, "glance", "Quarterly report 2026")
		}
	})
}
