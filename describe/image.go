package describe

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"

	"github.com/dsh-vision/dsh-vision/cache"
)

// Image is an image or a PDF. Most are known already, so its bytes are fetched
// only on need.
type Image struct {
	// Digest is the SHA-256 of the file, in hex.
	Digest string
	// Size is the file's length, or a little more. Zero: not known.
	Size int64
	// Load is called only before the function that was given the Image returns,
	// and the caller gives up the bytes that it returns.
	Load func() ([]byte, error)
}

// MissingError is for an Image's Load to say, in words for a note, that the
// file is not to be had from where this request had it.
type MissingError string

func (e MissingError) Error() string { return string(e) }

// NewImage returns the Image of a file.
func NewImage(data []byte) Image {
	return Image{Digest(data), int64(len(data)), func() ([]byte, error) { return data, nil }}
}

// Digest returns the value of Image.Digest for a file.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// ID is the name by which a model and a user refer to the image.
func (i Image) ID() string {
	return cache.IDPrefix + i.Digest[:16]
}

var wholeID = regexp.MustCompile(`^` + cache.IDPattern + `$`)

// IsID reports whether text has the form of an image's id.
func IsID(text string) bool {
	return wholeID.MatchString(text)
}
