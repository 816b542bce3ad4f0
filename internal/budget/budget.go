// Package budget bounds the memory that many goroutines hold together.
package budget

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// Budget is a number of bytes to share out, first come first served. Whoever
// needs more than all of it has it alone. Whoever holds some must not wait for more.
type Budget struct {
	current atomic.Pointer[pool]
}

type pool struct {
	size int64
	free *semaphore.Weighted
}

// New returns a budget of size bytes.
func New(size int64) *Budget {
	b := &Budget{}
	b.Resize(size)
	return b
}

// Resize changes the budget. What is held at that moment no longer counts, unless the size is the same.
func (b *Budget) Resize(size int64) {
	if old := b.current.Load(); old == nil || old.size != size {
		b.current.Store(&pool{size, semaphore.NewWeighted(size)})
	}
}

// Reserve waits for room.
func (b *Budget) Reserve(ctx context.Context, bytes int64) (release func(), err error) {
	p := b.current.Load()
	bytes = min(bytes, p.size)
	return func() { p.free.Release(bytes) }, p.free.Acquire(ctx, bytes)
}

// TryReserve is Reserve without the wait.
func (b *Budget) TryReserve(bytes int64) (release func(), ok bool) {
	p := b.current.Load()
	bytes = min(bytes, p.size)
	return func() { p.free.Release(bytes) }, p.free.TryAcquire(bytes)
}
