package server

import (
	"net/http"
	"net/url"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

const api = "/_vision/api/"

func (r *rig) get(path string) gjson.Result {
	r.Helper()
	got := r.do(http.MethodGet, api+path, "")
	if got.status != http.StatusOK {
		r.Fatalf("GET %s: %d %s", path, got.status, got.body)
	}
	return gjson.Parse(got.body)
}

// wantListed follows the pages of a search, or with no words, of the whole history.
func (r *rig) wantListed(words string, files ...[]byte) {
	r.Helper()
	var got, want []string
	for query := (url.Values{"q": {words}, "limit": {"25"}}); ; {
		page := r.get("activity?" + query.Encode())
		for _, id := range page.Get("images.#.id").Array() {
			got = append(got, id.Str)
		}
		if !page.Get("next").Exists() {
			break
		}
		query.Set("after", page.Get("next").Str)
	}
	for _, file := range files {
		want = append(want, idOf(file))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		r.Errorf("listed for %q:\n%s", words, diff)
	}
}

func onEachStore(t *testing.T, test func(t *testing.T, store string)) {
	t.Run("sqlite", func(t *testing.T) { test(t, "") })
	t.Run("redis", func(t *testing.T) { test(t, "store: "+testenv.StartRedis(t).URL+"\n") })
}

func TestTheHistoryHasEveryImageNewestFirst(t *testing.T) {
	onEachStore(t, func(t *testing.T, store string) {
		r := start(t, oneDescriber+store)
		var files [][]byte
		var parts []object
		for range 60 {
			files = slices.Insert(files, 0, newImage())
			parts = append(parts, inline(files[0]))
		}
		r.told(chat(parts...))
		r.restart()
		r.wantListed("", files...)
		if listed := r.get("activity").Get("images.#").Int(); listed != 60 {
			t.Errorf("%d images are on the first page", listed)
		}

		old, measured, asked := files[59], newImage(), newImage()
		r.told(chat(inline(old)))
		r.result("colour", object{"task": "measure", "region": "1,1"}, measured)
		r.vision.Always(fake.Described("Größe 报错: NullPointerException"))
		r.query(object{"question": "Why?"}, asked)
		r.restart()
		r.wantListed("", slices.Concat([][]byte{asked, measured, old}, files[:59])...)
		for _, words := range []string{"pointerexc", "报错", "错", "GRÖSSE null", idOf(asked)} {
			r.wantListed(words, asked)
		}
		r.wantListed("instructions") // only the frames have it
		if images := r.get("activity?limit=3").Get("images"); images.Get("#.method").Raw != `["none","none","model"]` || !images.Get("0.answers.0.question").Bool() || !images.Get("2.cached").Bool() {
			t.Errorf("got %s", images)
		}

		r.do(http.MethodDelete, api+"images/"+idOf(measured), "")
		r.wantListed("", slices.Concat([][]byte{asked, old}, files[:59])...)
		r.do(http.MethodDelete, api+"images", "")
		r.restart()
		r.wantListed("")
	})
}

func TestTheHistoryShowsWhatWasLastServed(t *testing.T) {
	onEachStore(t, func(t *testing.T, store string) {
		r, file := start(t, specified+store), newImage()
		shows := func(want string) {
			t.Helper()
			if got := r.get("activity").Get("images.0.[method,describer,failures.0.describer,answers.#]").Raw; got != want {
				t.Errorf("got %s; want %s", got, want)
			}
		}
		r.told(chat(inline(file)))
		shows(`["model","eyes"]`)

		r.configure(twoDescribers + store + "mode: specified\nmodel: backup\n")
		r.backup.Always(fake.Answer{Status: http.StatusUnauthorized})
		r.post(chat(inline(file)))
		r.restart()
		shows(`["failed","backup",1]`)

		r.backup.Always(fake.Answer{})
		r.do(http.MethodPost, api+"images/"+idOf(file)+"/describe", "")
		r.query(object{"question": "Why?"}, file)
		shows(`["model","backup",1]`)
	})
}

func TestADocumentsOtherPagesStayListedWhenOneIsForgotten(t *testing.T) {
	onEachStore(t, func(t *testing.T, store string) {
		r, pdf := start(t, oneDescriber+store), scannedPDF()
		r.told(chat(inline(pdf)))
		r.wantListed("", pdf)
		pages := r.get("activity").Get("images.0.pages").Array()
		r.wantAll(r.get("activity/"+pages[1].Str).Get("text").Str, describedAs)
		r.forget(pages[0].Str)
		if left := r.get("activity").Get("images.#.[text,pages]").Raw; left != `[["",[`+pages[1].Raw+`]]]` {
			t.Errorf("left: %s", left)
		}
		r.forget(idOf(pdf))
		r.wantListed("")
		r.wantListed(describedAs)
	})
}

func TestBadHistoryQueriesAreRefused(t *testing.T) {
	r := start(t, oneDescriber)
	r.wantRefusal(r.do(http.MethodGet, api+"activity?after=junk", ""), http.StatusBadRequest, "first page")
	r.wantRefusal(r.do(http.MethodGet, api+"activity?limit=201", ""), http.StatusBadRequest, "from 1 to 200")
	r.told(chat(inline(newImage())))
	if got := r.do(http.MethodDelete, api+"images/", ""); got.status == http.StatusNoContent || r.get("activity").Get("images.#").Int() != 1 {
		t.Errorf("an empty id forgot everything: %d", got.status)
	}
}
