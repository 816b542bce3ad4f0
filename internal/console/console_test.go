package console

import (
	"bytes"
	"fmt"
	"image"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"golang.org/x/image/tiff"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

func TestEveryReplyIsSealed(t *testing.T) {
	r := newRig(t, oneDescriber)
	for path, want := range map[string]string{
		"": "200 text/html", "js/main.js": "200 text/javascript", "css/base.css": "200 text/css", "api/activity": "200 application/json",
		"js/": "404 application/json", "api/images/x": "400 application/json",
	} {
		response := r.send("GET", path, "")
		header := response.Header()
		if got := fmt.Sprint(response.Code, " ", header.Get("Content-Type")); !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %s; want %s", path, got, want)
		}
		if !strings.HasPrefix(header.Get("Content-Security-Policy"), "default-src 'none'") || header.Get("X-Content-Type-Options") != "nosniff" ||
			header.Get("X-Frame-Options") != "DENY" || header.Get("Cross-Origin-Resource-Policy") != "same-origin" || header.Get("Cache-Control") != "no-store" {
			t.Errorf("%q has the headers %v", path, header)
		}
	}
}

func TestAnalyze(t *testing.T) {
	r := newRig(t, oneDescriber+"limits: {body: 100kB}\n")
	result := r.want(http.StatusOK, "POST", "analyze", encoded(object{"images": [][]byte{testenv.PNG(1, 64)}, "question": "Why?", "describer": "a"})).Get("results.0")
	if !strings.Contains(result.Get("content").Str, "fake description") || !strings.Contains(r.a.Requests()[0].Prompt, "Why?") {
		t.Errorf("got %s", result)
	}
	byID := encoded(object{"images": []string{result.Get("images.0").Str}, "task": "ocr", "describer": "a"})
	r.a.Always(fake.Answer{Status: http.StatusUnauthorized})
	r.want(http.StatusBadGateway, "POST", "analyze", byID)
	for _, body := range []string{"", "{}", `{"images":[1]}`, `{"images":[null]}`, `{"images":["?"]}`, `{"images":[""]}`, `{"image":"x"}`} {
		r.want(http.StatusBadRequest, "POST", "analyze", body)
	}
	r.want(http.StatusRequestEntityTooLarge, "POST", "analyze", encoded(object{"images": [][]byte{testenv.PNG(1, 300)}}))
}

func TestAnalyzeReportsEachPage(t *testing.T) {
	const page = "<</Type/Page/Parent 2 0 R/MediaBox[0 0 %d 100]>>"
	pdf := fmt.Sprintf("%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R 4 0 R]/Count 2>>endobj\n"+
		"3 0 obj"+page+"endobj\n4 0 obj"+page+"endobj\ntrailer<</Root 1 0 R>>", 100, 120)
	r, response := newRig(t, oneDescriber), httptest.NewRecorder()
	request := httptest.NewRequest(http.MethodPost, AnalyzePath, strings.NewReader(encoded(object{"images": [][]byte{[]byte(pdf)}, "pages": "1-2"})))
	request.Header.Set("Accept", linesType)
	r.handler.ServeHTTP(response, request)
	if lines := response.Body.String(); !strings.Contains(lines, `{"done":2,"total":2}`+"\n"+`{"results":[`) {
		t.Errorf("got:\n%s", lines)
	}
	r.want(http.StatusUnsupportedMediaType, "GET", "images/"+describe.NewImage([]byte(pdf)).ID(), "")
}

func TestActivityAnswersOnlyWithNews(t *testing.T) {
	r := newRig(t, oneDescriber)
	outcome := r.pass(testenv.PNG(1, 64))
	first := r.want(http.StatusOK, "GET", "activity", "")
	if first.Get("images.0.text").Str != outcome.Body || first.Get("images.0.describer").Str != "a" {
		t.Errorf("got %s", first)
	}
	again := "activity?cursor=" + first.Get("cursor").Str
	r.want(http.StatusNoContent, "GET", again, "")

	r.a.Always(fake.Answer{Status: http.StatusUnauthorized})
	r.want(http.StatusBadGateway, "POST", "images/"+outcome.ID+"/describe", "")
	if r.pass(testenv.PNG(1, 64)).Body != outcome.Body {
		t.Error("a failed try took the old text away")
	}
	r.want(http.StatusBadRequest, "DELETE", "images/img_", "")
	r.want(http.StatusNoContent, "DELETE", "images/"+outcome.ID, "")
	r.want(http.StatusNotFound, "GET", "images/"+outcome.ID, "")
	if left := r.want(http.StatusOK, "GET", again, "").Get("images.#").Int(); left != 0 {
		t.Errorf("%d images are left", left)
	}
}

func TestAThumbnailIsASmallPNGOrJPEG(t *testing.T) {
	r := newRig(t, oneDescriber)
	var scan bytes.Buffer
	if err := tiff.Encode(&scan, image.NewGray(image.Rect(0, 0, 1600, 1200)), nil); err != nil {
		t.Fatal(err)
	}
	response := r.send("GET", "api/images/"+r.pass(scan.Bytes()).ID, "")
	size, format, err := image.DecodeConfig(response.Body)
	if err != nil || size.Width != thumbnailEdge || response.Header().Get("Content-Type") != "image/"+format || format == "tiff" {
		t.Errorf("got a %s of %dx%d, %v", format, size.Width, size.Height, err)
	}
}

func TestStoppingEndsAWaitingTest(t *testing.T) {
	r := newRig(t, oneDescriber)
	r.a.Always(fake.Answer{Hang: true})
	ended := make(chan *httptest.ResponseRecorder)
	go func() { ended <- r.send("POST", "api/test", `{"name":"a"}`) }()
	testenv.Eventually(t, "the describer is asked", func() bool { return r.a.Calls() > 0 })
	close(r.stopping)
	if response := <-ended; response.Code != http.StatusServiceUnavailable {
		t.Errorf("got %d %s", response.Code, response.Body)
	}
}
