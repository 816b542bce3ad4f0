package server

import (
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/sjson"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe"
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
	if r.told(body, "Session_id", "two") == first {
		t.Error("another conversation got the old picture")
	}
}

// conversation returns a request of turns that each ask about an address, between some replies.
func conversation(address string, replies ...string) string {
	ask := object{"role": "user", "content": []object{{"type": "text", "text": "Look"}, byURL(address)}}
	messages := []object{ask}
	for _, reply := range replies {
		messages = append(messages, object{"role": "assistant", "content": reply}, ask)
	}
	return toJSON(object{"model": "blind", "messages": messages})
}

var descriptionNumber = regexp.MustCompile(describedAs + ` (\d+)`)

// wantPictures checks which of the site's pictures each image of a request reads as.
func (r *rig) wantPictures(want, body string, headers ...string) {
	r.Helper()
	var got []string
	for _, found := range descriptionNumber.FindAllStringSubmatch(r.told(body, headers...), -1) {
		got = append(got, found[1])
	}
	if strings.Join(got, " ") != want {
		r.Errorf("got the pictures %v, want %s", got, want)
	}
}

func TestAURLInTheNewestTurnIsFetchedAgain(t *testing.T) {
	for _, headers := range [][]string{nil, {"Session_id", "one"}} {
		address, fetches := site(t)
		r := start(t, allowing(address))
		r.wantPictures("1", conversation(address), headers...)
		r.wantPictures("1 2", conversation(address, "ok"), headers...)
		r.restart()
		r.wantPictures("1 2 3", conversation(address, "ok", "ok"), headers...)

		// A tool loop adds turns, and no image.
		loop := conversation(address, "ok", "ok")
		for range 2 {
			loop, _ = sjson.Set(loop, "messages.-1", object{"role": "assistant", "tool_calls": []object{{"id": "c"}}})
			loop, _ = sjson.Set(loop, "messages.-1", object{"role": "tool", "content": "done"})
			r.wantPictures("1 2 3", loop, headers...)
		}
		if fetches.Load() != 3 {
			t.Errorf("%d fetches", fetches.Load())
		}
	}
}

func TestConversationsThatBeginAlikeKeepTheirOwnPictures(t *testing.T) {
	address, _ := site(t)
	r := start(t, allowing(address))
	r.wantPictures("1", conversation(address))
	r.wantPictures("1 2", conversation(address, "A cat."))
	r.wantPictures("3", conversation(address))
	r.wantPictures("3 4", conversation(address, "A dog."))
	r.wantPictures("1 2 5", conversation(address, "A cat.", "A bird."))
}

func TestAURLHeldByAnOlderStoreKeepsItsText(t *testing.T) {
	address, fetches := site(t)
	r, image := start(t, allowing(address)), newImage()
	r.wantPictures("1", chat(inline(image)))
	name := describe.Digest(fmt.Appendf(nil, "%q %q %q", "", describe.Digest([]byte("opening Look")), address))
	held := cache.BlobInfo{Name: name, Meta: describe.Digest(image), Expires: time.Now().Add(time.Hour)}
	r.check(r.app.Cache.Bucket("urls", math.MaxInt64).Put(t.Context(), cache.Fence{}, held, nil))
	r.wantPictures("1 2", conversation(address, "ok"))
	if fetches.Load() != 1 {
		t.Errorf("%d fetches", fetches.Load())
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
	first := r.told(body, "Session_id", "one")
	if r.configure(allowing(address)); r.told(body, "Session_id", "one") != first || fetches.Load() != 1 {
		t.Errorf("%d fetches", fetches.Load())
	}
	r.forget(cache.EveryImage)
	r.wantAll(r.told(body, "Session_id", "one"), describedAs+" 2")
}
