package proxy

import (
	"math/bits"
	"sync"
)

const smallestBuffer = 4<<10 - 1

// pools holds buffers by the bit length of their capacity.
var pools [bits.UintSize]sync.Pool

func takeBuffer(size int) []byte {
	class := bits.Len(uint(size - 1))
	if pooled, ok := pools[class].Get().(*[]byte); ok {
		return (*pooled)[:0]
	}
	return make([]byte, 0, 1<<class)
}

func returnBuffer(buffer []byte) {
	if cap(buffer) > 0 {
		pools[bits.Len(uint(cap(buffer)))-1].Put(&buffer)
	}
}

// replyBuffers lends ReverseProxy its copy buffers. Every open stream holds
// one, and an event is small.
type replyBuffers struct{}

func (replyBuffers) Get() []byte {
	const size = 16 << 10
	return takeBuffer(size)[:size]
}

func (replyBuffers) Put(buffer []byte) { returnBuffer(buffer) }
