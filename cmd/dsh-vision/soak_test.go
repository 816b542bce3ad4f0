package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

const (
	soakClients = 200
	soakTurns   = 4 // for each client in a round
	soakRounds  = 5
)

// auditor is a text provider that checks every request, and breaks off one reply in ten.
type auditor struct {
	*testing.T
	requests atomic.Int64
	mu       sync.Mutex
	texts    map[string]string // by image id, once a model has described it
}

var framed = regexp.MustCompile(`img_[0-9a-f]{16}`)

func (a *auditor) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Messages []struct{ Content []struct{ Type, Text string } }
	}
	if json.NewDecoder(r.Body).Decode(&request) != nil {
		return // its sender was killed
	}
	for _, message := range request.Messages {
		part := message.Content[0]
		id, byModel := framed.FindString(part.Text), strings.Contains(part.Text, `by="eyes"`)
		if part.Type != "text" || id == "" {
			a.Errorf("the provider got a part of type %s: %s", part.Type, part.Text)
		}
		a.mu.Lock()
		if before, seen := a.texts[id]; byModel && seen && before != part.Text {
			a.Errorf("a description changed from:\n%s\nto:\n%s", before, part.Text)
		} else if byModel {
			a.texts[id] = part.Text
		}
		a.mu.Unlock()
	}
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprint(w, "data: start\n\n")
	w.(http.Flusher).Flush()
	if a.requests.Add(1)%10 == 0 {
		panic(http.ErrAbortHandler)
	}
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func gauge(t *testing.T, client *http.Client, serverURL, name string) float64 {
	response, err := client.Get(serverURL + "/_vision/metrics")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	metrics, _ := io.ReadAll(response.Body)
	value, err := strconv.ParseFloat(string(regexp.MustCompile(`(?m)^` + name + ` (.*)$`).FindSubmatch(metrics)[1]), 64)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestSoak(t *testing.T) {
	m, audit := newMachine(t, ""), &auditor{T: t, texts: map[string]string{}}
	provider := httptest.NewServer(audit)
	defer provider.Close()
	m.vision.Respond(func(call fake.Call) fake.Answer {
		return map[int]fake.Answer{3: {Status: 500}, 7: {Empty: true}, 11: {Text: "I'm sorry, I can't help with that image."}}[call.N%13]
	})
	var reloads atomic.Int64
	reload := func() {
		m.configure(fmt.Sprintf("language: tongue %d\nocr: {engine: tesseract, languages: [none]}\nroutes: {default: {upstream: %q}}", reloads.Add(1), provider.URL))
	}
	reload()

	server, client := m.serve(), &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	var address atomic.Pointer[string]
	address.Store(&server.URL)
	var whole atomic.Int64
	round := func(round uint64, during func()) {
		var clients sync.WaitGroup
		for c := range uint64(soakClients) {
			clients.Go(func() {
				random := rand.New(rand.NewPCG(round, c))
				var images [][]byte
				for range soakTurns {
					images = append(images, testenv.PNG(random.Uint64N(40*(round+1)), 32))
					impatient := *client
					if random.IntN(10) == 0 {
						impatient.Timeout = time.Duration(1+random.IntN(50)) * time.Millisecond
					}
					if reply, err := send(&impatient, *address.Load(), history(images...)); err == nil && !strings.Contains(reply, "[DONE]") {
						t.Errorf("a broken reply was finished cleanly: %q", reply)
					} else if err == nil {
						whole.Add(1)
					}
				}
			})
		}
		ctx, cancel := context.WithCancel(t.Context())
		go func() { clients.Wait(); cancel() }()
		for during(); ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
			reload()
		}
	}
	// Idle connections to the provider have goroutines of their own.
	settled := func(most float64) {
		testenv.Eventually(t, "the goroutines have ended", func() bool {
			provider.CloseClientConnections()
			return gauge(t, client, server.URL, "go_goroutines") <= most
		})
	}
	const toDescriber = 2 * 8 * 4 // idle connections, at most
	idle := gauge(t, client, server.URL, "go_goroutines") + toDescriber

	round(0, func() {
		testenv.Eventually(t, "calls are under way", func() bool { return m.vision.Calls() >= 15 })
		server.Kill()
		server = m.serve()
		address.Store(&server.URL)
	})
	var heaps []float64
	for i := range uint64(soakRounds - 1) {
		round(i+1, func() {})
		settled(idle)
		heaps = append(heaps, gauge(t, client, server.URL, "go_memstats_next_gc_bytes")/(1<<20))
	}

	t.Logf("%d whole replies, %d calls, %d reloads, %d images described; heap goals in MiB: %.0f", whole.Load(), m.vision.Calls(), reloads.Load(), len(audit.texts), heaps)
	if last := heaps[len(heaps)-1]; last > 2*heaps[0]+16 {
		t.Errorf("memory grew: %.0f MiB", heaps)
	}
	if server.Ended() || whole.Load() < soakClients*soakTurns*(soakRounds-1)/2 || len(audit.texts) < 40 {
		t.Error("too little got through")
	}
}
