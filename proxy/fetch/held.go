package fetch

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/proxy/wire"
)

const (
	remember    = 90 * 24 * time.Hour
	retryAfter  = 10 * time.Minute
	failureMark = "!"
)

// finding is what an address held.
type finding struct {
	digest string // or failureMark and a reason
	data   []byte // nil if it was fetched on an earlier turn
}

// names are those under which a finding is held, from the most exact. The last is
// for the first image that the address held in the conversation, and serves
// when the history has been rewritten. Older stores hold only that.
type names struct{ answered, asked, first string }

func (b *Batch) namesFor(address string, turn wire.Turn) names {
	first := describe.Digest(fmt.Appendf(nil, "%q %q %q", b.owner, b.conversation, address))
	return names{describe.Digest([]byte(first + turn.Answered)), describe.Digest([]byte(first + turn.Asked)), first}
}

// find returns what an address held in a turn, and fetches it if that is not known.
func (b *Batch) find(ctx context.Context, address string, held names, turn wire.Turn, mayFetch bool) finding {
	candidates := []string{held.answered, held.asked, held.first}
	if turn.Newest {
		candidates = candidates[:1]
	}
	for _, name := range candidates {
		info, err := b.held.Stat(ctx, b.view, name)
		if err != nil {
			continue
		}
		found := finding{digest: info.Meta}
		if name == held.asked { // another replica may have replaced it, and Stat answers from memory
			latest, _ := b.held.Get(ctx, name)
			found.digest = cmp.Or(string(latest), found.digest)
		}
		switch {
		case found.isRetried() && time.Until(info.Expires) > remember-retryAfter:
			return found
		case found.isRetried(), !b.isKept(ctx, found):
		case turn.Newest && !b.named: // a new conversation that begins alike is not to be told from a resend
		case name != held.answered:
			b.hold(ctx, found, held.answered)
			return found
		default:
			if time.Until(info.Expires) < remember/2 {
				b.held.Extend(ctx, name, time.Now().Add(remember))
			}
			return found
		}
		break
	}
	if !mayFetch {
		return finding{digest: failureMark + ReasonTooOld}
	}

	found := b.fetchOnce(ctx, address)
	if reason := found.reason(); reason == reasonPrivate || reason == reasonLater {
		return found // these cost nothing, and a changed setting must apply at once
	}
	b.hold(ctx, found, held.answered)
	if turn.Newest {
		b.hold(ctx, found, held.asked)
	}
	if first, err := b.held.Stat(ctx, b.view, held.first); found.reason() == "" && (err != nil || !b.isImage(ctx, first.Meta)) {
		b.hold(ctx, found, held.first)
	}
	return found
}

// reason says why there is no image, if there is none.
func (f finding) reason() string {
	if reason, failed := strings.CutPrefix(f.digest, failureMark); failed {
		return reason
	}
	return ""
}

func (f finding) isRetried() bool {
	return f.reason() == reasonFailed || f.reason() == reasonTooLarge
}

// isKept is false for an image that has been forgotten.
func (b *Batch) isKept(ctx context.Context, found finding) bool {
	return found.reason() != "" || b.isImage(ctx, found.digest)
}

func (b *Batch) isImage(ctx context.Context, digest string) bool {
	if strings.HasPrefix(digest, failureMark) {
		return false
	}
	_, err := b.Originals.Find(ctx, b.owner, describe.Image{Digest: digest}.ID())
	return err == nil
}

// hold records a finding. Unrecorded, it is only fetched again on the next turn.
func (b *Batch) hold(ctx context.Context, found finding, name string) {
	var fence cache.Fence
	if found.reason() == "" {
		fence = b.view.Fence(describe.Image{Digest: found.digest}.ID())
	}
	_ = b.held.Put(ctx, fence, cache.BlobInfo{Name: name, Meta: found.digest, Expires: time.Now().Add(remember)}, []byte(found.digest))
}
