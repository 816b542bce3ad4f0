package describe

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dsh-vision/dsh-vision/cache"
)

var seeds = flag.Uint64("seeds", 12, "how many histories TestThePromisesHoldWhateverHappens plays")

// history is a random run of requests, failures, reloads, restarts and forgetting, in two processes.
type history struct {
	*world
	random    *rand.Rand
	images    []Image
	processes []*process
	settings  []string
	// outages are in every other history. While a store is down, processes cannot agree on a text or share a call.
	outages bool

	requests []sent
	past     map[string]*past // by image id
}

// past is what is known of an image since it was last forgotten.
type past struct {
	firstCall int  // the calls before this one are from before
	wanted    bool // someone has sent it
	text      map[string]string
}

type sent struct {
	*request
	images   []Image
	pasts    []*past
	mode     string
	reloaded bool
}

func TestThePromisesHoldWhateverHappens(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			inWorld(t, func(w *world) {
				h := &history{world: w, random: rand.New(rand.NewPCG(seed, 0)), outages: seed%2 == 1, past: map[string]*past{}}
				h.play()
			})
		})
	}
}

func oneOf[T any](h *history, choices ...T) T { return choices[h.random.IntN(len(choices))] }

func (h *history) play() {
	h.images, h.settings = images(12), []string{"a", "b"}
	h.processes = []*process{h.start(h.settings...), h.start(h.settings...)}
	h.forgot(h.images...)
	h.onCall = h.checkCall
	steps := []func(){h.request, h.request, h.request, h.compare, h.wait, h.wait, h.weather, h.reload, h.forget, h.restart}
	for range 120 {
		oneOf(h, steps...)()
		synctest.Wait()
		h.checkReplies()
		h.checkForgotten()
	}

	// Once all is well, the work ends, and every image gets a description.
	h.set("a", behaviour{})
	for _, p := range h.processes {
		p.store.down.Store(false)
	}
	h.configure([]string{"a"})
	time.Sleep(10 * time.Minute)
	synctest.Wait()
	h.checkReplies()
	h.checkForgotten()
	for _, p := range h.processes {
		release, free := p.files.TryReserve(p.memory)
		if len(p.jobs.active)+len(p.jobs.queues)+len(h.requests) > 0 || !free {
			h.Fatalf("%d jobs and %d requests are left; memory is free: %t", len(p.jobs.active), len(h.requests), free)
		}
		release()
	}
	h.configure([]string{"a"}) // clears the breakers
	h.processes[0].send(h.images...).want("")
	time.Sleep(time.Minute)
	h.processes[1].send(h.images...).want("reply").wantWait(0)
}

func (h *history) some(count int) (images []Image, pasts []*past) {
	for _, i := range h.random.Perm(len(h.images))[:count] {
		p := h.past[h.images[i].ID()]
		p.wanted = true
		images, pasts = append(images, h.images[i]), append(pasts, p)
	}
	return images, pasts
}

func (h *history) request() {
	images, pasts := h.some(oneOf(h, 1, 1, 2, 3, 11))
	r := oneOf(h, h.processes...).send(images...)
	if h.random.IntN(4) == 0 {
		r.leave()
	}
	mode := "auto"
	if len(h.settings) > 0 && h.settings[0][0] == '!' {
		mode = h.settings[0]
	}
	h.requests = append(h.requests, sent{request: r, images: images, pasts: pasts, mode: mode})
}

func (h *history) compare() {
	images, _ := h.some(2)
	go oneOf(h, h.processes...).ask(Digest([]byte(images[1].ID())), images...) //nolint:errcheck // only what it stores matters
}

func (h *history) wait() {
	time.Sleep(oneOf(h, 20*time.Millisecond, 500*time.Millisecond, time.Second, 3*time.Second, 12*time.Second))
}

func (h *history) weather() {
	slow := behaviour{takes: 5 * time.Second}
	h.set(oneOf(h, "a", "b"), oneOf(h, behaviour{}, behaviour{}, slow, hangs, denies, refuses, mumbles))
	if h.outages {
		oneOf(h, h.processes...).store.down.Store(h.random.IntN(2) == 0)
	}
}

func (h *history) reload() {
	h.configure(oneOf(h, []string{"a", "b"}, []string{"b", "a"}, []string{"a"}, []string{"b"}, nil, []string{"!a"}, []string{"!b"}))
}

func (h *history) configure(settings []string) {
	// Each process has its own moment of change, so calls are checked against both until the last has had it.
	h.mu.Lock()
	h.settings = slices.Concat(settings, h.settings)
	h.mu.Unlock()
	for _, p := range h.processes {
		p.configure(settings...)
	}
	h.mu.Lock()
	h.settings = settings
	h.mu.Unlock()
	for i := range h.requests {
		h.requests[i].reloaded = true
	}
}

func (h *history) forget() {
	id, gone := cache.EveryImage, h.images
	if h.random.IntN(5) > 0 {
		gone = []Image{oneOf(h, h.images...)}
		id = gone[0].ID()
	}
	h.forgot(gone...)
	oneOf(h, h.processes...).forget(id)
}

func (h *history) forgot(images ...Image) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, image := range images {
		h.past[image.ID()] = &past{firstCall: len(h.calls), text: map[string]string{}}
	}
}

func (h *history) restart() {
	i := h.random.IntN(len(h.processes))
	h.processes[i].Close()
	synctest.Wait()
	h.processes[i].close()
	h.processes[i] = h.start(h.settings...)
}

// checkCall holds that no image reaches a describer that the settings forbid, and that it is paid for once.
func (h *history) checkCall(c *call) {
	if !slices.Contains(h.settings, c.describer) && !slices.Contains(h.settings, "!"+c.describer) {
		h.Errorf("%s was called under the settings %q", c.describer, h.settings)
	}
	if h.outages || len(c.ids) > 1 {
		return
	}
	for _, earlier := range h.calls[h.past[c.ids[0]].firstCall:] {
		underWay := !earlier.ended && earlier.ctx.Err() == nil
		if slices.Equal(earlier.ids, c.ids) && (underWay || earlier.answered && earlier.describer == c.describer) {
			h.Errorf("%q was paid for after %q", c.reply, earlier.reply)
		}
	}
}

// checkReplies holds that an image reads the same for ever, and that a failure is no description.
func (h *history) checkReplies() {
	h.requests = slices.DeleteFunc(h.requests, func(r sent) bool {
		select {
		case <-r.done:
		default:
			return false
		}
		if r.err != nil && r.mode == "auto" && !r.reloaded && !errors.Is(r.err, ErrStopping) {
			h.Errorf("a request in auto mode failed: %v", r.err)
		}
		for i, outcome := range r.outcomes {
			if outcome.ID != r.images[i].ID() || outcome.Body == "" || strings.Contains(outcome.Body, "FAILURE") {
				h.Errorf("%s was served as %q", r.images[i].ID(), outcome.Body)
			}
			if h.outages || r.reloaded || r.pasts[i] != h.past[outcome.ID] {
				continue
			}
			if outcome.Kind == cache.ByModel && r.pasts[i].text[r.mode] == "" {
				r.pasts[i].text[r.mode] = outcome.Body
			}
			// A request that waited for other images may have found a stand-in before that text was made.
			known := r.pasts[i].text[r.mode]
			if known != "" && outcome.Body != known && (outcome.Kind == cache.ByModel || r.took == 0) {
				h.Errorf("the text changed from %q to %q", known, outcome.Body)
			}
		}
		return true
	})
}

// checkForgotten holds that what is forgotten is gone, and does not come back.
func (h *history) checkForgotten() {
	stored, err := h.processes[0].store.FindTexts(h.Context(), func(cache.Text) bool { return true })
	if err != nil {
		h.Fatal(err)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.wantNoTrace(slices.DeleteFunc(slices.Clone(h.images), func(image Image) bool { return h.past[image.ID()].wanted })...)
	for _, image := range h.images {
		past := h.past[image.ID()]
		for _, old := range h.calls[:past.firstCall] {
			if slices.Contains(old.ids, image.ID()) && slices.ContainsFunc(stored, func(text cache.Text) bool { return strings.Contains(text.Body, old.reply) }) {
				h.Fatalf("%q is stored, though %s was forgotten", old.reply, image.ID())
			}
		}
	}
}
