package proxy

import (
	"math/bits"
	"slices"
	"sync"
	"weak"
)

// largeClass is the bit length from which buffers are large: above 1 MiB.
const largeClass = 21

// Small buffers are pooled by the bit length of their capacity. A sync.Pool keeps one
// for each core, which for one client with a long history doubles the memory, so
// large ones wait in a list that every core shares, until the next collection.
var (
	small [largeClass]sync.Pool
	large struct {
		sync.Mutex
		free []weak.Pointer[[]byte]
	}
)

// takeBuffer returns an empty buffer with room for size bytes.
func takeBuffer(size int) []byte {
	class := bits.Len(uint(max(size, 1) - 1))
	if class < largeClass {
		if pooled, ok := small[class].Get().(*[]byte); ok {
			return (*pooled)[:0]
		}
		return make([]byte, 0, 1<<class)
	}
	large.Lock()
	defer large.Unlock()
	large.free = slices.DeleteFunc(large.free, func(p weak.Pointer[[]byte]) bool { return p.Value() == nil })
	for i, p := range large.free {
		if pooled := p.Value(); pooled != nil && cap(*pooled) >= size && cap(*pooled) <= size+size/4 {
			large.free = slices.Delete(large.free, i, i+1)
			return (*pooled)[:0]
		}
	}
	return make([]byte, 0, size+size/8) // the next turn's body is a little longer
}

func returnBuffer(buffer []byte) {
	if cap(buffer) == 0 {
		return
	}
	if class := bits.Len(uint(cap(buffer) - 1)); class < largeClass {
		small[class].Put(&buffer)
		return
	}
	large.Lock()
	defer large.Unlock()
	large.free = append(large.free, weak.Make(&buffer))
}

// replyBuffers lends ReverseProxy its copy buffers. Every open stream holds
// one, and an event is small.
type replyBuffers struct{}

const replyBufferSize = 8 << 10

func (replyBuffers) Get() []byte { return takeBuffer(replyBufferSize)[:replyBufferSize] }

func (replyBuffers) Put(buffer []byte) { returnBuffer(buffer) }
