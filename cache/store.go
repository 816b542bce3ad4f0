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
}

// Slot is what a store holds at most one text for, within an id.
func (t Text) Slot() string {
	return t.Digest + " " + t.Topic + " " + string(t.Kind) + " " + t.Source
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
	// ErrNewerFormat means that a later release wrote the store.
	ErrNewerFormat = errors.New("it was written by a newer dsh-vision; upgrade this one, or give it another store")
)

// Store is the durable part of the cache, which several processes may share.
// Every method is atomic and safe for concurrent use.
type Store interface {
	// Texts returns an id's texts in the order that they were added.
	Texts(ctx context.Context, id string) ([]Text, error)
	// Add does nothing if the text's slot is taken.
	Add(ctx context.Context, text Text) error
	// Forget removes an id's texts; with an empty id, every text.
	Forget(ctx context.Context, id string) error
	// CountTexts returns how many ids have a text.
	CountTexts(ctx context.Context) (int, error)
	// Generation changes whenever something read earlier may have been
	// superseded: on Forget, on DeleteBlobs, and when a description is added
	// to an id that had a text already.
	Generation(ctx context.Context) (int64, error)

	// Claim takes a name for the length of a lease, or renews the holder's
	// lease. It reports false while another holds it.
	Claim(ctx context.Context, name, holder string, lease time.Duration) (bool, error)
	// Release ends a claim, if it is still the holder's.
	Release(ctx context.Context, name, holder string) error

	// PutBlob stores or replaces a blob. It ignores info.Size.
	PutBlob(ctx context.Context, info BlobInfo, data []byte) error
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
