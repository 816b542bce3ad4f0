package proxy

import (
	"math/bits"
	"sync"
	"weak"
)

const (
	smallestBuffer = 4<<10 - 1
	// largeClass is the bit length from which buffers are large: 2 MiB.
	largeClass = 21
)

// Buffers are pooled by the bit length of their capacity. A sync.Pool keeps one
// for each core, which for one client with a long history doubles the memory,
// so large ones wait in a list that every core shares, until the next collection.
var (
	small [largeClass]sync.Pool
	large struct {
		sync.Mutex
		free [bits.UintSize][]weak.Pointer[[]byte]
	}
)

func takeBuffer(size int) []byte {
	class := bits.Len(uint(size - 1))
	var pooled *[]byte
	if class < largeClass {
		pooled, _ = small[class].Get().(*[]byte)
	} else {
		large.Lock()
		for free := &large.free[class]; pooled == nil && len(*free) > 0; *free = (*free)[:len(*free)-1] {
			pooled = (*free)[len(*free)-1].Value()
		}
		large.Unlock()
	}
	if pooled == nil {
		return make([]byte, 0, 1<<class)
	}
	return (*pooled)[:0]
}

func returnBuffer(buffer []byte) {
	switch class := bits.Len(uint(cap(buffer))) - 1; {
	case class >= largeClass:
		large.Lock()
		large.free[class] = append(large.free[class], weak.Make(&buffer))
		large.Unlock()
	case class >= 0:
		small[class].Put(&buffer)
	}
}

// replyBuffers lends ReverseProxy its copy buffers. Every open stream holds
// one, and an event is small.
type replyBuffers struct{}

const replyBufferSize = 8 << 10

func (replyBuffers) Get() []byte { return takeBuffer(replyBufferSize)[:replyBufferSize] }

func (replyBuffers) Put(buffer []byte) { returnBuffer(buffer) }
