package main

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

// wantNoTrace checks that no file in the state folder holds any of some texts, or the digits of an id.
func (m *machine) wantNoTrace(texts ...string) {
	m.Helper()
	for _, text := range texts {
		if file := testenv.FileHolding(m, filepath.Join(m.home, "dsh-vision"), strings.TrimPrefix(text, "img_")); file != "" {
			m.Errorf("%s holds %.40q", file, text)
		}
	}
}

func TestClearingAnUnknownIDIsAnError(t *testing.T) {
	newMachine(t, "").refuses("no image has the id img_0000000000000000", "cache", "clear", "img_0000000000000000")
}

func TestClearingEndsAServersCall(t *testing.T) {
	eachStore(t, func(m *machine) {
		image := testenv.PNG(1, 64)
		id := describe.NewImage(image).ID()
		server := m.serve()
		m.vision.Always(fake.Answer{Hang: true})
		replied := make(chan error)
		go func() {
			_, err := send(http.DefaultClient, server.URL, history(image))
			replied <- err
		}()
		testenv.Eventually(m, "the call is made", func() bool { return m.vision.Calls() == 1 })

		m.prints("", "cache", "clear", id)
		if err := <-replied; err != nil || !strings.Contains(m.provider.Requests()[0].Text, "forgotten") {
			m.Errorf("the request ended with %v", err)
		}
		m.prints("described  0\noriginals  0,", "cache", "stats")
		m.wantNoTrace(id, string(image[1000:1032]))
	})
}

func TestTheLogHoldsNothingThatForgettingShouldRemove(t *testing.T) {
	m, image := newMachine(t, "ocr: {engine: tesseract, languages: [none]}"), testenv.PNG(1, 64)
	m.vision.Respond(func(call fake.Call) fake.Answer {
		if call.Images[0].Width != 64 {
			return fake.Described(chain.SampleText)
		}
		return fake.Answer{Text: "I can't help with that. It is Li Wei's passport."}
	})
	server := m.serve()
	m.forwarded(server, history(image))
	m.configure("mode: specified\nmodel: eyes")
	testenv.Eventually(t, "the mode is specified", func() bool { return strings.Contains(server.Output.String(), "new settings") })
	_, err := send(http.DefaultClient, server.URL, history(image))
	testenv.Eventually(t, "it is logged", func() bool { return strings.Contains(server.Output.String(), "status=400") })
	log := server.Output.String()
	if err == nil || !strings.Contains(err.Error(), "passport") || strings.Contains(log, "passport") || strings.Contains(log, "img_") {
		t.Errorf("the request got %v, and the log has:\n%s", err, log)
	}
}

func TestPagesAndTheirDocumentAreForgottenTogether(t *testing.T) {
	m := newMachine(t, "")
	pdf := testenv.PDF(testenv.PDFText("Quarterly report"), scannedPage, "300 0 0 400 50 50 cm /Photo Do")
	file, id := m.file("a.pdf", pdf), describe.NewImage(pdf).ID()
	pagesOf := func(printed string) (ids []string) {
		for _, found := range regexp.MustCompile(`as an image, (\w+)`).FindAllStringSubmatch(printed, -1) {
			ids = append(ids, found[1])
		}
		return ids
	}
	pages := pagesOf(m.prints("", "analyze", file))
	m.prints("fake description 3", "analyze", "--instructions", "Why?", "--pages", "1", "--region", "0,0,1,1", file)

	// A page takes the document's text and file with it, and leaves the other pages.
	m.prints("", "cache", "clear", pages[0])
	m.wantNoTrace(pages[0], "Quarterly")
	m.prints("fake description", "analyze", pages[1])

	m.prints("", "cache", "clear", id)
	m.wantNoTrace(id, pages[1], "fake description")
	m.prints("described  0\noriginals  0,", "cache", "stats")
}

func TestClearingRemovesADamagedStoreToo(t *testing.T) {
	m, image := newMachine(t, ""), testenv.PNG(1, 64)
	m.prints("", "analyze", m.file("a.png", image))
	m.file("dsh-vision/store.db", []byte("not a database "+m.read("dsh-vision/store.db")))
	m.prints("", "cache", "clear")
	m.wantNoTrace("fake description", string(image[1000:1032]))
}

func TestAServerStartsWithAStoreThatCannotBeWritten(t *testing.T) {
	m, body := newMachine(t, ""), history(testenv.PNG(1, 64))
	m.file("dsh-vision/store.db/in-the-way", nil)
	server := m.serve()
	first := m.forwarded(server, body).Text
	if m.forwarded(server, body).Text != first || !strings.Contains(server.Output.String(), "can be written to") {
		t.Errorf("the text changed, or the log names no remedy:\n%s", server.Output.String())
	}

	if err := os.RemoveAll(filepath.Join(m.home, "dsh-vision", "store.db")); err != nil {
		t.Fatal(err)
	}
	testenv.Eventually(t, "the store works", func() bool { return strings.Contains(server.Output.String(), "works again") })
	server.Kill()
	if m.forwarded(m.serve(), body).Text != first {
		t.Error("the text was lost")
	}
	m.wantCalls(1)
}
