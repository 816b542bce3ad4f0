package chain

import (
	"context"
	"sync"
	"time"

	"github.com/dsh-vision/dsh-vision/describe/backend"
)

const (
	ollamaTimeout = 2 * time.Second
	ollamaRecheck = 15 * time.Second
)

// ollama finds the vision model of a local Ollama, and remembers it briefly.
type ollama struct {
	pattern backend.Config

	mu      sync.Mutex
	found   []Describer
	checked time.Time
	looking chan struct{} // closed when the search under way ends
}

// known returns what the last search found, and starts another if that is stale.
func (o *ollama) known() []Describer {
	found, _ := o.refresh()
	return found
}

// find is known, but waits for the search.
func (o *ollama) find(ctx context.Context) []Describer {
	if _, looking := o.refresh(); looking != nil {
		select {
		case <-looking:
		case <-ctx.Done():
		}
	}
	return o.known()
}

func (o *ollama) refresh() (found []Describer, looking chan struct{}) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.pattern.BaseURL != "" && o.looking == nil && time.Since(o.checked) > ollamaRecheck {
		o.looking = make(chan struct{})
		go o.search()
	}
	return o.found, o.looking
}

func (o *ollama) search() {
	ctx, cancel := context.WithTimeout(context.Background(), ollamaTimeout)
	defer cancel()
	var found []Describer
	// Most machines have no Ollama, so an error here is no news. One model is
	// enough: failing over to another would load it into memory too.
	if models, _ := backend.OllamaModels(ctx, o.pattern.BaseURL); len(models) > 0 {
		config := o.pattern
		config.Model = models[0]
		found = []Describer{{Name: "ollama/" + config.Model, Origin: FromOllama, Config: config}}
	}

	o.mu.Lock()
	defer o.mu.Unlock()
	close(o.looking)
	o.found, o.checked, o.looking = found, time.Now(), nil
}
