package describe

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/dsh-vision/dsh-vision/cache"
)

// sightingsLast is how long a token may go on naming an image that it has sent.
const sightingsLast = 365 * 24 * time.Hour

// Originals keeps images by id, so that they can be looked at again. A caller
// with an access token reaches only those that came with the same token.
type Originals struct {
	// Keep is false if no image is to be kept.
	Keep    bool
	MaxIdle time.Duration
	// Uploaded, if set, returns an image that is held as an unexpired upload.
	Uploaded func(ctx context.Context, owner, digest string) ([]byte, error)

	images cache.Shelf
	// sightings outlive the images, as descriptions do.
	sightings cache.Shelf
	cache     *cache.Cache
}

// NewOriginals returns the originals in a cache, bounded to capacity bytes.
func NewOriginals(c *cache.Cache, capacity int64) *Originals {
	return &Originals{cache: c, images: c.Shelf("originals", capacity), sightings: c.Shelf("sightings", math.MaxInt64)}
}

func (o *Originals) keep(ctx context.Context, view cache.View, owner string, image Image) {
	ctx = context.WithoutCancel(ctx)
	if owner != "" {
		o.renew(ctx, view, o.sightings, sightingsLast, owner, image, func() ([]byte, error) { return nil, nil })
	}
	if o.Keep {
		o.renew(ctx, view, o.images, o.MaxIdle, owner, image, image.Load)
	}
}

// renew makes sure that a blob is there for about its lifetime from now. A
// failure is left to the cache to log: it must not fail the request.
func (o *Originals) renew(ctx context.Context, view cache.View, shelf cache.Shelf, lifetime time.Duration, owner string, image Image, load func() ([]byte, error)) {
	name, expires := image.ID()+"/"+owner, time.Now().Add(lifetime)
	switch kept, err := shelf.Stat(ctx, view, name); {
	case errors.Is(err, cache.ErrNotFound) && !o.cache.Degraded():
		if data, err := load(); err == nil {
			_ = shelf.Put(ctx, cache.BlobInfo{Name: name, Meta: image.Digest, Expires: expires}, data)
		}
	case err == nil && expires.Sub(kept.Expires).Abs() > lifetime/30: // so that a turn seldom writes
		shelf.Extend(ctx, name, expires)
	}
}

// Find returns the image of an id. Its Load fails if only its text is left.
func (o *Originals) Find(ctx context.Context, owner, id string) (Image, error) {
	view, name, digest := o.cache.View(ctx), id+"/"+owner, ""
	if owner != "" {
		sighting, _ := o.sightings.Stat(ctx, view, name)
		digest = sighting.Meta
	} else if kept, err := o.images.Stat(ctx, view, name); err == nil {
		digest = kept.Meta
	} else if kept, _ := o.images.List(ctx, name); len(kept) > 0 { // any token's; on Redis this walks every key
		name, digest = kept[0].Name, kept[0].Meta
	} else if texts := view.Texts(ctx, id); len(texts) > 0 {
		digest = texts[0].Digest
	}
	if digest == "" {
		return Image{}, fmt.Errorf("no image has the id %s; copy the id from the image's description, or give the file's path", id)
	}
	return Image{Digest: digest, Load: func() ([]byte, error) {
		data, err := o.images.Get(ctx, name)
		if errors.Is(err, cache.ErrNotFound) && o.Uploaded != nil {
			data, err = o.Uploaded(ctx, owner, digest)
		}
		if errors.Is(err, cache.ErrNotFound) {
			return nil, goneError(id)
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

type goneError string

func (id goneError) Error() string {
	return fmt.Sprintf("the original of %s is not kept any more; give the file's path, or attach it again", string(id))
}

func (goneError) Unwrap() error { return cache.ErrNotFound }

// List describes the images that are kept.
func (o *Originals) List(ctx context.Context) ([]cache.BlobInfo, error) {
	return o.images.List(ctx, "")
}

// Trim brings the images within the present settings.
func (o *Originals) Trim(ctx context.Context) error {
	if !o.Keep {
		return o.images.Clear(ctx, "")
	}
	return o.images.Trim(ctx)
}
