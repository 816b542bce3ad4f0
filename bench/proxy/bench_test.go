//go:build bench

package proxy

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"database/sql"
	"encoding/json"
	"fmt"
	"mime/multipart"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/tidwall/gjson"
	_ "modernc.org/sqlite"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

// side makes a noise PNG of about 500 KB.
const side = 413

func (r *rig) compare(name string, q request, hasImages bool) {
	r.send(r.ours.URL, q)
	r.restart() // so that the peak is this workload's
	calls := r.calls.Load()
	took := medians(r.sending(r.direct, q), r.sending(r.nginx, q), r.sending(r.ours.URL, q))
	if r.send(r.ours.URL, q); r.calls.Load() != calls || hasImages && r.forwarded.Load() > int64(len(q.body))/2 {
		r.Errorf("%s: a known image was described again, or forwarded", name)
	}
	row(name, fmt.Sprintf("%.2f MB", float64(len(q.body))/1e6), ms(took[0]), times(took[1], took[0]), times(took[2], took[0]), r.peak())
}

func TestTurns(t *testing.T) {
	r, known := newRig(t, ""), noise(20, side)
	table("Turn", "Body", "Direct", "nginx", "dsh-vision", "Peak memory")
	for _, p := range protocols {
		r.compare(p.name+", text", p.history(p.texts(100_000)...), false)
	}
	r.compare("A long text history", chat.history(chat.texts(4_000_000)...), false)
	r.compare("Ten times that", chat.history(chat.texts(40_000_000)...), false)
	for _, p := range protocols {
		r.compare(p.name+", 20 known images", p.history(p.images(known...)...), true)
	}
	plain := chat.history(chat.images(known...)...)
	escaped, chunked := plain, plain
	escaped.body, chunked.chunked = bytes.ReplaceAll(plain.body, []byte("/"), []byte(`\/`)), true
	r.compare("20, escaped", escaped, true)
	r.compare("20, chunked", chunked, true)
	r.compare("20, gzip", compressed(plain, "gzip"), true)
	r.compare("20, zstd", compressed(plain, "zstd"), true)
	r.compare("180 known images", chat.history(chat.images(noise(180, side)...)...), true)
	r.compare("600 small known images", chat.history(chat.images(noise(600, 100)...)...), true)

	text := chat.texts(100_000)
	for _, file := range known {
		text = append(text, fmt.Sprintf(`{"type":"file","file_id":%q}`, r.upload(file)))
	}
	r.compare("Text and 20 known file ids", chat.history(text...), false)

	cold := medians(r.sending(r.direct, plain), func() time.Duration {
		r.restart()
		return r.sending(r.ours.URL, plain)()
	})
	row("20, first after a restart", fmt.Sprintf("%.2f MB", float64(len(plain.body))/1e6), ms(cold[0]), "", times(cold[1], cold[0]), r.peak())
}

func compressed(q request, encoding string) request {
	q.header = http.Header{"Content-Encoding": {encoding}}
	if encoding == "zstd" {
		encoder, _ := zstd.NewWriter(nil, zstd.WithAllLitEntropyCompression(true))
		q.body = encoder.EncodeAll(q.body, nil)
		return q
	}
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(q.body)
	writer.Close()
	q.body = packed.Bytes()
	return q
}

func (r *rig) upload(file []byte) (id string) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	part, _ := form.CreateFormFile("file", "a.png")
	_, _ = part.Write(file)
	form.Close()
	return gjson.GetBytes(r.send(r.ours.URL, request{path: "/files", body: body.Bytes(), header: http.Header{"Content-Type": {form.FormDataContentType()}}}), "id").Str
}

func TestThroughput(t *testing.T) {
	r, q := newRig(t, ""), chat.history(chat.texts(100_000)...)
	burst := func(base string) func() time.Duration {
		return timed(func() {
			var clients sync.WaitGroup
			for range 8 {
				clients.Go(func() {
					for range 50 {
						r.send(base, q)
					}
				})
			}
			clients.Wait()
		})
	}
	took := medians(burst(r.direct), burst(r.nginx), burst(r.ours.URL))
	table("Requests a second", "Direct", "nginx", "dsh-vision")
	row("100 KB of text, 8 clients", fmt.Sprintf("%.0f", 400/took[0].Seconds()), fmt.Sprint(int(100*took[0]/took[1]), "%"), fmt.Sprint(int(100*took[0]/took[2]), "%"))
}

func TestStartAndFirstSight(t *testing.T) {
	const call = 300 * time.Millisecond
	r := newRig(t, "")
	start := medians(func() time.Duration {
		r.ours.Kill()
		return timed(r.restart)()
	})
	time.Sleep(2 * time.Second)
	idle := r.peak()
	r.thinking.Store(int64(call))
	eight := medians(func() time.Duration { return r.sending(r.ours.URL, chat.history(chat.images(noise(8, side)...)...))() })

	table("Measure", "dsh-vision")
	row("From start to the first proxied reply", ms(start[0]))
	row("Memory when idle", idle)
	row("8 new images, in times of one 300 ms call", fmt.Sprintf("%.2f×", float64(eight[0])/float64(call)))
}

func TestNewImages(t *testing.T) {
	r := newRig(t, "")
	table("New file", "Until the describer is called", "Peak memory")
	for _, input := range []struct {
		name string
		make func() []byte
	}{
		{"1600×900 screenshot", func() []byte { return asPNG(screen(t, 1600, 900)) }},
		{"4K screenshot with transparency", func() []byte { return windowShot(t) }},
		{"12-megapixel photo", func() []byte { return photo(t) }},
		{"1280×12000 page", func() []byte { return asPNG(screen(t, 1280, 12000)) }},
		{"10-page PDF, the last a scan", func() []byte { return report(10) }},
		{"100-page PDF, the last a scan", func() []byte { return report(100) }},
	} {
		r.send(r.ours.URL, chat.history(chat.images(input.make())...)) // the first PDF compiles its engine
		r.restart()
		took := medians(func() time.Duration {
			q := chat.history(chat.images(input.make())...)
			r.firstCall.Store(nil)
			started := time.Now()
			r.send(r.ours.URL, q)
			return r.firstCall.Load().Sub(started)
		})
		row(input.name, ms(took[0]), r.peak())
	}
}

// delays opens streams that each get some events, and returns how late each event came.
func (r *rig) delays(base string, streams, events int, gap time.Duration) []time.Duration {
	var opened sync.WaitGroup
	opened.Add(streams)
	var position atomic.Int64
	stream := func(w http.ResponseWriter) {
		w.(http.Flusher).Flush()
		opened.Done()
		opened.Wait()
		time.Sleep(gap * time.Duration(position.Add(1)) / time.Duration(streams))
		for range events {
			time.Sleep(gap)
			fmt.Fprintf(w, "%d\n", time.Now().UnixNano())
			w.(http.Flusher).Flush()
		}
	}
	r.stream.Store(&stream)
	q := chat.history(chat.texts(100_000)...)
	q.path += "?stream"
	late := make([]time.Duration, streams*events)
	var clients sync.WaitGroup
	for i := range streams {
		response := r.open(base, q)
		clients.Go(func() {
			defer response.Body.Close()
			for lines, n := bufio.NewScanner(response.Body), 0; lines.Scan(); n++ {
				sent, _ := strconv.ParseInt(lines.Text(), 10, 64)
				late[i*events+n] = time.Since(time.Unix(0, sent))
			}
		})
	}
	clients.Wait()
	return late
}

func TestStreams(t *testing.T) {
	r := newRig(t, "describers: []")
	table("Delay of an event: median, 99th percentile", "Direct", "nginx", "dsh-vision", "Peak memory")
	measure := func(name string, streams, events int, gap time.Duration) {
		cells := []string{name}
		for _, base := range []string{r.direct, r.nginx, r.ours.URL} {
			late := r.delays(base, streams, events, gap)
			cells = append(cells, ms(quantile(late, 0.5))+", "+ms(quantile(late, 0.99)))
		}
		row(append(cells, r.peak())...)
	}
	measure("1,000 open streams", 1000, 20, 200*time.Millisecond)

	r.restart()
	var screens []request
	for range 40 {
		screens = append(screens, chat.history(chat.images(asPNG(screen(t, 1920, 1080)))...))
	}
	var done atomic.Bool
	var next atomic.Int64
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for i := next.Add(1); !done.Load() && int(i) < len(screens); i = next.Add(1) {
				r.send(r.ours.URL, screens[i])
			}
		})
	}
	measure("One stream, while OCR fills every core", 1, 400, 10*time.Millisecond)
	if done.Store(true); int(next.Load()) >= len(screens) {
		t.Error("OCR ran out of work before the measuring ended")
	}
	readers.Wait()
}

func TestLookingAgain(t *testing.T) {
	empty, full, file := newRig(t, ""), newRig(t, ""), noise(1, side)[0]
	fill(t, filepath.Join(full.home, "dsh-vision", "store.db"), 100_000)

	id, turn := describe.NewImage(file).ID(), chat.history(chat.images(file)...)
	run := func(args ...string) func(*rig) {
		return func(r *rig) {
			if output, err := r.command(args...).CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, output)
			}
		}
	}
	call := func(q request, want string) func(*rig) {
		return func(r *rig) {
			if reply := r.send(r.ours.URL, q); !bytes.Contains(reply, []byte(want)) {
				t.Fatalf("%s: %s", q.path, reply)
			}
		}
	}
	testenv.Write(t, filepath.Join(empty.home, "a.png"), string(file))
	table("Interface", "Empty store", "100,000 descriptions")
	for _, step := range []struct {
		name string
		do   func(*rig)
	}{
		{"A turn with a known image", call(turn, "word")},
		{"`version`, for scale", run("version")},
		{"`analyze ID`, a cached answer", run("analyze", "--instructions", "Why?", id)},
		{"`analyze FILE`, a cached answer", run("analyze", "--instructions", "Why?", filepath.Join(empty.home, "a.png"))},
		{"`see_image` over HTTP, a cached answer", call(request{path: "/_vision/mcp", body: fmt.Appendf(nil,
			`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"see_image","arguments":{"file_path":%q,"question":"Why?"}}}`, id)}, "Summary")},
		{"The console's status", call(request{path: "/_vision/api/status"}, "{")},
		{"The console's activity", call(request{path: "/_vision/api/activity"}, id)},
		{"A search of it that finds one image", call(request{path: "/_vision/api/activity?q=summary"}, id)},
		{"`cache stats`", run("cache", "stats")},
	} {
		took := medians(timed(func() { step.do(empty) }), timed(func() { step.do(full) }))
		row(step.name, ms(took[0]), ms(took[1]))
	}
	forget := func(r *rig) string { // once: it leaves nothing to forget
		started := time.Now()
		run("cache", "clear", id)(r)
		return ms(time.Since(started))
	}
	row("`cache clear ID`", forget(empty), forget(full))
}

// fill adds descriptions to a store in one transaction, where the product would sync each.
func fill(t *testing.T, path string, count int) {
	db, _ := sql.Open("sqlite", path) // fails only for an unknown driver
	defer db.Close()
	tx, err := db.Begin()
	for i := 0; i < count && err == nil; i++ {
		image := describe.NewImage(fmt.Append(nil, i))
		text := cache.Text{ID: image.ID(), Digest: image.Digest, Kind: cache.ByModel, Body: strings.Repeat("A line of text.\n", 80)}
		encoded, _ := json.Marshal(text)
		_, err = tx.Exec("INSERT INTO texts (id, slot, json) VALUES (?, ?, ?)", text.ID, text.Slot(), string(encoded))
	}
	if err == nil {
		err = tx.Commit()
	}
	if err != nil {
		t.Fatal(err)
	}
}
