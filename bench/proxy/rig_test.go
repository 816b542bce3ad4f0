//go:build bench

// Package proxy is the benchmark behind `make bench`. It times the built binary
// beside nginx and a direct request, in one run, and prints Markdown. It fails
// only on a wrong result, never on a time.
package proxy

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

// rig is the product and nginx in front of a provider that costs as little as it can.
type rig struct {
	*testing.T
	home          string
	direct, nginx string
	ours          *testenv.Process
	// forwarded is the size of the provider's last request.
	forwarded atomic.Int64
	// firstCall is when the describer was first reached since it was last cleared.
	firstCall atomic.Pointer[time.Time]
	calls     atomic.Int64
	// thinking is how long the describer takes, in nanoseconds.
	thinking atomic.Int64
	// stream, if set, writes the provider's replies.
	stream atomic.Pointer[func(http.ResponseWriter)]
}

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64, DisableCompression: true}}

func newRig(t *testing.T, yaml string) *rig {
	r := &rig{T: t, home: t.TempDir()}
	provider, vision := httptest.NewServer(http.HandlerFunc(r.provide)), httptest.NewServer(http.HandlerFunc(r.describe))
	t.Cleanup(provider.Close)
	t.Cleanup(vision.Close)
	if r.direct = provider.URL; yaml == "" {
		yaml = fmt.Sprintf("describers: [{baseURL: %q, model: m}]", vision.URL)
	}
	testenv.Write(t, filepath.Join(r.home, "dsh-vision", "settings.yaml"), fmt.Sprintf("%s\nroutes: {default: {upstream: %q}}", yaml, provider.URL))
	r.restart()
	r.startNginx()
	return r
}

func (r *rig) provide(w http.ResponseWriter, request *http.Request) {
	size, _ := io.Copy(io.Discard, request.Body)
	r.forwarded.Store(size)
	w.Header().Set("Content-Type", "text/event-stream")
	if stream := r.stream.Load(); stream != nil && request.URL.Query().Has("stream") {
		(*stream)(w)
		return
	}
	for range 20 {
		fmt.Fprint(w, `data: {"choices":[{"index":0,"delta":{"content":"word "}}]}`+"\n\n")
		w.(http.Flusher).Flush()
	}
}

func (r *rig) describe(w http.ResponseWriter, request *http.Request) {
	now := time.Now()
	r.firstCall.CompareAndSwap(nil, &now)
	_, _ = io.Copy(io.Discard, request.Body)
	time.Sleep(time.Duration(r.thinking.Load()))
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"choices":[{"finish_reason":"stop","message":{"content":"Summary: call %d\nText: %s"}}]}`, r.calls.Add(1), strings.Repeat(`A line of \"text\".\n`, 60))
}

func (r *rig) command(args ...string) *exec.Cmd {
	cmd := exec.Command(testenv.Path("bin/dsh-vision"), args...)
	cmd.Env = testenv.Environ(r.home)
	return cmd
}

// restart starts the product as DSH does, with its log in a file.
func (r *rig) restart() {
	if r.ours != nil {
		r.ours.Kill()
	}
	address := testenv.FreeAddress()
	r.ours = testenv.Start(r, r.command("serve", "--listen", address, "--log", filepath.Join(r.home, "server.log")))
	r.ours.URL = "http://" + address
	r.await(r.ours.URL)
}

func (r *rig) await(address string) {
	for started := time.Now(); time.Since(started) < time.Minute; time.Sleep(200 * time.Microsecond) {
		if response, err := client.Get(address); err == nil {
			response.Body.Close()
			return
		}
	}
	r.Fatal(address, " does not answer")
}

func (r *rig) startNginx() {
	dir, address := r.TempDir(), testenv.FreeAddress()
	testenv.Write(r, filepath.Join(dir, "nginx.conf"), fmt.Sprintf(`
		daemon off; master_process off; pid nginx.pid; error_log stderr;
		events { worker_connections 8192; }
		http {
			access_log off; client_max_body_size 0; client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
			upstream provider { server %s; keepalive 64; }
			server {
				listen %s backlog=4096;
				location / {
					proxy_pass http://provider; proxy_http_version 1.1; proxy_set_header Connection "";
					proxy_buffering off; proxy_request_buffering off; client_body_buffer_size 256k;
				}
			}
		}`, strings.TrimPrefix(r.direct, "http://"), address))
	testenv.Start(r, exec.Command(testenv.Tool(r, "nginx"), "-p", dir, "-c", "nginx.conf"))
	r.nginx = "http://" + address
	r.await(r.nginx)
}

// request is one HTTP request, for any of the targets.
type request struct {
	path    string
	body    []byte // nil: a GET
	header  http.Header
	chunked bool
}

func (r *rig) open(base string, q request) *http.Response {
	method := http.MethodPost
	if q.body == nil {
		method = http.MethodGet
	}
	built, _ := http.NewRequest(method, base+q.path, bytes.NewReader(q.body))
	built.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	maps.Copy(built.Header, q.header)
	if q.chunked {
		built.ContentLength = -1
	}
	response, err := client.Do(built)
	if err != nil || response.StatusCode != http.StatusOK {
		r.Fatalf("%s: %v, %v", q.path, response, err)
	}
	return response
}

func (r *rig) send(base string, q request) []byte {
	response := r.open(base, q)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil {
		r.Fatal(err)
	}
	return reply
}

func (r *rig) sending(base string, q request) func() time.Duration {
	return timed(func() { r.send(base, q) })
}

func timed(do func()) func() time.Duration {
	return func() time.Duration {
		started := time.Now()
		do()
		return time.Since(started)
	}
}

// medians takes turns between its contenders, in random order, for about two seconds.
func medians(contenders ...func() time.Duration) []time.Duration {
	samples := make([][]time.Duration, len(contenders))
	for started := time.Now(); len(samples[0]) < 5 || time.Since(started) < 2*time.Second; {
		for _, i := range rand.Perm(len(contenders)) {
			samples[i] = append(samples[i], contenders[i]())
		}
	}
	middles := make([]time.Duration, len(contenders))
	for i := range samples {
		middles[i] = quantile(samples[i], 0.5)
	}
	return middles
}

func quantile(samples []time.Duration, q float64) time.Duration {
	return slices.Sorted(slices.Values(samples))[int(q*float64(len(samples)))]
}

var peakMemory = regexp.MustCompile(`VmHWM:\s*(\d+)`)

// peak is the most memory that the product has held since it started.
func (r *rig) peak() string {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.ours.Pid))
	if found := peakMemory.FindSubmatch(status); found != nil {
		kibibytes, _ := strconv.Atoi(string(found[1]))
		return fmt.Sprint(kibibytes>>10, " MiB")
	}
	return "unknown"
}

func table(columns ...string) {
	fmt.Printf("\n| %s |\n|%s\n", strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}

func row(cells ...string) { fmt.Printf("| %s |\n", strings.Join(cells, " | ")) }

func ms(d time.Duration) string {
	if d >= 10*time.Millisecond {
		return fmt.Sprint(d.Milliseconds(), " ms")
	}
	return fmt.Sprintf("%.2f ms", d.Seconds()*1000)
}

func times(d, base time.Duration) string { return fmt.Sprintf("%.1f×", float64(d)/float64(base)) }
