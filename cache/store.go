package cache

import (
	"context"
	"errors"
	"time"
)

// Kind says how a text came about.
type Kind string

// The kinds of text. Their names are stored.
const (
	ByModel Kind = "model"
	ByOCR   Kind = "ocr"
	// Refusal is the note for an image that the specified model will not read.
	Refusal Kind = "refusal"
	// PageLink names a page of a document, so that forgetting one finds the other.
	PageLink Kind = "page"
	// CropLink has the id of a crop as its topic, so that it is forgotten with its image.
	CropLink Kind = "crop"
)

// Text is what one describer said of one image. Its JSON form is stored.
type Text struct {
	ID     string `json:"id"`     // of the image
	Digest string `json:"digest"` // the image's SHA-256; two images could share an id
	// Topic is empty for the description that the proxy serves. For an answer
	// it identifies the question.
	Topic  string `json:"topic,omitempty"`
	Source string `json:"source"` // the describer's endpoint and model, or the OCR engine
	Kind   Kind   `json:"kind"`

	Body      string        `json:"body"` // a description is stored with its frame
	Summary   string        `json:"summary,omitempty"`
	Describer string        `json:"describer"` // as users know it
	CutOff    bool          `json:"cutOff,omitempty"`
	Created   time.Time     `json:"created"`
	Took      time.Duration `json:"took"`
	Tokens    int           `json:"tokens,omitempty"`

	Difference Difference `json:"difference,omitzero"`
}

// Difference is set for a description that says only what has changed since another image.
type Difference struct {
	// Base is that image's id.
	Base string `json:"base"`
	// Owner is the access token that sent both. No other may learn of the base through it.
	Owner string `json:"owner,omitempty"`
	// Scroll is how far the page has moved down. Entries is JSON with what was read of
	// each changed area, for the next difference to use. Parted is true if it has them all.
	Scroll  int    `json:"scroll,omitempty"`
	Entries string `json:"entries,omitempty"`
	Parted  bool   `json:"parted,omitempty"`
	// Brief, if set, is the body for a reader who has been told of the image Last too.
	Last  string `json:"last,omitempty"`
	Brief string `json:"brief,omitempty"`
	// Step counts the differences from the base, up to this one. Cost is the pixels that
	// were read for this one, as a share of the image's, and Spent is the sum for them all.
	Step  int     `json:"step"`
	Cost  float64 `json:"cost"`
	Spent float64 `json:"spent"`
}

// Slot is what a store holds at most one text for, within an id.
func (t Text) Slot() string {
	slot := t.TopicSlots() + string(t.Kind) + " " + t.Source
	if t.Difference.Base != "" {
		slot += " difference " + t.Difference.Owner
	}
	return slot
}

// TopicSlots begins the slot of every text of the same image and topic.
func (t Text) TopicSlots() string {
	return t.Digest + " " + t.Topic + " "
}

// BlobInfo describes stored bytes.
type BlobInfo struct {
	Name    string
	Meta    string // the writer's own
	Size    int64
	Expires time.Time
}

var (
	// ErrNotFound means that a blob was never stored, was deleted or has expired.
	ErrNotFound = errors.New("not in the store")
	// ErrForgotten means that a write was refused by its Fence.
	ErrForgotten = errors.New("the image was forgotten while it was being read; send it again if you need it")
	// ErrNewerFormat means that a later release wrote the store.
	ErrNewerFormat = errors.New("it was written by a newer dsh-vision; upgrade this one, or give it another store")
)

// Store is the durable part of the cache, which several processes may share.
// It is safe for concurrent use. A method that takes a Fence checks it and
// writes in one step, or fails with ErrForgotten.
type Store interface {
	// Texts returns an id's texts in the order that they were added.
	Texts(ctx context.Context, id string) ([]Text, error)
	// FindTexts reads every text, and returns those that match.
	FindTexts(ctx context.Context, match func(Text) bool) ([]Text, error)
	// Add does nothing if the text's slot is taken. With replace, it first
	// removes the image's texts of the same topic.
	Add(ctx context.Context, fence Fence, text Text, replace bool) error
	DeleteTexts(ctx context.Context, texts ...Text) error
	// CountTexts returns how many ids have a text.
	CountTexts(ctx context.Context) (int, error)
	// Generation grows whenever something read earlier may have been superseded:
	// on any deletion, and when a description is added to an id that had a text
	// already. It grows to the time in Unix microseconds at least, so that a store
	// that was wiped never repeats a generation.
	Generation(ctx context.Context) (int64, error)

	// See puts sightings into the history, but for those that their fence stops.
	// It leaves the generation as it is.
	See(ctx context.Context, sightings ...FencedSighting) error
	// History yields the images after a cursor, in order, until yield returns false.
	// They are those with a sighting, and by their Listing those with a text. With no
	// words it leaves out the pages that have no sighting. With words it may leave out
	// any image that does not match, and no other.
	History(ctx context.Context, words []Word, after Cursor, yield func(Record) bool) error
	// Unlist removes images from the history, and reports whether any was in it.
	Unlist(ctx context.Context, ids ...string) (found bool, err error)
	// Index does a little of what History would have to do first, and reports whether there may be more.
	Index(ctx context.Context) (more bool, err error)

	// Claim takes a name that begins with an id, for the length of a lease, or
	// renews the holder's lease. It reports false while another holds it. A claim
	// that ends later than a lease from now has lapsed: the clock was set back.
	Claim(ctx context.Context, fence Fence, name, holder string, lease time.Duration) (bool, error)
	// Release ends a claim, if it is still the holder's.
	Release(ctx context.Context, name, holder string) error

	// Bury writes a Tombstone for each id, in a new generation, and ends their
	// claims. It reports whether there were any.
	Bury(ctx context.Context, ids ...string) (claimed bool, err error)
	// Clear buries EveryImage, and deletes all else.
	Clear(ctx context.Context) error
	// Purge wipes what has been deleted from the store's files. If copies may
	// remain, it returns a sentence that says where.
	Purge(ctx context.Context) (remains string, err error)

	// PutBlob stores or replaces a blob. It ignores info.Size.
	PutBlob(ctx context.Context, fence Fence, info BlobInfo, data []byte) error
	Blob(ctx context.Context, name string) ([]byte, error)
	StatBlob(ctx context.Context, name string) (BlobInfo, error)
	// ExtendBlob moves a blob's expiry, and does nothing if there is no such blob.
	ExtendBlob(ctx context.Context, name string, expires time.Time) error
	// Blobs lists the blobs whose names begin with prefix, in no order.
	Blobs(ctx context.Context, prefix string) ([]BlobInfo, error)
	DeleteBlobs(ctx context.Context, names ...string) error
	// Sweep frees the space of what has expired.
	Sweep(ctx context.Context) error

	Close() error
}

// FirstBlob makes the result of StatBlob from a look-up that returns a list.
func FirstBlob(blobs []BlobInfo, err error) (BlobInfo, error) {
	if err != nil {
		return BlobInfo{}, err
	}
	if len(blobs) == 0 {
		return BlobInfo{}, ErrNotFound
	}
	return blobs[0], nil
}
