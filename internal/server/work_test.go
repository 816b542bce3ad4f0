package server

import (
	"net/http"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

// scannedPDF has two pages that must be looked at.
func scannedPDF() []byte {
	return testenv.PDF("500 0 0 700 50 50 cm /Photo Do", "400 0 0 700 50 50 cm /Photo Do")
}

func TestCancellingEndsACallAndStoresNothing(t *testing.T) {
	for name, c := range map[string]struct {
		yaml   string
		file   []byte
		calls  int
		status int
	}{
		"an image":          {twoDescribers, newImage(), 1, http.StatusOK},
		"a long image":      {twoDescribers, testenv.Page(800, 3000), 2, http.StatusOK},
		"a document":        {twoDescribers, scannedPDF(), 2, http.StatusOK},
		"in specified mode": {specified, newImage(), 1, http.StatusBadRequest},
	} {
		t.Run(name, func(t *testing.T) {
			r, ended := start(t, c.yaml), make(chan reply)
			r.vision.Always(fake.Answer{Hang: true})
			go func() { ended <- r.post(chat(inline(c.file))) }()
			testenv.Eventually(t, "the describer is asked", func() bool { return r.vision.Calls() >= c.calls })
			if work := r.get("work").Get("work"); work.Get("0.id").Str != idOf(c.file) || work.Get("0.route").Str != "default" || !work.Get(`#(describer=="eyes")`).Exists() {
				t.Errorf("the work is %s", work)
			}

			r.do(http.MethodDelete, api+"work/"+idOf(c.file), "")
			if got := <-ended; got.status == http.StatusOK && c.status == http.StatusOK {
				r.wantAll(r.last().Text, "the user cancelled")
			} else {
				r.wantRefusal(got, c.status, "the user cancelled")
			}
			for _, call := range r.vision.Requests() {
				<-call.Context.Done()
			}
			r.wantRefusal(r.do(http.MethodDelete, api+"work/"+idOf(c.file), ""), http.StatusNotFound, "not being read")
			if route := r.get("routes").Get("routes.0"); route.Get("state").Str != "ready" || route.Get("faults").Exists() || r.backup.Calls() > 0 {
				t.Errorf("a cancelled call counted as a failure: %s", route)
			}

			r.vision.Always(fake.Answer{})
			r.wantAll(r.told(chat(inline(c.file))), describedAs)
		})
	}
}
