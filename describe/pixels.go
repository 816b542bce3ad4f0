package describe

import (
	"context"
	"encoding/json"
	"image"
	"time"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/internal/picture"
	"github.com/dsh-vision/dsh-vision/ocr"
)

// Picture is an image that has been loaded to be measured.
type Picture struct {
	ID   string
	Size image.Point
	// Data is a file of one picture. IsFrame is true if the original has more.
	Data    []byte
	IsFrame bool

	original Image
}

// Image returns the original, which needs no second loading.
func (p Picture) Image() Image { return p.original }

// WithPictures loads images and checks them against the limits, and calls use.
// They are kept as originals meanwhile, so that their ids can be used later.
func (s *Session) WithPictures(ctx context.Context, images []Image, use func([]Picture) error) error {
	pictures, loaded := make([]Picture, len(images)), make([]Image, len(images))
	for i, source := range images {
		f, err := s.open(source)
		switch {
		case err != nil:
			return err
		case f.isPDF:
			return ErrDocument
		}
		loaded[i] = Image{source.Digest, source.Size, func() ([]byte, error) { return f.data, nil }}
		pictures[i] = Picture{ID: f.id, Size: f.area.Size(), Data: f.data, IsFrame: f.info.Frames > 0, original: loaded[i]}
		if !pictures[i].IsFrame {
			continue
		}
		err = picture.DecodeStill(ctx, f.data, func(still picture.Still) error {
			pictures[i].Size, pictures[i].Data = still.Rect.Size(), still.PNG(still.Rect)
			return nil
		})
		if err != nil {
			return err
		}
	}
	s.see(images...)
	kept := make(chan struct{})
	go func() {
		defer close(kept)
		s.keep(ctx, loaded...)
	}()
	defer func() { <-kept }()
	return use(pictures)
}

// Lines returns a picture's text and where it is, and whether that was known already.
func (s *Session) Lines(ctx context.Context, p Picture) (lines []ocr.Line, cached bool, err error) {
	return s.linesOf(ctx, p.Data, p.original)
}

// LinesOfExcerpts is Lines for a file that has been made from two pictures.
func (s *Session) LinesOfExcerpts(ctx context.Context, file []byte, a, b Picture) ([]ocr.Line, bool, error) {
	return s.linesOf(ctx, file, NewImage(file), a.original, b.original)
}

// linesOf keeps a file's lines under the digests of some images, which is how Forget finds them.
func (s *Session) linesOf(ctx context.Context, file []byte, of ...Image) (lines []ocr.Line, cached bool, err error) {
	// They are not kept for ever, as a text is, so a better engine or a new language soon counts.
	const keptFor, room = 24 * time.Hour, 64 << 20
	bucket, name := s.engine.cache.Bucket("lines", room), s.OCR.InUse(ctx)
	for _, source := range of {
		name += " " + source.Digest
	}
	if stored, err := bucket.Get(ctx, name); err == nil && json.Unmarshal(stored, &lines) == nil {
		return lines, true, nil
	}
	read, err, _ := s.engine.reading.Do(name, func() (any, error) {
		ctx := context.WithoutCancel(ctx) // others may be waiting for it
		if err := s.admit(ctx); err != nil {
			return nil, err
		}
		lines, err := s.OCR.Lines(ctx, file)
		if err == nil {
			info := cache.BlobInfo{Name: name, Expires: time.Now().Add(keptFor)}
			encoded, _ := json.Marshal(lines)                  // strings and numbers cannot fail
			_ = bucket.Put(ctx, s.fence(of...), info, encoded) // the cache logs a failure
		}
		return lines, err
	})
	lines, _ = read.([]ocr.Line)
	return lines, false, err
}
