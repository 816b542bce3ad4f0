package server

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

// behind puts a handler in the provider's place.
func behind(handler http.HandlerFunc) func(*rig) {
	return func(r *rig) {
		upstream := httptest.NewServer(handler)
		r.Cleanup(upstream.Close)
		r.upstream = upstream.URL + "/base"
	}
}

func TestEverythingElsePassesThrough(t *testing.T) {
	r := start(t, "routes: {default: {upstream: $PROVIDER}, other: {upstream: $PROVIDER}}", behind(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		w.Header().Set("X-Theirs", "kept")
		w.WriteHeader(http.StatusTeapot)
		fmt.Fprint(w, request.Method, " ", request.RequestURI, " ", request.Header.Get("Authorization"), " ", string(body))
	}))
	const odd = `{ "z":1.50, "model":"m", "messages":[{"reasoning_content":"\u0041","content":"hi"}] }`
	for _, test := range []struct{ method, path, body, want string }{
		{"POST", "//chat/completions?a=%zz;b", odd, "/base/chat/completions?a=%zz;b"},
		{"PUT", "/r/other/v1/a%2Fb", "not JSON", "/base/v1/a%2Fb"},
		{"POST", "/v1/embeddings", "{", "/base/v1/embeddings"},
		{"GET", "/v1/files/file-theirs", "", "/base/v1/files/file-theirs"},
	} {
		got := r.do(test.method, test.path, test.body)
		if want := test.method + " " + test.want + " Bearer callers-key " + test.body; got.status != http.StatusTeapot || got.header.Get("X-Theirs") != "kept" || got.body != want {
			t.Errorf("got %d %s\nwant %s", got.status, got.body, want)
		}
	}
	r.wantRefusal(r.do("GET", "/r/absent/v1/models", ""), 404, "routes")
}

func TestRepliesStreamAndBreakAsTheyCome(t *testing.T) {
	heard := make(chan struct{})
	r := start(t, "limits: {stall: 1s}\n", behind(func(w http.ResponseWriter, request *http.Request) {
		_, _ = io.Copy(io.Discard, request.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		w.(http.Flusher).Flush()
		<-heard
		for _, event := range []string{"first", "second"} {
			fmt.Fprintln(w, event)
			w.(http.Flusher).Flush()
			<-heard
			time.Sleep(1200 * time.Millisecond) // a pause in the reply is not a stall of the client
		}
		panic(http.ErrAbortHandler)
	}))
	response, err := client.Do(r.request(t.Context(), "POST", chatPath, chat()))
	r.check(err)
	defer response.Body.Close()
	heard <- struct{}{} // the headers came with no event
	stream := bufio.NewReader(response.Body)
	for _, want := range []string{"first\n", "second\n"} {
		if got, err := stream.ReadString('\n'); got != want {
			t.Fatalf("got %q, %v", got, err)
		}
		heard <- struct{}{}
	}
	if _, err := io.ReadAll(stream); err == nil {
		t.Error("a reply that broke off was finished cleanly")
	}
}

func TestAReplyThatComesAllAtOnceKeepsItsEnding(t *testing.T) {
	const opening = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\nConnection: close\r\n\r\n5\r\nevent\r\n"
	for ending, want := range map[string]string{"0\r\n\r\n": "event <nil> ", "0\r\nCost: 7\r\n\r\n": "event <nil> 7", "": "event unexpected EOF "} {
		r := replying(t, opening+ending)
		response, err := client.Do(r.request(t.Context(), "POST", chatPath, chat()))
		r.check(err)
		body, err := io.ReadAll(response.Body)
		response.Body.Close()
		if got := fmt.Sprint(string(body), " ", err, " ", response.Trailer.Get("Cost")); got != want {
			t.Errorf("with the ending %q, got %q", ending, got)
		}
	}
}

// replying starts a rig whose provider answers with these bytes, in one write.
func replying(t *testing.T, raw string) *rig {
	return start(t, "", behind(func(w http.ResponseWriter, request *http.Request) {
		_, _ = io.Copy(io.Discard, request.Body)
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			fmt.Fprint(conn, raw)
			conn.Close()
		}
	}))
}

func TestAClientThatLeavesCancelsTheProviderButNotTheDescriber(t *testing.T) {
	r := start(t, oneDescriber)
	leave := func(body string, when func() bool) {
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			testenv.Eventually(t, "the call is made", when)
			cancel()
		}()
		if response, err := client.Do(r.request(ctx, "POST", chatPath, body)); err == nil {
			response.Body.Close()
			t.Fatal("the request was answered")
		}
	}
	r.provider.Always(fake.Turn{Hang: true})
	leave(chat(), func() bool { return r.provider.Calls() == 1 })
	<-r.last().Context.Done()

	r.provider.Always(fake.Turn{})
	release, body := hold(r.vision), chat(inline(newImage()))
	leave(body, func() bool { return r.vision.Calls() == 1 })
	release()
	r.wantAll(r.told(body), describedAs+" 1")
	r.wantCalls(1, 0)
}

func TestAnUnreachableProviderIsNamed(t *testing.T) {
	r := start(t, "", func(r *rig) { r.upstream = testenv.Nowhere })
	got := r.do("POST", "/v1beta/models/m:generateContent?key=gemini-secret", "{}")
	r.wantRefusal(got, 502, "127.0.0.1:1", "upstream")
	r.wantNone(got.body+r.log.String(), "gemini-secret")
}

func TestAnUpstreamThatLeadsBackHereIsRefused(t *testing.T) {
	r := start(t, "")
	r.upstream = r.url
	r.configure("")
	r.wantRefusal(r.post(chat()), http.StatusLoopDetected, "loop", "real address")
}

func TestInvalidJSONGetsItsProtocolsError(t *testing.T) {
	r := start(t, "")
	for path, shape := range map[string]string{chatPath: "error.code", "/v1/messages": "type", "/responses": "error.code", "/v1/models/m:countTokens": "error.status"} {
		got := r.do("POST", path, `{"messages":[`)
		if r.wantRefusal(got, 400, "not a valid JSON"); gjson.Get(got.body, shape).Str == "" {
			t.Errorf("%s: %s", path, got.body)
		}
	}
	if r.provider.Calls() > 0 {
		t.Error("the provider was called")
	}
}

func compressed(encoding, body string) string {
	var packed bytes.Buffer
	var writer io.WriteCloser = gzip.NewWriter(&packed)
	if encoding == "zstd" {
		writer, _ = zstd.NewWriter(&packed)
	}
	_, _ = io.WriteString(writer, body)
	writer.Close()
	return packed.String()
}

func TestCompressedAndChunkedBodies(t *testing.T) {
	r := start(t, oneDescriber)
	body := chat(inline(testenv.PNG(0, 200)))
	want := r.told(body)
	for _, encoding := range []string{"gzip", "zstd"} {
		if got := r.told(compressed(encoding, body), "Content-Encoding", encoding); got != want || r.last().Header.Get("Content-Encoding") != "" {
			t.Errorf("%s: told %s", encoding, got)
		}
		r.wantRefusal(r.post(compressed(encoding, body)[:200], "Content-Encoding", encoding), 400, "could not be read")
	}
	r.wantRefusal(r.post(body, "Content-Encoding", "br"), 415, "gzip or zstd")

	request := r.request(t.Context(), "POST", chatPath, body)
	request.ContentLength = -1
	response, err := client.Do(request)
	r.check(err)
	if response.Body.Close(); response.StatusCode != http.StatusOK || r.last().Text != want {
		t.Errorf("chunked: status %d", response.StatusCode)
	}
}

func TestLimits(t *testing.T) {
	r := start(t, oneDescriber+"limits: {body: 100KB, file: 20KB, pixels: 3000, jsonDepth: 9}\n")
	large := chat(object{"type": "text", "text": strings.Repeat("a", 100_000)})
	r.wantRefusal(r.post(large), 413, "limits.body")
	for _, encoding := range []string{"gzip", "zstd"} {
		r.wantRefusal(r.post(compressed(encoding, large), "Content-Encoding", encoding), 413, "limits.body")
	}
	r.wantRefusal(r.post(`{"a":[[[[[[[[[[]]]]]]]]]]}`), 400, "limits.jsonDepth")
	if told := r.told(chat(inline(testenv.PNG(0, 100)), inline(testenv.PNG(0, 60)))); strings.Count(told, "is not shown") != 2 {
		t.Errorf("images past the limits became: %s", told)
	}
	r.wantCalls(0, 0)
}

func TestAStalledClientGivesItsBufferBack(t *testing.T) {
	r := start(t, "limits: {body: 1MB, buffered: 1MB, stall: 1s}\n")
	stalled, err := net.Dial("tcp", strings.TrimPrefix(r.url, "http://"))
	r.check(err)
	defer stalled.Close()
	fmt.Fprintf(stalled, "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1000000\r\n\r\n{", chatPath)
	if status, _ := bufio.NewReader(stalled).ReadString('\n'); !strings.Contains(status, "408") {
		t.Errorf("got %q", status)
	}
	r.told(chat(object{"type": "text", "text": strings.Repeat("a", 900_000)}))
}

func TestBodiesShareOneBudget(t *testing.T) {
	r := start(t, oneDescriber+"limits: {body: 1MB, buffered: 1MB, stall: 1s}\n")
	release, done := hold(r.vision), make(chan reply)
	large := object{"type": "text", "text": strings.Repeat("a", 600_000)}
	go func() { done <- r.post(chat(large, inline(newImage()))) }()
	testenv.Eventually(t, "the first body is held", func() bool { return r.vision.Calls() == 1 })
	r.wantRefusal(r.post(chat(large)), 503, "limits.buffered")
	release()
	if first := <-done; first.status != http.StatusOK {
		t.Errorf("the first request got %d", first.status)
	}
	r.told(chat(large))
}

func TestAWebSocketThatWouldEvadeRewritingIsRefused(t *testing.T) {
	r := start(t, "")
	r.wantRefusal(r.do("GET", "/v1/responses", "", "Connection", "Upgrade", "Upgrade", "websocket"), 426, "POST")
}

func TestAnyOtherUpgradePassesThrough(t *testing.T) {
	r := replying(t, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\nframes")
	if got := r.do("GET", "/v1/events", "", "Connection", "Upgrade", "Upgrade", "websocket"); got.status != 101 || got.body != "frames" {
		t.Errorf("got %d %q", got.status, got.body)
	}
}

func TestLargeBodiesThatShareBuffersKeepTheirOwnBytes(t *testing.T) {
	r := start(t, "")
	for _, letter := range []string{"a", "b", "c"} {
		body := chat(object{"type": "text", "text": strings.Repeat(letter, 3<<20-int(letter[0]))})
		if r.told(body); string(r.last().Body) != body {
			t.Errorf("the body of %s changed", letter)
		}
	}
}

func TestListingsAdvertiseImages(t *testing.T) {
	r := start(t, "", behind(func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"data":[{"input_modalities":["text"]}],"accepts":%q}`, request.Header.Get("Accept-Encoding"))
	}))
	if got := r.do("GET", "/models", "", "Accept-Encoding", "gzip"); got.body != `{"data":[{"input_modalities":["text","image"]}],"accepts":""}` {
		t.Errorf("got %s", got.body)
	}
}

func TestTheLogAndMetricsCountButNeverQuote(t *testing.T) {
	r, image := start(t, oneDescriber), newImage()
	r.told(chat(inline(image)))
	r.told(chat(inline(image)))
	testenv.Eventually(t, "both are logged", func() bool { return strings.Count(r.log.String(), "msg=request") == 2 })
	r.wantAll(r.log.String(), "route=default model=blind status=200 images=1 hits=0 describer=eyes", "images=1 hits=1")
	r.wantNone(r.log.String(), "callers-key", r.vision.Key, "private question", describedAs, encoded(image)[:40])
	testenv.Eventually(t, "both are counted", func() bool {
		return strings.Contains(r.do("GET", "/_vision/metrics", "").body, `dsh_vision_cache_hits_total{route="default"} 1`)
	})
	r.wantAll(r.do("GET", "/_vision/metrics", "").body, `dsh_vision_requests_total{route="default",status="200"} 2`,
		`dsh_vision_describer_seconds_count{describer="eyes"} 1`, fmt.Sprintf(`dsh_vision_describer_tokens_total{describer="eyes",direction="output"} %d`, fake.OutputTokens))
}
