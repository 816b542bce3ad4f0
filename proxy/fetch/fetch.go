// Package fetch gets the images that a request gives by URL.
package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gabriel-vasile/mimetype"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/proxy/wire"
)

const (
	timeout      = 20 * time.Second // for one image
	batchTimeout = time.Minute      // for all of a request's
	sideBySide   = 8
)

// Why a URL gives no image. These go into notes, so they hold nothing that varies.
const (
	reasonPrivate  = "its address is on a private network; add the host to fetch.allowHosts, or attach the file"
	reasonTooLarge = "the file at its address is past the size limit; shrink it, or raise limits.file"
	reasonFailed   = "its address could not be fetched; attach the file instead"
	reasonLater    = "its address has not been fetched yet, and will be on a later turn"
	reasonNotKept  = "the copy that was fetched from its address is not kept any more; attach the file instead"
	// ReasonTooOld is for an image, however it is given, that was never read and is not among a request's newest.
	ReasonTooOld = "the conversation holds more images than limits.images, and only the newest are read; attach it again"
	// NotVisual is the reason for a file of some other kind.
	NotVisual = "its address holds neither an image nor a PDF; attach the file instead"
)

// Options is what a Fetcher works with.
type Options struct {
	// AllowHosts may be reached at any address. An entry is a host, with * for
	// any run of characters, or a host and port.
	AllowHosts []string
	MaxFile    int64
	// MaxBatch bounds the bytes fetched for one request.
	MaxBatch  int64
	Cache     *cache.Cache
	Originals *describe.Originals
	Log       *slog.Logger
}

// Fetcher remembers which image a URL held in each turn of a conversation, so
// that the history reads the same even if the URL changes or dies.
type Fetcher struct {
	Options
	client   *http.Client
	held     cache.Bucket
	fetching singleflight.Group
}

// New returns a fetcher.
func New(options Options) *Fetcher {
	client := &http.Client{Transport: newGuardedTransport(options.AllowHosts), Timeout: timeout, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		next.Header.Del("Referer") // a signed URL is a key
		if len(earlier) > 5 {
			return errors.New("too many redirects")
		}
		return nil
	}}
	return &Fetcher{Options: options, client: client, held: options.Cache.Bucket("urls", math.MaxInt64)}
}

// Batch fetches for one request. It is safe for concurrent use.
type Batch struct {
	*Fetcher
	view                cache.View
	owner, conversation string
	named               bool     // by its client, so that no other conversation is taken for it
	downloads           sync.Map // of func() finding, by address
	slots               *semaphore.Weighted
	fetched             atomic.Int64
	until               time.Time
}

// Batch begins a request of an owner's conversation.
func (f *Fetcher) Batch(view cache.View, owner, conversation string, named bool) *Batch {
	return &Batch{
		Fetcher: f, view: view, owner: owner, conversation: describe.Digest([]byte(conversation)), named: named,
		slots: semaphore.NewWeighted(sideBySide), until: time.Now().Add(batchTimeout),
	}
}

// Image returns the image that an address held in a turn, or else why there is none.
func (b *Batch) Image(ctx context.Context, address string, turn wire.Turn, mayFetch bool) (_ describe.Image, missing string) {
	ctx = context.WithoutCancel(ctx) // another request may be sharing the fetch
	held := b.namesFor(address, turn)
	key := fmt.Sprint(held.answered, mayFetch)
	shared, _, _ := b.fetching.Do(key, func() (any, error) { return b.find(ctx, address, held, turn, mayFetch), nil })
	found := shared.(finding)
	if reason := found.reason(); reason != "" {
		return describe.Image{}, reason
	}
	return describe.Image{Digest: found.digest, Size: int64(len(found.data)), Load: func() ([]byte, error) {
		if found.data != nil {
			return found.data, nil
		}
		return b.original(ctx, found.digest)
	}}, ""
}

// fetchOnce downloads an address once for a request, in however many turns it stands.
func (b *Batch) fetchOnce(ctx context.Context, address string) finding {
	download, _ := b.downloads.LoadOrStore(address, sync.OnceValue(func() finding {
		data, reason := b.download(ctx, address)
		if reason != "" {
			return finding{digest: failureMark + reason}
		}
		return finding{describe.Digest(data), data}
	}))
	return download.(func() finding)()
}

// original returns the bytes of an image that was fetched on an earlier turn.
func (b *Batch) original(ctx context.Context, digest string) ([]byte, error) {
	if original, err := b.Originals.Find(ctx, b.owner, describe.Image{Digest: digest}.ID()); err == nil && original.Digest == digest {
		if data, err := original.Load(); err == nil {
			return data, nil
		}
	}
	return nil, describe.MissingError(reasonNotKept)
}

func (b *Batch) download(ctx context.Context, address string) (data []byte, reason string) {
	_ = b.slots.Acquire(ctx, 1) // the context has no end
	defer b.slots.Release(1)
	if b.fetched.Load() > b.MaxBatch || time.Now().After(b.until) {
		return nil, reasonLater
	}
	data, err := b.get(ctx, address)
	b.fetched.Add(int64(len(data)))
	switch {
	case errors.Is(err, errNotPublic):
		return nil, reasonPrivate
	case errors.As(err, new(*http.MaxBytesError)):
		return nil, reasonTooLarge
	case err != nil:
		if withAddress, ok := errors.AsType[*url.Error](err); ok {
			err = withAddress.Err // the address is conversation text, and may hold a key
		}
		b.Log.Warn("an image URL could not be fetched", "cause", err)
		return nil, reasonFailed
	}
	if kind := mimetype.Detect(data).String(); !strings.HasPrefix(kind, "image/") && kind != "application/pdf" {
		return nil, NotVisual
	}
	return data, ""
}

func (f *Fetcher) get(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	// Wikimedia refuses Go's own agent, and CDNs send AVIF to those who accept anything.
	request.Header.Set("User-Agent", "dsh-vision")
	request.Header.Set("Accept", "image/png,image/jpeg,image/webp,image/gif,application/pdf,*/*;q=0.1")
	reply, err := f.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	switch {
	case reply.StatusCode != http.StatusOK:
		return nil, fmt.Errorf("%s answered %d", request.URL.Hostname(), reply.StatusCode)
	case reply.ContentLength > f.MaxFile:
		return nil, &http.MaxBytesError{Limit: f.MaxFile}
	}
	return io.ReadAll(http.MaxBytesReader(nil, reply.Body, f.MaxFile))
}
