package describe

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/cache/sqlite"
	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
	"github.com/dsh-vision/dsh-vision/ocr"
	"github.com/dsh-vision/dsh-vision/settings"
)

// world is processes that share a real SQLite store and some describers, on synctest's clock.
type world struct {
	*testing.T
	dir string
	log testenv.Output

	mu        sync.Mutex
	calls     []*call
	behaviour map[string]behaviour // by describer; the zero value answers in a second
	ocrFails  bool
	// onCall, if set, is told of each call as it begins, under mu.
	onCall func(*call)
}

type behaviour struct {
	takes time.Duration
	fails *backend.Error
	// only, if set, is the one call that fails, counted from 1.
	only int
}

var (
	hangs   = behaviour{takes: 1000 * time.Hour}
	denies  = behaviour{fails: &backend.Error{Kind: backend.Denied, Message: message.Of("FAILURE")}}
	refuses = behaviour{fails: &backend.Error{Kind: backend.Rejected, Message: message.Of("FAILURE")}}
	mumbles = behaviour{fails: &backend.Error{Kind: backend.Empty, Message: message.Of("FAILURE")}}
)

type call struct {
	ctx       context.Context
	by        *process
	describer string
	ids       []string // of the images as they were sent
	reply     string
	ended     bool
	answered  bool
}

func inWorld(t *testing.T, test func(*world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		test(&world{T: t, dir: t.TempDir(), behaviour: map[string]behaviour{}})
	})
}

func (w *world) set(describer string, b behaviour) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.behaviour[describer] = b
}

// wantCalls lets all that can happen now happen, and checks how many calls there have been.
func (w *world) wantCalls(want int) {
	w.Helper()
	synctest.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.calls) != want {
		w.Errorf("%d calls, want %d", len(w.calls), want)
	}
}

// wantNoTrace checks that no file holds some images, their ids, or a reply about them.
func (w *world) wantNoTrace(images ...Image) {
	w.Helper()
	var traces []string
	for _, image := range images {
		data, _ := image.Load()
		traces = append(traces, image.Digest[:16], string(data[len(data)/2:][:32]))
	}
	if file := testenv.FileHolding(w, w.dir, traces...); file != "" {
		w.Errorf("%s holds something of a forgotten image", file)
	}
}

type service struct {
	*process
	name string
}

func (s service) Ask(ctx context.Context, request backend.Request) (backend.Reply, error) {
	w, c := s.world, &call{ctx: ctx, by: s.process, describer: s.name}
	for _, image := range request.Images {
		c.ids = append(c.ids, NewImage(image.Data).ID())
	}
	w.mu.Lock()
	number, b := len(w.calls)+1, w.behaviour[s.name]
	c.reply = fmt.Sprintf("reply %d of %s.", number, c.ids)
	if w.onCall != nil {
		w.onCall(c)
	}
	w.calls = append(w.calls, c)
	w.mu.Unlock()

	select {
	case <-time.After(max(b.takes, time.Second)):
	case <-ctx.Done():
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	c.ended = true
	switch {
	case ctx.Err() != nil:
		return backend.Reply{}, ctx.Err()
	case b.fails != nil && (b.only == 0 || b.only == number):
		return backend.Reply{}, b.fails
	}
	c.answered = true
	return backend.Reply{Text: "Summary: a\nText: " + c.reply}, nil
}

type fakeOCR struct{ *world }

func (fakeOCR) Name() string { return "fake" }

func (fakeOCR) InUse(context.Context) string { return "fake" }

func (fakeOCR) Check(context.Context) error { return nil }

func (fakeOCR) Lines(context.Context, []byte) ([]ocr.Line, error) { return nil, errors.ErrUnsupported }

func (o fakeOCR) Read(_ context.Context, image []byte) (string, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.ocrFails {
		return "", errors.New("FAILURE")
	}
	return "letters of " + NewImage(image).ID(), nil
}

// process is an engine with its own memory, and its own way to the store.
type process struct {
	*Engine
	world *world
	store *flakyStore
	// memory is the budget for files.
	memory int64
	close  func()
}

// start begins a process. Each describer is a name; one that begins with "!" is specified.
func (w *world) start(describers ...string) *process {
	store, err := sqlite.Open(filepath.Join(w.dir, "store.db"), slog.New(slog.DiscardHandler))
	if err != nil {
		w.Fatal(err)
	}
	log := slog.New(slog.NewTextHandler(&w.log, nil))
	p := &process{world: w, store: &flakyStore{Store: store}, memory: 64 << 20}
	p.Engine = New(cache.New(p.store, log), func([]Outcome) {}, log)
	p.close = sync.OnceFunc(func() {
		p.Close()
		p.cache.Close()
	})
	w.Cleanup(p.close)
	p.configure(describers...)
	return p
}

func (p *process) configure(describers ...string) {
	options := chain.Options{Listed: []chain.Describer{}}
	for _, name := range describers {
		name, specified := strings.CutPrefix(name, "!")
		if specified {
			options.Specified = name
		}
		options.Listed = append(options.Listed, chain.Describer{Name: name, Config: backend.Config{Model: name}, Backend: service{p, name}})
	}
	p.Configure(Config{
		Chain: chain.New(options), OCR: fakeOCR{p.world}, Depth: Standard, FileMemory: p.memory,
		Originals: NewOriginals(p.cache, settings.Defaults().Originals),
	})
}

const waitLimit = 240 * time.Second

// request is a proxied request that is under way.
type request struct {
	*testing.T
	leave    context.CancelFunc
	done     chan struct{}
	outcomes []Outcome
	err      error
	took     time.Duration
}

// send begins a request, and returns when it can get no further without time passing.
func (p *process) send(images ...Image) *request {
	ctx, leave := context.WithCancel(p.world.Context())
	r, view := &request{T: p.world.T, leave: leave, done: make(chan struct{})}, p.View(ctx)
	go func() {
		defer close(r.done)
		started := time.Now()
		r.outcomes, r.err = p.Describe(ctx, view, Caller{Deadline: started.Add(waitLimit)}, images)
		r.took = time.Since(started)
	}()
	synctest.Wait()
	return r
}

// want waits for the request, and checks that each of its texts has some words.
func (r *request) want(words string) *request {
	r.Helper()
	<-r.done
	if r.err != nil {
		r.Fatal(r.err)
	}
	for _, outcome := range r.outcomes {
		if !strings.Contains(outcome.Body, words) {
			r.Errorf("%q is missing from: %s", words, outcome.Body)
		}
	}
	return r
}

func (r *request) wantWait(want time.Duration) {
	r.Helper()
	<-r.done
	if r.took != want {
		r.Errorf("it waited %s, want %s", r.took, want)
	}
}

func (p *process) ask(topic string, images ...Image) (outcome Outcome, err error) {
	ctx := p.world.Context()
	err = p.With(p.View(ctx), Caller{}, func(s *Session) error {
		outcome, err = s.Get(ctx, Task{Image: images[0], Question: Question{Topic: topic, Others: images[1:]}})
		return err
	})
	return outcome, err
}

func (p *process) forget(id string) {
	p.world.Helper()
	if _, err := p.Forget(p.world.Context(), id); err != nil {
		p.world.Fatal(err)
	}
}

func images(count int) (all []Image) {
	for seed := range uint64(count) {
		all = append(all, NewImage(testenv.PNG(seed, 32)))
	}
	return all
}

var longImage = sync.OnceValue(func() Image { return NewImage(testenv.Page(200, 4000)) })

func (w *world) callsOf(image Image) (calls []*call) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(w.calls), func(c *call) bool { return !slices.Contains(c.ids, image.ID()) })
}

// flakyStore takes no write while it is down.
type flakyStore struct {
	cache.Store
	down atomic.Bool
}

var errDown = errors.New("the disk is full")

func (s *flakyStore) Add(ctx context.Context, fence cache.Fence, text cache.Text, replace bool) error {
	if s.down.Load() {
		return errDown
	}
	return s.Store.Add(ctx, fence, text, replace)
}

func (s *flakyStore) Claim(ctx context.Context, fence cache.Fence, name, holder string, lease time.Duration) (bool, error) {
	if s.down.Load() {
		return false, errDown
	}
	return s.Store.Claim(ctx, fence, name, holder, lease)
}

func (s *flakyStore) PutBlob(ctx context.Context, fence cache.Fence, info cache.BlobInfo, data []byte) error {
	if s.down.Load() {
		return errDown
	}
	return s.Store.PutBlob(ctx, fence, info, data)
}
