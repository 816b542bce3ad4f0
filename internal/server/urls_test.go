package server

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/dsh-vision/dsh-vision/cache"
)

// site serves a new image on every request, and redirects /to?ADDRESS.
func site(t *testing.T) (address string, fetches *atomic.Int32) {
	fetches = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fetches.Add(1)
		switch {
		case r.Header.Get("Authorization") != "":
			t.Error("the caller's key reached the site")
		case r.URL.Path == "/to":
			http.Redirect(w, r, r.URL.RawQuery, http.StatusFound)
		case r.URL.Path == "/table.csv":
			_, _ = w.Write([]byte("a,b\n1,2\n"))
		case r.URL.Path == "/gone":
			http.NotFound(w, r)
		default:
			_, _ = w.Write(newImage())
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, fetches
}

func allowing(address string) string {
	return oneDescriber + "fetch: {allowHosts: ['" + strings.TrimPrefix(address, "http://") + "']}\n"
}

func TestAURLKeepsItsTextWithinAConversation(t *testing.T) {
	address, fetches := site(t)
	r, body := start(t, allowing(address)), chat(byURL(address+"/a.png"))
	first := r.told(body, "Session_id", "one")
	r.wantAll(first, describedAs)
	r.wantNone(string(r.vision.Requests()[0].Body), address)
	if r.restart(); r.told(body, "Session_id", "one") != first || fetches.Load() != 1 {
		t.Errorf("the same conversation fetched %d times", fetches.Load())
	}

	r.told(body, "Session_id", "two")
	r.told(body)
	r.told(body)
	r.told(strings.Replace(body, "private", "other", 1))
	if fetches.Load() != 4 {
		t.Errorf("four conversations fetched %d times", fetches.Load())
	}
}

func TestPrivateAddressesAreRefusedAfterRedirectsToo(t *testing.T) {
	allowed, _ := site(t)
	private, fetches := site(t)
	r := start(t, allowing(allowed))
	for _, address := range []string{private, strings.Replace(private, "127.0.0.1", "localhost", 1), allowed + "/to?" + private} {
		r.wantAll(r.told(chat(byURL(address))), "fetch.allowHosts")
	}
	if fetches.Load() > 0 {
		t.Error("the private site was reached")
	}
}

func TestAURLThatFailsIsAConstantNote(t *testing.T) {
	address, fetches := site(t)
	r, body := start(t, allowing(address)+"limits: {file: 1KB}\n"), chat(byURL(address+"/gone?signature=secret"))
	if note := r.told(body); !strings.Contains(note, "could not be fetched") || r.told(body) != note || fetches.Load() != 1 {
		t.Errorf("%d fetches for: %s", fetches.Load(), note)
	}
	r.wantNone(r.log.String(), "secret")
	r.wantAll(r.told(chat(byURL(address))), "limits.file")
}

func TestAURLOfAnotherKindOfFileIsLeftToTheProvider(t *testing.T) {
	address, _ := site(t)
	r := start(t, allowing(address))
	body := `{"model":"m","input":[{"role":"user","content":[{"type":"input_file","file_url":"` + address + `/table.csv"}]}]}`
	if r.do("POST", "/v1/responses", body); string(r.last().Body) != body {
		t.Errorf("it became %s", r.last().Body)
	}
	r.wantAll(r.told(chat(byURL(address+"/table.csv"))), "neither an image nor a PDF")
}

func TestAURLIsFetchedAgainOnlyOnceItsImageIsForgotten(t *testing.T) {
	address, fetches := site(t)
	r, body := start(t, allowing(address)+"originals: {keep: false}\n"), chat(byURL(address))
	first := r.told(body)
	if r.configure(allowing(address)); r.told(body) != first || fetches.Load() != 1 {
		t.Errorf("%d fetches", fetches.Load())
	}
	r.forget(cache.EveryImage)
	r.wantAll(r.told(body), describedAs+" 2")
}
