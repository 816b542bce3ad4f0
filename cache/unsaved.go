package cache

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	maxUnsaved = 20_000
	saveEvery  = time.Second
)

// unsaved holds the texts that the store would not take, until it does. They
// have been served, so unlike the rest of memory they must not be dropped.
type unsaved struct {
	mu      sync.RWMutex
	byID    map[string][]Text
	nextTry time.Time
}

func (u *unsaved) add(text Text) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.byID == nil {
		u.byID = map[string][]Text{}
	}
	if len(u.byID) >= maxUnsaved {
		for id := range u.byID {
			delete(u.byID, id)
			break
		}
	}
	u.byID[text.ID] = append(u.byID[text.ID], text)
}

// after returns an id's unsaved texts behind its stored ones.
func (u *unsaved) after(stored []Text, id string) []Text {
	u.mu.RLock()
	defer u.mu.RUnlock()
	return append(slices.Clip(stored), u.byID[id]...)
}

func (u *unsaved) forget(id string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	maps.DeleteFunc(u.byID, func(held string, _ []Text) bool { return id == "" || held == id })
}

// saved drops the first n texts of an id.
func (u *unsaved) saved(id string, n int) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.byID[id] = u.byID[id][min(n, len(u.byID[id])):]; len(u.byID[id]) == 0 {
		delete(u.byID, id)
	}
}

func (u *unsaved) due() bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	if len(u.byID) == 0 || time.Now().Before(u.nextTry) {
		return false
	}
	u.nextTry = time.Now().Add(saveEvery)
	return true
}

func (c *Cache) retryUnsaved() {
	if c.unsaved.due() && c.enter() {
		go func() {
			defer c.background.Done()
			_, _, _ = c.flights.Do("unsaved", func() (any, error) {
				c.saveUnsaved(c.closing)
				return nil, nil
			})
		}()
	}
}

func (c *Cache) saveUnsaved(ctx context.Context) {
	c.unsaved.mu.RLock()
	waiting := maps.Clone(c.unsaved.byID)
	c.unsaved.mu.RUnlock()
	for id, texts := range waiting {
		for _, text := range texts {
			if !c.wrote(ctx, c.store.Add(ctx, text)) {
				return
			}
		}
		c.unsaved.saved(id, len(texts))
	}
}
