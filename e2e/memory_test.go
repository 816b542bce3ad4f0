//go:build e2e && linux

package e2e

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

const buffered = 128 // MiB

// stalled is a server whose describer never answers.
type stalled struct {
	*testing.T
	server *testenv.Process
}

func newStalled(t *testing.T, bufferedMiB int) stalled {
	describer := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	t.Cleanup(describer.Close)
	home := t.TempDir()
	testenv.Write(t, filepath.Join(home, "dsh-vision", "settings.yaml"),
		fmt.Sprintf("describers: [{baseURL: %q, model: m, timeout: 1h}]\nlimits: {buffered: %dMiB}\n", describer.URL, bufferedMiB))
	return stalled{t, serve(t, home, fake.NewProvider(t).URL)}
}

// post returns the status, or zero if the client gave up first.
func (s stalled) post(body []byte, encoding string, giveUpAfter time.Duration) int {
	ctx, cancel := context.WithTimeout(s.Context(), giveUpAfter)
	defer cancel()
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, s.server.URL+"/v1/chat/completions", bytes.NewReader(body))
	request.Header = http.Header{"Content-Type": {"application/json"}, "Content-Encoding": {encoding}, "Authorization": {"Bearer k"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	response.Body.Close()
	return response.StatusCode
}

func (s stalled) wantPeakBelow(limitMiB int) {
	s.Helper()
	if status := s.post(withFiles(), "", time.Minute); status != http.StatusOK {
		s.Errorf("a turn without images now gets %d", status)
	}
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.server.Pid))
	kibibytes, _ := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	s.Logf("the peak was %d MiB", kibibytes>>10)
	if kibibytes>>10 >= limitMiB {
		s.Errorf("that is past %d MiB", limitMiB)
	}
}

func withFiles(files ...[]byte) []byte {
	body := []byte(`{"model":"m","messages":[{"role":"user","content":[{"type":"text","text":"hello"}`)
	for _, file := range files {
		body = fmt.Appendf(body, `,{"type":"image_url","image_url":{"url":"data:%s;base64,`, http.DetectContentType(file))
		body = append(base64.StdEncoding.AppendEncode(body, file), `"}}`...)
	}
	return append(body, "]}]}"...)
}

// variant is another file with the same picture: decoders ignore what follows the end.
func variant(file []byte, n int) []byte {
	return fmt.Appendf(bytes.Clone(file), "\n%d", n)
}

func TestAbandonedRequestsHaveACeiling(t *testing.T) {
	noise, screen := testenv.PNG(1, 1080), testenv.Page(3840, 2160) // 3.5 MB, and one that must be decoded
	scan := func(n int) []byte {
		return testenv.PDF(fmt.Sprintf("%d 0 0 700 50 50 cm /Photo Do", 300+n), fmt.Sprintf("500 0 0 %d 50 50 cm /Photo Do", 300+n))
	}
	tenOf := func(file []byte, first int) (files [][]byte) {
		for i := range 10 {
			files = append(files, variant(file, first+i))
		}
		return files
	}
	for name, files := range map[string]func(n int) [][]byte{
		"the same 45 MiB":    func(int) [][]byte { return tenOf(noise, 0) },
		"new images in each": func(n int) [][]byte { return tenOf(noise, 10*n) },
		"4K screenshots":     func(n int) [][]byte { return tenOf(screen, 10*n) },
		"scanned PDFs":       func(n int) [][]byte { return [][]byte{scan(n)} },
		"all at once":        func(n int) [][]byte { return append(tenOf(noise, 10*n)[2:], variant(screen, n), scan(n)) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newStalled(t, buffered)
			var clients sync.WaitGroup
			for client := range 3 {
				clients.Go(func() {
					for turn := range 10 {
						if status := s.post(withFiles(files(10*client+turn)...), "", time.Second); status != 0 {
							t.Errorf("got %d, with no description", status)
						}
					}
				})
			}
			clients.Wait()
			s.wantPeakBelow(2*buffered + 128)
		})
	}
}

func TestCompressionBombsStayWithinTheLimitOnBodies(t *testing.T) {
	var member bytes.Buffer
	packer := gzip.NewWriter(&member)
	_, _ = packer.Write(make([]byte, 16<<20))
	packer.Close()
	bomb := bytes.Repeat(member.Bytes(), 64) // 1 GiB
	for _, limit := range []int{buffered, 1024} {
		s := newStalled(t, limit)
		var clients sync.WaitGroup
		for range 12 {
			clients.Go(func() {
				// A client that is still sending when the refusal comes may see only the closed connection.
				if status := s.post(bomb, "gzip", 2*time.Minute); status == http.StatusOK || status == http.StatusBadRequest {
					t.Errorf("got %d", status)
				}
			})
		}
		clients.Wait()
		s.wantPeakBelow(limit + 128)
	}
}
