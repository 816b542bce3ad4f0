package server

import (
	"bytes"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

func (r *rig) upload(path, filename string, data []byte, headers ...string) reply {
	return r.uploadFor(7*24*time.Hour, path, filename, data, headers...)
}

func (r *rig) uploadFor(life time.Duration, path, filename string, data []byte, headers ...string) reply {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for _, field := range [][2]string{{"purpose", "user_data"}, {"expires_after[anchor]", "created_at"}, {"expires_after[seconds]", fmt.Sprint(int(life.Seconds()))}} {
		r.check(form.WriteField(field[0], field[1]))
	}
	file, _ := form.CreateFormFile("file", filename)
	_, _ = file.Write(data)
	r.check(form.Close())
	return r.do("POST", path, body.String(), append(headers, "Content-Type", form.FormDataContentType())...)
}

func (r *rig) uploaded(data []byte, headers ...string) string {
	return gjson.Get(r.upload("/files", "a.png", data, headers...).body, "id").Str
}

func byID(id string) object { return object{"type": "file", "file_id": id} }

var asDSH = []string{"User-Agent", "deepseek-harness/0.1.1-rc.2"}

func TestAnUploadStaysHereAndReadsAsItDoesInline(t *testing.T) {
	r, image := start(t, oneDescriber+"originals: {keep: false}\n"), newImage()
	id, second := r.uploaded(image), r.uploaded(image)
	if r.provider.Calls() > 0 {
		t.Error("the upload reached the provider")
	}
	r.restart()
	if r.told(chat(byID(id))) != r.told(chat(inline(image))) {
		t.Error("the texts differ")
	}
	r.wantCalls(1, 0)

	if got := r.do("GET", "/v1/files/"+id+"/content", ""); got.body != string(image) || strings.HasPrefix(got.header.Get("Content-Type"), "image/") {
		t.Errorf("the content came back as %s", got.header.Get("Content-Type"))
	}
	r.wantAll(r.do("DELETE", "/files/"+id, "").body, `"deleted":true`, id)
	r.wantRefusal(r.do("GET", "/files/"+id, ""), 404, id)
	r.wantRefusal(r.post(chat(byID(id))), 400, id)
	r.told(chat(byID(second)))
}

func TestABadUploadIsRefusedWithItsCause(t *testing.T) {
	r := start(t, "limits: {file: 1KB}\n")
	r.wantRefusal(r.uploadFor(0, "/files", "a.png", newImage()), 400, "expires_after[seconds]")
	r.wantRefusal(r.upload("/files", "a.png", newImage()), 413, "limits.file")
	cutShort := "--b\r\nContent-Disposition: form-data; name=file; filename=a.png\r\n\r\n" + string(newImage())
	r.wantRefusal(r.do("POST", "/files", cutShort, "Content-Type", "multipart/form-data; boundary=b"), 400, "whole multipart form")
	if r.provider.Calls() > 0 {
		t.Error("an upload reached the provider")
	}
}

func TestUploadsInTheMessagesForm(t *testing.T) {
	r, image, version := start(t, oneDescriber), newImage(), []string{"Anthropic-Version", "2023-06-01"}
	file := gjson.Parse(r.upload("/anthropic/v1/files", "截图.png", image, version...).body)
	if _, err := time.Parse(time.RFC3339, file.Get("created_at").Str); err != nil || file.Get("type").Str != "file" ||
		file.Get("mime_type").Str != "image/png" || file.Get("size_bytes").Int() != int64(len(image)) || file.Get("filename").Str != "截图.png" {
		t.Errorf("got %s", file.Raw)
	}
	const body = `{"model":%q,"max_tokens":9,"messages":[{"role":"user","content":[{"type":"image","source":{"type":"file","file_id":%q}}]}]}`
	r.do("POST", "/anthropic/v1/messages", fmt.Sprintf(body, "blind", file.Get("id").Str), version...)
	r.wantAll(r.last().Text, describedAs)
	r.do("POST", "/anthropic/v1/messages", fmt.Sprintf(body, "seer", file.Get("id").Str), version...)
	r.wantAll(string(r.last().Body), encoded(image))
	r.wantAll(r.do("DELETE", "/anthropic/v1/files/"+file.Get("id").Str, "", version...).body, "file_deleted")
}

func TestOtherUploadsAndIDsAreTheProviders(t *testing.T) {
	r, batch := start(t, oneDescriber+"limits: {body: 100KB}\n"), bytes.Repeat([]byte("{\"a\":1}\n"), 300_000)
	if r.upload("/v1/files", "batch.jsonl", batch); !bytes.Contains(r.last().Body, batch) {
		t.Error("the upload did not arrive whole")
	}
	for _, body := range []string{chat(object{"type": "file", "file": object{"file_id": "file-pdf"}}), chatTo("seer", byID("file-theirs"))} {
		if r.post(body, asDSH...); string(r.last().Body) != body {
			t.Errorf("it became %s", r.last().Body)
		}
	}
}

func TestDSHIsToldOfEveryLostID(t *testing.T) {
	r := start(t, oneDescriber)
	kept, lost := r.uploaded(newImage()), "file-dshv-"+strings.Repeat("0", 64)+"-aaaaaaaa"
	got := r.post(chat(byID(lost), byID(kept), byID("file-from-before-setup")), asDSH...)
	r.wantRefusal(got, 400, "file "+lost+" not found", "file file-from-before-setup not found")
	r.wantNone(got.body, kept)
	r.wantAll(got.body, `"code":"file_not_found"`, `"type":"invalid_request_error"`)
	r.wantRefusal(r.post(chatTo("seer", byID(lost))), 400, lost)
	r.wantCalls(0, 0)
}

func TestAModelThatSeesGetsUploadsOnlyPastTheProvidersLimit(t *testing.T) {
	var relayed atomic.Int32
	r := start(t, "routes: {default: {upstream: $PROVIDER, sees: [seer], requestLimit: 25KB}}", func(r *rig) {
		provider, _ := url.Parse(r.provider.URL)
		behind(func(w http.ResponseWriter, request *http.Request) {
			if request.URL.Path != "/base/v1/files" {
				httputil.NewSingleHostReverseProxy(provider).ServeHTTP(w, request)
				return
			}
			file, _, err := request.FormFile("file")
			if err != nil || request.FormValue("purpose") != "user_data" || request.Header.Get("Authorization") != "Bearer callers-key" {
				http.Error(w, "a bad upload", http.StatusBadRequest)
				return
			}
			data, _ := io.ReadAll(file)
			fmt.Fprintf(w, `{"id":"theirs-%d-%d"}`, relayed.Add(1), len(data))
		})(r)
	})
	images := [][]byte{newImage(), newImage(), newImage()}
	parts := []object{byID(r.uploaded(images[0])), byID(r.uploaded(images[1])), byID(r.uploaded(images[2]))}
	r.told(chatTo("seer", parts[:2]...))
	r.wantAll(string(r.last().Body), encoded(images[0]), encoded(images[1]))
	for range 2 {
		r.told(chatTo("seer", parts...))
		r.wantAll(string(r.last().Body), fmt.Sprintf("theirs-1-%d", len(images[0])), encoded(images[1]), encoded(images[2]))
	}
	if relayed.Load() != 1 || len(r.last().Body) > 25_000 {
		t.Errorf("%d uploads, and a body of %d bytes", relayed.Load(), len(r.last().Body))
	}
}
