package proxy

import (
	"hash/maphash"
	"runtime"
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/proxy/fetch"
	"github.com/dsh-vision/dsh-vision/proxy/files"
	"github.com/dsh-vision/dsh-vision/proxy/wire"
)

// source is the image that a piece of media stands for.
type source struct {
	describe.Image
	// missing says why there is none.
	missing string
}

// resolve identifies each image, however it was given: inline, by id or by URL.
// Only the newest limits.images are fetched or loaded, which bounds a request's calls.
// Older ones keep the texts that they have, so a long history can still be compacted.
func (x *exchange) resolve(view cache.View, request *wire.Request, media []*wire.Media, uploads map[string]files.Upload) []source {
	ctx, sources := x.r.Context(), make([]source, len(media))
	var inline []int
	var working sync.WaitGroup
	var batch *fetch.Batch
	var turnOf func(*wire.Media) wire.Turn
	tooOld := max(0, len(media)-x.Limits.Images)
	for i, m := range media {
		upload, uploaded := uploads[m.FileID]
		switch {
		case uploaded:
			sources[i].Image = describe.Image{Digest: upload.Digest, Size: upload.Size, Load: func() ([]byte, error) { return x.files.Read(ctx, upload) }}
		case m.FileID != "":
			sources[i].missing = "it is held by the provider under a file id, where this proxy cannot read it; attach it again"
		case m.URL != "":
			if batch == nil {
				conversation, named := x.conversation(request)
				batch = x.fetcher.Batch(view, x.token.Name, conversation, named)
				turnOf = request.Turns()
			}
			turn := turnOf(m)
			working.Go(func() { sources[i].Image, sources[i].missing = batch.Image(ctx, m.URL, turn, i >= tooOld) })
		default:
			inline = append(inline, i)
		}
	}

	var taken atomic.Int64
	identify := func() {
		for n := taken.Add(1); n <= int64(len(inline)); n = taken.Add(1) {
			sources[inline[n-1]] = identifyPayload(media[inline[n-1]].Inline)
		}
	}
	for range min(runtime.GOMAXPROCS(0), len(inline), len(x.body.bytes)/worthACore) - 1 {
		working.Go(identify)
	}
	identify()
	working.Wait()
	for i := range tooOld {
		sources[i].Load = func() ([]byte, error) { return nil, describe.MissingError(fetch.ReasonTooOld) }
	}
	return sources
}

const (
	// worthACore is how many bytes take longer to hash than a core takes to wake.
	worthACore = 256 << 10
	maxKnown   = 50_000
)

// payloadSeed is secret, so nobody can craft a payload that passes for another.
var payloadSeed = maphash.MakeSeed()

// digests maps a fast hash of a payload to its file's digest. Every turn
// resends every image, and decoding and SHA-256 would cost ten times as much.
var digests, _ = lru.New[payloadKey, string](maxKnown) // fails only for a size of zero

type payloadKey struct {
	hash uint64
	size int
}

func identifyPayload(payload wire.Payload) source {
	key := payloadKey{maphash.Bytes(payloadSeed, payload), len(payload)}
	digest, known := digests.Get(key)
	if !known {
		scratch := takeBuffer(len(payload))
		defer returnBuffer(scratch)
		data, err := payload.Decode(scratch)
		if err != nil {
			return source{missing: err.Error()}
		}
		digest = describe.Digest(data)
		digests.Add(key, digest)
	}
	load := func() ([]byte, error) { return payload.Decode(nil) }
	return source{Image: describe.Image{Digest: digest, Size: int64(len(payload)), Load: load}}
}
