package describe

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/settings"
)

// sightingsLast is how long a token may go on naming an image that it has sent.
const sightingsLast = 365 * 24 * time.Hour

// Originals keeps images by id, so that they can be looked at again. A caller
// with an access token reaches only those that came with the same token.
type Originals struct {
	// Uploaded, if set, returns an image that is held as an unexpired upload.
	Uploaded func(ctx context.Context, owner, digest string) ([]byte, error)

	limits settings.Originals
	images cache.Bucket
	// sightings outlive the images, as descriptions do.
	sightings cache.Bucket
	cache     *cache.Cache
}

// NewOriginals returns the originals in a cache.
func NewOriginals(c *cache.Cache, limits settings.Originals) *Originals {
	if !limits.Keep {
		limits.MaxSize = 0
	}
	return &Originals{limits: limits, cache: c, images: c.Bucket(cache.OriginalsBucket, int64(limits.MaxSize)), sightings: c.Bucket("sightings", math.MaxInt64)}
}

// keep stores the originals of images, and that the caller has sent them.
func (s *Session) keep(ctx context.Context, images ...Image) {
	o, ctx := s.Originals, context.WithoutCancel(ctx)
	for _, image := range images {
		if s.caller.Owner != "" {
			s.renew(ctx, o.sightings, sightingsLast, image, func() ([]byte, error) { return nil, nil })
		}
		if o.limits.Keep {
			s.renew(ctx, o.images, o.limits.MaxIdle, image, image.Load)
		}
	}
}

// renew makes sure that a blob is there for about its lifetime from now. A
// failure is left to the cache to log: it must not fail the request.
func (s *Session) renew(ctx context.Context, bucket cache.Bucket, lifetime time.Duration, image Image, load func() ([]byte, error)) {
	name, expires := image.ID()+"/"+s.caller.Owner, time.Now().Add(lifetime)
	kept, err := bucket.Stat(ctx, s.view, name)
	switch {
	case errors.Is(err, cache.ErrNotFound) && s.engine.cache.Outage() == nil:
		if data, err := load(); err == nil {
			_ = bucket.Put(ctx, s.fence(image), cache.BlobInfo{Name: name, Meta: image.Digest, Expires: expires}, data)
		}
	case err == nil && expires.Sub(kept.Expires).Abs() > lifetime/30: // so that a turn seldom writes
		bucket.Extend(ctx, name, expires)
	}
}

// Find returns the image of an id. Its Load fails if only its text is left.
func (o *Originals) Find(ctx context.Context, owner, id string) (Image, error) {
	view := o.cache.View(ctx)
	kept, _ := o.images.Stat(ctx, view, id+"/"+owner)
	if owner == "" && kept.Name == "" {
		if ofTokens, _ := o.images.List(ctx, id+"/"); len(ofTokens) > 0 { // on Redis this walks every key
			kept = ofTokens[0]
		}
	}
	digest := kept.Meta
	if owner != "" {
		sighting, _ := o.sightings.Stat(ctx, view, id+"/"+owner)
		digest = sighting.Meta
	} else if texts := view.Texts(ctx, id); digest == "" && len(texts) > 0 {
		digest = texts[0].Digest
	}
	if digest == "" {
		return Image{}, message.Errorf("no_such_image", "no image has the id %s; copy the id from the image's description, or give the file's path", id)
	}
	return Image{Digest: digest, Size: kept.Size, Load: func() ([]byte, error) {
		data, err := o.images.Get(ctx, cmp.Or(kept.Name, id+"/"+owner))
		if errors.Is(err, cache.ErrNotFound) && o.Uploaded != nil {
			data, err = o.Uploaded(ctx, owner, digest)
		}
		if errors.Is(err, cache.ErrNotFound) {
			return nil, message.Errorf("original_gone", "the original of %s is not kept any more; give the file's path, or attach it again", id)
		}
		return data, err
	}}, nil
}

// Read returns the file of an id, whoever sent it.
func (o *Originals) Read(ctx context.Context, id string) ([]byte, error) {
	image, err := o.Find(ctx, "", id)
	if err != nil {
		return nil, err
	}
	return image.Load()
}

// List describes the images that are kept.
func (o *Originals) List(ctx context.Context) ([]cache.BlobInfo, error) {
	return o.images.List(ctx, "")
}

// Trim brings the images within the present settings.
func (o *Originals) Trim(ctx context.Context) error {
	return o.images.Trim(ctx)
}
