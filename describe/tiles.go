package describe

import (
	"sync"

	"github.com/dsh-vision/dsh-vision/describe/backend"
)

const maxUnfinished = 256

// paidTiles holds the replies for a long image of which some tiles failed, so
// that the next try pays only for those.
type paidTiles struct {
	mu         sync.Mutex
	unfinished map[string][]backend.Reply
}

// take returns a reply for each tile. Those still to be asked for are empty.
func (p *paidTiles) take(key string, tiles int) []backend.Reply {
	p.mu.Lock()
	defer p.mu.Unlock()
	replies := p.unfinished[key]
	if delete(p.unfinished, key); len(replies) != tiles {
		return make([]backend.Reply, tiles)
	}
	return replies
}

func (p *paidTiles) keep(key string, replies []backend.Reply) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.unfinished == nil || len(p.unfinished) >= maxUnfinished {
		p.unfinished = map[string][]backend.Reply{}
	}
	p.unfinished[key] = replies
}
