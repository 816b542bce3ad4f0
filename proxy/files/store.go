// Package files is the Files API for images. They stay on this machine, since
// the provider's model may not be able to see them.
package files

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/proxy/wire"
)

// An id is the prefix, the file's digest, and a random tail: deleting one upload
// must not take another of the same file with it.
const (
	idPrefix     = "file-dshv-"
	digestLength = 64
	tailLength   = 8
)

// IsID reports whether a file id is one that this package gave out.
func IsID(id string) bool {
	return strings.HasPrefix(id, idPrefix)
}

// Upload is a stored image.
type Upload struct {
	ID      string    `json:"-"`
	Digest  string    `json:"-"`
	Size    int64     `json:"-"`
	Expires time.Time `json:"-"`
	owner   string

	// These are stored as the blob's metadata.
	Filename string    `json:"filename"`
	MIME     string    `json:"mime"`
	Purpose  string    `json:"purpose"`
	Created  time.Time `json:"created"`
}

// Store keeps each owner's uploads out of the others' reach.
type Store struct {
	cache    *cache.Cache
	uploads  cache.Bucket
	relays   cache.Bucket
	maxFile  int64
	relaying singleflight.Group
}

// NewStore returns the uploads in a cache: capacity bytes in all, and maxFile each.
func NewStore(c *cache.Cache, capacity, maxFile int64) *Store {
	return &Store{cache: c, uploads: c.Bucket("uploads", capacity), relays: c.Bucket("relays", capacity), maxFile: maxFile}
}

func (u Upload) blobName() string {
	return u.owner + "/" + u.ID
}

func (s *Store) put(ctx context.Context, upload Upload, data []byte) (Upload, error) {
	upload.Digest, upload.Size = describe.Digest(data), int64(len(data))
	upload.ID = idPrefix + upload.Digest + "-" + strings.ToLower(rand.Text()[:tailLength])
	meta, err := json.Marshal(upload)
	if err != nil {
		return upload, err
	}
	return upload, s.uploads.Put(ctx, cache.Fence{}, cache.BlobInfo{Name: upload.blobName(), Meta: string(meta), Expires: upload.Expires}, data)
}

// Find returns an owner's upload, unless it has expired or is lost.
func (s *Store) Find(ctx context.Context, view cache.View, owner, id string) (Upload, bool) {
	upload := Upload{ID: id, owner: owner}
	if !IsID(id) || len(id) != len(idPrefix)+digestLength+1+tailLength {
		return upload, false
	}
	blob, err := s.uploads.Stat(ctx, view, upload.blobName())
	upload.Digest, upload.Size, upload.Expires = id[len(idPrefix):][:digestLength], blob.Size, blob.Expires
	return upload, err == nil && json.Unmarshal([]byte(blob.Meta), &upload) == nil
}

// Read returns an upload's bytes.
func (s *Store) Read(ctx context.Context, upload Upload) ([]byte, error) {
	data, err := s.uploads.Get(ctx, upload.blobName())
	if err != nil {
		return nil, errors.Join(NotFound(http.StatusBadRequest, upload.ID), cache.ErrNotFound)
	}
	return data, nil
}

// ByDigest returns the bytes of any of an owner's uploads of a file, or cache.ErrNotFound.
func (s *Store) ByDigest(ctx context.Context, owner, digest string) ([]byte, error) {
	blobs, err := s.uploads.List(ctx, owner+"/"+idPrefix+digest)
	if len(blobs) == 0 {
		return nil, errors.Join(cache.ErrNotFound, err)
	}
	return s.uploads.Get(ctx, blobs[0].Name)
}

// List describes every upload.
func (s *Store) List(ctx context.Context) ([]cache.BlobInfo, error) {
	return s.uploads.List(ctx, "")
}

// NotFound is the error that makes DSH upload files again.
func NotFound(status int, ids ...string) *wire.Problem {
	var clauses []string
	for _, id := range ids {
		clauses = append(clauses, fmt.Sprintf("file %.200s not found", id))
	}
	return &wire.Problem{Status: status, Code: "file_not_found", Message: strings.Join(clauses, "; ") + "; upload again"}
}
