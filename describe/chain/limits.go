package chain

import (
	"bytes"
	"cmp"
	"context"
	"image"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/internal/picture"
)

// fewerFor is how long a describer gets fewer calls at once after it has refused one.
const fewerFor = 5 * time.Minute

// limits is what one describer takes, as far as its failures have shown. A lesson
// is kept only once a call has succeeded by it, so a passing fault teaches nothing.
type limits struct {
	free *semaphore.Weighted

	mu               sync.Mutex
	slots            int // that are not withheld
	running, started int
	lateAnswers      int // that took more than half of their time
	learnt           backend.Learnt
	fit              *picture.Fit
}

func newLimits(concurrency int) *limits {
	return &limits{free: semaphore.NewWeighted(int64(concurrency)), slots: concurrency}
}

// slot is the right to make one call.
type slot struct {
	limits *limits // nil: it has been given up
	// These are as they were when the call began.
	alone                bool
	started, lateAnswers int
}

// acquire waits for a slot.
func (l *limits) acquire(ctx context.Context) (*slot, error) {
	if l.free.Acquire(ctx, 1) != nil {
		return &slot{}, context.Cause(ctx)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.running++
	l.started++
	return &slot{limits: l, alone: l.running == 1, started: l.started, lateAnswers: l.lateAnswers}, nil
}

// end reports whether the slot's call failed for being one too many. If so, the
// describer is left with only the other slots that are in use.
func (s *slot) end(call Call, timeout time.Duration) (crowded bool) {
	l := s.limits
	l.mu.Lock()
	defer l.mu.Unlock()
	l.running--
	switch {
	case call.Failure == nil && call.Took > timeout/2:
		l.lateAnswers++
	case call.Failure == nil:
	case call.Failure.limit == backend.Calls:
		crowded = !s.alone || l.started != s.started
	case call.Failure.timedOut: // llama.cpp and LM Studio refuse no call, but answer them in turn
		crowded = l.lateAnswers != s.lateAnswers
	}
	if crowded {
		l.withhold()
		s.limits = nil
	}
	return crowded
}

// release lets the next call in line begin. A second release does nothing.
func (s *slot) release() {
	if s.limits != nil {
		s.limits.free.Release(1)
		s.limits = nil
	}
}

// withhold keeps the slot of a call that has ended, and every free one, for a
// while. The describer is left with one at least. The caller holds mu.
func (l *limits) withhold() {
	held := 1
	for l.free.TryAcquire(1) {
		held++
	}
	withheld := min(held, l.slots-1)
	l.slots -= withheld
	l.free.Release(int64(held - withheld))
	time.AfterFunc(fewerFor, func() { l.restore(withheld) })
}

func (l *limits) restore(slots int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.slots += slots
	l.free.Release(int64(slots))
}

func (l *limits) known(configured picture.Fit) (backend.Learnt, picture.Fit) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.learnt, *cmp.Or(l.fit, &configured)
}

func (l *limits) keepLearnt(learnt backend.Learnt) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.learnt = learnt
}

func (l *limits) keepFit(fit picture.Fit) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.fit = &fit
}

// smaller returns a fit for images that were refused as too large, or nil if they are as small as is useful.
func smaller(fit picture.Fit, limit backend.Limit, images []backend.Image) *picture.Fit {
	const fewestBytes, shortestEdge = 16 << 10, 512
	size, edge := 0, 0
	for _, sent := range images {
		config, _, _ := image.DecodeConfig(bytes.NewReader(sent.Data)) // it has been fitted, so it is sound
		size, edge = max(size, len(sent.Data)), max(edge, config.Width, config.Height)
	}
	switch {
	case limit == backend.Bytes && size/2 >= fewestBytes:
		fit.Bytes = size / 2
	case limit == backend.Pixels && edge > shortestEdge:
		fit.LongEdge = max(edge*3/4, shortestEdge)
	default:
		return nil
	}
	return &fit
}
